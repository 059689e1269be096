"""Validation of the reference's output with the vendors' SDKs and the published schemas."""

import json
from functools import cache

import jsonschema
import pytest
import pytest_asyncio
from google.genai.errors import APIError

from conformance.clients import DIALECTS
from conformance.harness.environment import start_environment
from conformance.harness.gateway import open_gateway
from conformance.harness.helpers import QUESTION, TOOLS
from conformance.model.script import Ending, Pause, Reply, StreamError, Text, Until
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.tests.oracles import build_expected_result, get_supported_replies
from conformance.tests.sdk_readers import read_chat, read_gemini, read_messages, read_responses
from conformance.tests.shared import get_shared_directory
from conformance.upstream.provider import Script
from conformance.wires import get_wire

pytestmark = pytest.mark.asyncio(loop_scope="module")

WIRES = ("openai-chat", "openai-responses", "anthropic", "google")
READERS = {
    "responses": read_responses,
    "chat": read_chat,
    "messages": read_messages,
    "gemini": read_gemini,
}
CASES = [(wire, name) for wire in WIRES for name in get_supported_replies(wire)]
FAILURES = {
    "cut": Reply(Text("Cold"), Until("Cold"), Ending.EARLY_CLOSE),
    "error": Reply(Text("Cold"), Until("Cold"), StreamError("No luck.")),
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def environment():
    plans = [RoutePlan(get_wire(name)) for name in WIRES]
    async with start_environment(load_target("reference"), plans) as environment:
        yield environment


def get_sdk_url(environment, dialect):
    url = environment.rendered_target.url
    return url.removesuffix("/v1") if dialect == "gemini" else url


def open_wire_gateway(environment, wire, dialect="responses"):
    route = environment.rendered_target.routes[RoutePlan(get_wire(wire)).name]
    return open_gateway(environment, route, DIALECTS[dialect])


@pytest.mark.parametrize("stream", [True, False], ids=["streaming", "non-streaming"])
@pytest.mark.parametrize("dialect", READERS)
@pytest.mark.parametrize(("wire", "name"), CASES)
async def test_sdk_parses_reference_output(environment, wire, name, dialect, stream):
    reply, rendered_target = get_supported_replies(wire)[name], environment.rendered_target
    with open_wire_gateway(environment, wire, dialect) as gateway:
        gateway.registration.script = Script([reply])
        model, question = (
            rendered_target.render_model_name(gateway.route),
            f"Weather? {gateway.registration.token}",
        )

        actual = await READERS[dialect](
            get_sdk_url(environment, dialect), rendered_target.client_key, model, question, stream
        )

    assert actual == build_expected_result(reply)


async def stream_with_gemini_sdk(environment, wire, reply):
    rendered_target = environment.rendered_target
    with open_wire_gateway(environment, wire, "gemini") as gateway:
        gateway.registration.script = Script([reply])
        model = rendered_target.render_model_name(gateway.route)
        url, question = get_sdk_url(environment, "gemini"), gateway.registration.token
        return await read_gemini(url, rendered_target.client_key, model, question, True)


@pytest.mark.parametrize("wire", ["anthropic", "google"])
@pytest.mark.parametrize("ending", [Ending.EARLY_CLOSE, StreamError("No luck.")])
async def test_gemini_sdk_raises_on_stream_failure(environment, wire, ending):
    with pytest.raises(APIError):
        await stream_with_gemini_sdk(environment, wire, Reply(Text("Cold"), Pause(0.1), ending))


@pytest.mark.parametrize("wire", ["anthropic", "google"])
async def test_gemini_sdk_ignores_heartbeats(environment, wire):
    reply = Reply(Text("Co"), Pause(2.3), Text("ld."))

    assert (await stream_with_gemini_sdk(environment, wire, reply)).text == "Cold."


@cache
def load_components(file_name):
    return json.loads((get_shared_directory("schemas") / file_name).read_text())["components"]


@cache
def build_validators(file_name):
    """Return a validator for each event type defined in `file_name`."""
    validators = {}
    for name, schema in load_components(file_name)["schemas"].items():
        if name.endswith("Event"):
            root = {
                "$ref": f"#/components/schemas/{name}",
                "components": load_components(file_name),
            }
            event_types = schema.get("properties", {}).get("type", {}).get("enum", ())
            validators |= dict.fromkeys(event_types, jsonschema.Draft202012Validator(root))
    return validators


def remove_forbidden_nulls(event):
    """Remove from `event` the nulls that OpenAI's streams contain but its schema forbids."""
    if "response" not in event:
        return event
    fields = event["response"].items()
    return event | {
        "response": {key: value for key, value in fields if key not in ("usage", "user") or value}
    }


SCHEMAS = {
    "openai-responses.openapi.json": remove_forbidden_nulls,
    "open-responses.openapi.json": dict,
}


@pytest.mark.parametrize("file_name", SCHEMAS)
@pytest.mark.parametrize("name", [*get_supported_replies("anthropic"), *FAILURES])
async def test_responses_events_match_schema(environment, name, file_name):
    validators, reply = (
        build_validators(file_name),
        (get_supported_replies("anthropic") | FAILURES)[name],
    )
    with open_wire_gateway(environment, "anthropic") as gateway:
        turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS, effort="low")

    events = [SCHEMAS[file_name](event.body) for event in turn.events]
    errors = (error for event in events for error in validators[event["type"]].iter_errors(event))
    best_error = jsonschema.exceptions.best_match(errors)
    assert events
    assert best_error is None, f"{best_error.json_path}: {best_error.message[:300]}"
