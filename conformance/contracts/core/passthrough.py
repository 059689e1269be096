"""Pass-through: with one protocol on both sides, known and unknown data arrives unchanged."""

from dataclasses import replace

from conformance.harness.assertions import downgrade_if, expect, expect_completed, expect_equal
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    SetHeader,
    drop_event,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, STREAM_MODES, expect_fields
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import RawItem
from conformance.model.json_data import Json, as_objects, encode_json, parse_json, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Canned, Frame, Reply, Text, build_json_response
from conformance.wires import list_wires
from conformance.wires.anthropic.reply import build_block_events
from conformance.wires.base import parse_json_body
from conformance.wires.upstream_request import UpstreamRequest

_MESSAGES_DIALECTS = ("messages",)
_FUTURE_VALUE: Json = {"mode": "marker-7f3a", "levels": [1, 2.5, None]}
_VERSIONING_URL = "https://platform.claude.com/docs/en/api/versioning"
_SOURCES = (sources.CLAUDE_CODE_GATEWAY_PROTOCOL, _VERSIONING_URL)
_TEXT_TYPES = {"responses": "input_text", "chat": "text", "messages": "text"}
_OPENAI_ERROR: Json = {
    "error": {
        "message": "Unsupported value: 'verbosity' does not support 'low' with this model.",
        "type": "invalid_request_error",
        "param": "verbosity",
        "code": "unsupported_value",
        "future_field": _FUTURE_VALUE,
    }
}
_ANTHROPIC_ERROR: Json = {
    "type": "error",
    "error": {
        "type": "invalid_request_error",
        "message": "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000",
        "details": _FUTURE_VALUE,
    },
    "request_id": "req_011CSHoEeqs5C35K2UUqR7Fy",
}
_GOOGLE_ERROR: Json = {
    "error": {
        "code": 400,
        "message": "Unsupported value at 'generation_config.top_k'.",
        "status": "INVALID_ARGUMENT",
        "details": [{"@type": "type.googleapis.com/google.rpc.Future", "value": _FUTURE_VALUE}],
    }
}
_SEARCH_TOOL: Json = {"type": "web_search_20250305", "name": "web_search", "max_uses": 8}
_SEARCH_CALL: Json = {
    "type": "server_tool_use",
    "id": "srvtoolu_01",
    "name": "web_search",
    "input": {"query": "Oslo weather"},
}
_SEARCH_RESULT: Json = {
    "type": "web_search_tool_result",
    "tool_use_id": "srvtoolu_01",
    "content": [
        {
            "type": "web_search_result",
            "url": "https://weather.example/oslo",
            "title": "Oslo",
            "encrypted_content": "RXZpZGVuY2U=",
            "page_age": None,
        }
    ],
}


def _get_error_document(gateway: Gateway) -> Json:
    documents = {"messages": _ANTHROPIC_ERROR, "gemini": _GOOGLE_ERROR}
    return documents.get(gateway.dialect.name, _OPENAI_ERROR)


def _parse_raw_body(turn: Turn) -> Json:
    """Return the upstream body of `turn` as it was sent. A wire may normalize its field names."""
    return parse_json_body(turn.upstream_request.request)


def _list_response_objects(turn: Turn) -> list[Json]:
    return list(walk_objects([event.body for event in turn.events] or turn.document))


@contract(
    "passthrough.unknown-request-data",
    level=SHOULD,
    why="Clients adopt a provider's new fields and blocks before any gateway supports them.",
    source=_SOURCES,
    passthrough=True,
    catches=DropKey(Leg.TO_PROVIDER, "levels"),
)
@each(location=["field", "block"])
async def check_unknown_request_data(gateway: Gateway, location: str) -> None:
    """A top-level field or a content block that the gateway does not know arrives unchanged."""
    block: Json = {"type": "future_block", "future_field": _FUTURE_VALUE}
    if gateway.dialect.name == "gemini":
        block = {"text": "See this.", "future_field": _FUTURE_VALUE}
        message = {"role": "user", "parts": [block]}
    else:
        text_block = {"type": _TEXT_TYPES[gateway.dialect.name], "text": "See this."}
        message = {"role": "user", "content": [text_block, block]}

    if location == "field":
        turn = await gateway.ask(QUESTION, extra={"future_field": _FUTURE_VALUE})
        expect_fields(_parse_raw_body(turn), {"future_field": _FUTURE_VALUE})
    else:
        body = _parse_raw_body(await gateway.ask(QUESTION, RawItem(message)))
        expect(block in walk_objects(body), f"the block {block} upstream", body)


