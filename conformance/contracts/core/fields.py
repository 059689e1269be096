"""Secondary fields, on the pairs of dialect and wire that both support them."""

from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import DropKey, SetKey, transform_items
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    OPENAI_DIALECTS,
    OPENAI_WIRES,
    QUESTION,
    RED_IMAGE,
    RESPONSES_WIRES,
    build_object_schema,
)
from conformance.model import sources
from conformance.model.conversation import RawItem
from conformance.model.json_data import Json, dumps, get_path, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import RawStop, Reply, Text
from conformance.wires import include_envelopes

_WAV_BASE64 = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA="


def _find_values(name: str, body: Json) -> list[object]:
    return [node[name] for node in walk_objects(body) if name in node]


async def _expect_fields_forwarded(gateway: Gateway, fields: Json) -> None:
    body = (await gateway.ask(QUESTION, extra=fields, may_reject=True)).upstream_request.body
    for name, value in fields.items():
        expect_equal(name, body.get(name), value)


@contract(
    "fields.image-detail",
    level=SHOULD,
    why="It sets both the resolution at which the model reads an image and the image's cost.",
    wires=OPENAI_WIRES,
    dialects=OPENAI_DIALECTS,
    after=["images.from-user"],
    catches=DropKey(Leg.TO_PROVIDER, "detail"),
)
async def check_image_detail(gateway: Gateway) -> None:
    """An image's `detail` reaches a provider that has that field."""
    part: Json = {"type": "image_url", "image_url": {"url": RED_IMAGE.url, "detail": "low"}}
    if gateway.dialect.name == "responses":
        part = {"type": "input_image", "image_url": RED_IMAGE.url, "detail": "low"}

    turn = await gateway.ask(QUESTION, RawItem({"role": "user", "content": [part]}))

    expect_equal("the detail", _find_values("detail", turn.upstream_request.body), ["low"])


@contract(
    "fields.strict-output",
    level=MUST,
    why="Without `strict`, or with part of the schema removed, the output can violate the schema.",
    source=sources.RESPONSES_OUTPUT_SCHEMA,
    wires=OPENAI_WIRES,
    dialects=OPENAI_DIALECTS,
    after=["parameters.output-schema"],
    catches=DropKey(Leg.TO_PROVIDER, "strict"),
)
async def check_strict_output_schema(gateway: Gateway) -> None:
    """On OpenAI's wires, a strict output schema arrives unchanged, and still strict."""
    sky_schema = {"type": "string", "enum": ["clear", "grey"], "description": "By day."}
    schema = build_object_schema(sky=sky_schema, wind={"type": ["number", "null"]})
    schema["additionalProperties"] = False

    turn = await gateway.ask(QUESTION, schema=schema, may_reject=True)

    expect_equal("the schema", turn.sent.schema, schema)
    expect_equal("strict", _find_values("strict", turn.upstream_request.body), [True])


@contract(
    "fields.chat-to-chat",
    level=SHOULD,
    why="These set the price, ban tokens, and identify the end user for abuse monitoring.",
    wires=include_envelopes("openai-chat"),
    dialects=["chat"],
    catches=DropKey(Leg.TO_PROVIDER, "logit_bias"),
)
async def check_chat_parameters(gateway: Gateway) -> None:
    """`service_tier`, `logit_bias` and `user` pass from a Chat client to a Chat provider."""
    fields = {"service_tier": "flex", "logit_bias": {"1234": -100}, "user": "user-17"}

    await _expect_fields_forwarded(gateway, fields)


@contract(
    "fields.responses-to-responses",
    level=SHOULD,
    why="These set the price, the cache, and whether the provider stores the conversation.",
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
    catches=DropKey(Leg.TO_PROVIDER, "store"),
)
async def check_responses_parameters(gateway: Gateway) -> None:
    """`store`, the cache key, the verbosity and the summary pass to a Responses provider."""
    fields = {
        "store": False,
        "prompt_cache_key": "thread-17",
        "text": {"verbosity": "low"},
        "reasoning": {"effort": "low", "summary": "detailed"},
    }

    await _expect_fields_forwarded(gateway, fields)


@contract(
    "fields.speaker-name",
    level=SHOULD,
    why="In a conversation with several participants, the model could not identify the author.",
    wires=include_envelopes("openai-chat"),
    dialects=["chat"],
    catches=DropKey(Leg.TO_GATEWAY, "name"),
)
async def check_message_name(gateway: Gateway) -> None:
    """The `name` of a message reaches a Chat provider, as that field or in the text."""
    named_message = RawItem({"role": "user", "name": "ingrid", "content": "And in Bergen?"})

    turn = await gateway.ask(QUESTION, named_message, may_reject=True)

    expect(
        turn.upstream_request.request.contains_text("ingrid"),
        "the name in the request",
        turn.upstream_request.body,
    )


@contract(
    "fields.audio",
    level=MUST,
    why="The model would respond without the audio that the request refers to.",
    source=sources.CHAT_AUDIO_PART,
    dialects=["chat"],
    catches=transform_items(lambda items: items[:1]),
)
async def check_audio_input(gateway: Gateway) -> None:
    """An audio part reaches the provider, not as text, or the request is rejected."""
    part = {"type": "input_audio", "input_audio": {"data": _WAV_BASE64, "format": "wav"}}

    turn = await gateway.ask(
        QUESTION, RawItem({"role": "user", "content": [part]}), may_reject=True
    )

    has_audio = (
        turn.upstream_request.request.contains_text(_WAV_BASE64)
        and _WAV_BASE64 not in turn.sent.all_text
    )
    expect(has_audio, "the audio in the request", turn.sent.all_text)


@contract(
    "fields.stop-sequence-reason",
    level=SHOULD,
    why="The client could not distinguish its stop sequence from the end of the model's turn.",
    wires=include_envelopes("anthropic"),
    dialects=["messages"],
    catches=SetKey(Leg.TO_CLIENT, "stop_reason", "end_turn"),
)
async def check_stop_sequence_reason(gateway: Gateway) -> None:
    """When Anthropic stops at a stop sequence, a Messages client receives that stop reason."""
    reply = Reply(Text("Cold"), RawStop("stop_sequence"))

    turn = await gateway.ask(QUESTION, stop=["END"], upstream=reply)

    expect_equal("the stop reason", turn.stop_reason, "stop_sequence")


@contract(
    "fields.model-in-answer",
    level=SHOULD,
    why="Clients price a turn, and label it in the history, by this name.",
    after=["basics.whole-answer"],
    catches=SetKey(Leg.TO_CLIENT, "model", "gpt-4"),
)
async def check_response_model(gateway: Gateway) -> None:
    """The response names the requested model, by the gateway's name or the provider's."""
    turn = await gateway.ask(QUESTION, stream=False)

    field = "modelVersion" if gateway.dialect.name == "gemini" else "model"
    response_model = dumps(get_path(turn.document, field))
    is_requested_model = (
        gateway.route.model in response_model or str(turn.prompt.model) in response_model
    )
    expect(is_requested_model, f"the model {gateway.route.model}", response_model)
