"""Each dialect's requests, through the reference to each strict provider."""

import base64
from contextlib import suppress
from urllib.parse import quote_from_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.clients import DIALECTS
from conformance.fuzzing.strategies import schemas, texts
from conformance.harness.helpers import QUESTION
from conformance.model.conversation import Media, Tool, parse_media_url
from conformance.model.errors import ContractViolation
from conformance.scenarios.checks import find_declared_names, find_property_names
from conformance.wires import WIRE_NAMES, get_wire
from fuzz.in_memory_harness import run_on_reference
from fuzz.inputs import apply_json_edits, byte_edits, generate_json_edits, scale_examples
from fuzz.interceptors import RequestEditor
from fuzz.prompts import generate_requests
from reference.model.content import parse_file_url, parse_image_url
from reference.model.errors import ProxyError

parametrize_wires = pytest.mark.parametrize("wire", WIRE_NAMES)


def generate_translated_dialects(wire):
    """Exclude pass-through, which forwards the client's request including its errors."""
    return st.sampled_from([name for name in DIALECTS if not get_wire(wire).is_passthrough(name)])


def send_request(wire, dialect, items, fields, interceptor=None):
    return run_on_reference(
        wire, dialect, lambda gateway: gateway.attempt(*items, **fields), interceptor
    )


def assert_completed_or_rejected(turn):
    if turn.upstream:
        assert turn.status == "completed", turn.outcome
    else:
        assert turn.response.status == 400, turn.outcome
        assert turn.error.message


@scale_examples(0.4)
@parametrize_wires
@given(data=st.data(), client_request=generate_requests())
def test_history_is_accepted_upstream_or_rejected(wire, data, client_request):
    dialect = data.draw(generate_translated_dialects(wire))

    assert_completed_or_rejected(send_request(wire, dialect, *client_request))


@scale_examples(1)
@pytest.mark.parametrize("dialect", DIALECTS)
@given(data=st.data(), wire=st.sampled_from(WIRE_NAMES), client_request=generate_requests())
def test_edited_request_gets_response_or_typed_error(dialect, data, wire, client_request):
    edits = data.draw(generate_json_edits(f"reference.dialects.{dialect}"))
    splices = data.draw(st.just([]) | st.just([]) | byte_edits)

    try:
        turn = send_request(wire, dialect, *client_request, RequestEditor(edits, splices))
    except ContractViolation as violation:
        assert violation.cause, f"`violation.cause` is empty: {violation}"
    else:
        assert turn.response.status in (200, 400, 404), turn.outcome


_root_schema_lists = st.lists(schemas, min_size=1, max_size=2).map(
    lambda variants: [
        {"type": "object", "properties": {f"field{index}": variant}, "required": [f"field{index}"]}
        for index, variant in enumerate(variants)
    ]
)
_PLACE_SCHEMA = {"type": "object", "properties": {"street": {"type": "string"}}}
_ROOT_VARIANTS = ("anyOf", "oneOf", "allOf", "nested", "plain")


@st.composite
def generate_tool_schemas(draw):
    variants, keyword = draw(_root_schema_lists), draw(st.sampled_from(_ROOT_VARIANTS))
    schema = {
        "plain": variants[0],
        "nested": {"type": "object", "properties": {"either": {"anyOf": variants}}},
    }.get(keyword, {"type": "object", keyword: variants})
    place_schema = _PLACE_SCHEMA
    if draw(st.booleans()):
        place_schema = _PLACE_SCHEMA | {
            "properties": _PLACE_SCHEMA["properties"] | {"near": {"$ref": "#/$defs/Place"}}
        }
    return schema | ({"$defs": {"Place": place_schema}} if "$ref" in str(schema) else {})


@scale_examples(0.2)
@parametrize_wires
@given(schema=generate_tool_schemas())
def test_lowered_schema_is_accepted_and_preserves_properties(wire, schema):
    turn = send_request(wire, "chat", [QUESTION], {"tools": [Tool("search", "Searches.", schema)]})

    assert find_property_names(turn.sent.find_tool("search").schema) >= find_declared_names(schema)


@scale_examples(0.2)
@parametrize_wires
@given(
    schema=generate_tool_schemas(),
    edits=generate_json_edits("reference.model.schemas"),
    is_output=st.booleans(),
)
def test_edited_schema_does_not_crash_lowering(wire, schema, edits, is_output):
    schema = apply_json_edits(schema, edits)
    fields = {"schema": schema} if is_output else {"tools": [Tool("search", "Searches.", schema)]}

    try:
        assert_completed_or_rejected(send_request(wire, "chat", [QUESTION], fields))
    except ContractViolation as violation:
        assert violation.cause, f"`violation.cause` is empty: {violation}"


@scale_examples(1)
@given(st.binary(min_size=1), st.sampled_from(("image/png", "application/pdf")), st.booleans())
def test_data_url_variants_preserve_bytes(data, media_type, is_wrapped):
    media = Media(media_type, base64.b64encode(data).decode())
    wrapped_media = Media(media_type, base64.encodebytes(data).decode())
    urls = [
        (wrapped_media if is_wrapped else media).url,
        f"DATA:{media_type.upper()};charset=utf-8;BASE64,{media.data}",
        f"data:{media_type},{quote_from_bytes(data)}",
    ]

    assert parse_media_url(media.url) == media
    for parsed_media in (
        parse_url(url) for url in urls for parse_url in (parse_image_url, parse_file_url)
    ):
        assert Media(parsed_media.media_type, parsed_media.data) == media


@scale_examples(1)
@given(st.lists(st.sampled_from(("data:", ";base64", ",", "://", "%", "image/png")) | texts))
def test_arbitrary_url_yields_media_or_typed_error(fragments):
    for parse_url in (parse_image_url, parse_file_url, parse_media_url):
        with suppress(ProxyError):
            assert parse_url("".join(fragments)) is not None