@contract(
    "passthrough.unknown-response-field",
    level=SHOULD,
    why="Providers add response fields without notice, and current clients read them.",
    source=_SOURCES,
    passthrough=True,
    needs=Can.TEXT_FRAMING,
    catches=DropKey(Leg.TO_CLIENT, "future_field"),
)
@each(stream=STREAM_MODES)
async def check_unknown_response_field(gateway: Gateway, stream: bool) -> None:
    """A field that the gateway does not know, in the response's usage, reaches the client."""

    def render_response(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text("Cold.")))
        usage_start = b'"usageMetadata":{' if gateway.dialect.name == "gemini" else b'"usage":{'
        new_start = b'%b"future_field":%b,' % (usage_start, encode_json(_FUTURE_VALUE))
        steps = [
            step.replace(usage_start, new_start) if isinstance(step, bytes) else step
            for step in response.steps
        ]
        return replace(response, steps=steps)

    turn = await gateway.ask(QUESTION, stream=stream, upstream=render_response)

    expect_completed(turn, "Cold.")
    expect(
        _FUTURE_VALUE in _list_response_objects(turn), "`usage.future_field`", turn.response.body
    )


@contract(
    "passthrough.unknown-event",
    level=SHOULD,
    why="Providers add event types without notice, and current clients read them.",
    source=_SOURCES,
    passthrough=True,
    catches=DropKey(Leg.TO_CLIENT, "future_field"),
)
async def check_unknown_event(gateway: Gateway) -> None:
    """An event, or a Chat delta, that the gateway does not know reaches the client."""
    fields = {"future_field": _FUTURE_VALUE}
    frame = Frame({"type": "future_event", **fields}, "future_event")
    if gateway.dialect.name == "chat":
        frame = Frame({"choices": [{"index": 0, "delta": fields, "finish_reason": None}]})

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold."), frame))

    expect_completed(turn, "Cold.")
    expect(_FUTURE_VALUE in _list_response_objects(turn), "the unknown event", turn.response.body)


@contract(
    "passthrough.error-body",
    level=SHOULD,
    why="Claude Code recovers by matching the provider's wording, and SDKs expose every field.",
    source=sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    passthrough=True,
    own_route=True,
    catches=DropKey(Leg.TO_CLIENT, "levels"),
)
async def check_error_body(gateway: Gateway) -> None:
    """The status and the body of a provider's error reach the client unchanged."""
    document = _get_error_document(gateway)

    turn = await gateway.ask(QUESTION, upstream=build_json_response(document, 400))

    expect_equal("the status", turn.response.status, 400)
    expect_equal("the error body", parse_json(turn.response.body), document)


@contract(
    "passthrough.escaped-key-in-error",
    level=SHOULD,
    why="A relayed error body that echoes the provider's key would disclose it to every client.",
    source=sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    passthrough=True,
    own_route=True,
    needs_gateway_key=True,
    catches=Rewrite(Leg.TO_CLIENT, "Unsupported value|input length", "{provider_key}"),
)
async def check_escaped_key_in_error(gateway: Gateway) -> None:
    """The provider's key is absent from a relayed error, in any field and with JSON escapes."""
    key = gateway.route.key
    body = encode_json(_get_error_document(gateway) | {"received_key": "KEY"})
    escaped_key = "".join(f"\\u{ord(character):04x}" for character in key)
    headers = {"content-type": "application/json"}

    turn = await gateway.ask(
        QUESTION, upstream=Canned(400, headers, [body.replace(b"KEY", escaped_key.encode())])
    )

    decoded_body = encode_json(parse_json(turn.response.body)).decode()
    expect(key not in decoded_body, "an error without the provider's key", "the key in the body")


@contract(
    "passthrough.beta-feature",
    level=MUST,
    why="The header and the field enable one feature. Without either, it is off or gets a 400.",
    source=sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    passthrough=True,
    dialects=_MESSAGES_DIALECTS,
    catches=DropKey(Leg.TO_PROVIDER, "context_management"),
)
async def check_beta_feature(gateway: Gateway) -> None:
    """An `anthropic-beta` flag and the body field that it enables both reach the provider."""
    flag = "context-management-2025-06-27"
    fields = {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}}

    turn = await gateway.ask(QUESTION, headers={"anthropic-beta": flag}, extra=fields)

    flags = turn.upstream_request.request.headers.get("anthropic-beta", "")
    body = turn.upstream_request.body
    # Without both the feature is off, and the request is still valid.
    with downgrade_if(flag not in flags and not fields.keys() & body.keys()):
        expect(flag in flags, f"{flag} in `anthropic-beta`", flags)
        expect_fields(body, fields)


@contract(
    "passthrough.request-headers",
    level=SHOULD,
    why="The set of flags changes with each client release, so an allowlist disables new features.",
    source=sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    passthrough=True,
    dialects=_MESSAGES_DIALECTS,
    # A cloud platform has its own version, and rejects flags that it does not support.
    wires=[wire.name for wire in list_wires() if not wire.wrapped_wire],
    catches=SetHeader(Leg.TO_PROVIDER, "anthropic-beta", None),
)
async def check_request_headers(gateway: Gateway) -> None:
    """Unknown `anthropic-beta` flags and `anthropic-version` reach the provider unchanged."""
    headers = {"anthropic-beta": "future-2031-01-01,other-2031-02-02"}
    headers["anthropic-version"] = "2023-01-01"

    turn = await gateway.ask(QUESTION, headers=headers)

    expect_fields(turn.upstream_request.request.headers, headers)


@contract(
    "passthrough.response-headers",
    level=SHOULD,
    why="Claude Code reads them to decide whether to retry, and to show the usage of a plan.",
    source=sources.CLAUDE_CODE_GATEWAY_PROTOCOL,
    passthrough=True,
    dialects=_MESSAGES_DIALECTS,
    own_route=True,
    catches=SetHeader(Leg.TO_CLIENT, "anthropic-ratelimit-unified-status", None),
)
@each(outcome=["success", "error"])
async def check_response_headers(gateway: Gateway, outcome: str) -> None:
    """`anthropic-ratelimit-unified-*` reaches the client, and so does `x-should-retry`."""
    headers = {"anthropic-ratelimit-unified-status": "allowed_warning"}
    response: Reply | Canned = Reply(Text("Cold."), headers=headers)
    if outcome == "error":
        headers = headers | {"x-should-retry": "false"}
        response = build_json_response(_ANTHROPIC_ERROR, 400, headers)

    turn = await gateway.ask(QUESTION, upstream=response)

    expect_fields(turn.response.headers, headers)


@contract(
    "passthrough.server-tool",
    level=SHOULD,
    why="Claude Code's web search declares this tool, and reads its results from these blocks.",
    source="https://github.com/router-for-me/CLIProxyAPI/issues/364",
    passthrough=True,
    dialects=_MESSAGES_DIALECTS,
    needs=Can.WEB_SEARCH,
    catches=drop_event("content_block_start"),
)
async def check_server_tool(gateway: Gateway) -> None:
    """A server tool reaches the provider. Its blocks reach the client, and return on replay."""
    input_delta = {"type": "input_json_delta", "partial_json": '{"query":"Oslo weather"}'}
    text_delta = {"type": "text_delta", "text": "Cold."}
    reply = Reply(
        *build_block_events(0, _SEARCH_CALL | {"input": {}}, input_delta),
        *build_block_events(1, _SEARCH_RESULT),
        *build_block_events(2, {"type": "text", "text": ""}, text_delta),
    )
    tools = [RawItem(_SEARCH_TOOL)]
    blocks = [_SEARCH_CALL, _SEARCH_RESULT, {"type": "text", "text": "Cold."}]

    turn = await gateway.attempt(QUESTION, tools=tools, upstream=reply)

    expect_completed(turn, "Cold.")
    expect_fields(turn.upstream_request.body, {"tools": [_SEARCH_TOOL]})
    started_blocks = as_objects([event.body.get("content_block") for event in turn.events])
    block_types = [block.get("type") for block in started_blocks]
    expect_equal("the blocks", block_types, [block["type"] for block in blocks])
    expect_equal("the search result", started_blocks[1], _SEARCH_RESULT)

    replay = RawItem({"role": "assistant", "content": blocks})
    next_turn = await gateway.ask(QUESTION, replay, "And tomorrow?", tools=tools)

    expect_fields(
        next_turn.upstream_request.body,
        {"messages.1.content.0": _SEARCH_CALL, "messages.1.content.1": _SEARCH_RESULT},
    )
