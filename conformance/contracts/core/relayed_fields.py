"""Standard fields and headers that gateways are reported to drop."""

from conformance.harness.assertions import expect, expect_completed, expect_in_order
from conformance.harness.contract import RESPONSES, SHOULD, contract
from conformance.harness.fault_injection import DropKey, Rewrite, SetHeader
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, UPSTREAM_LABEL, expect_fields
from conformance.model import sources
from conformance.model.conversation import RawItem
from conformance.model.json_data import Json, as_objects, dumps, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import build_json_response

_CHAT_DIALECTS = ("chat",)
_SAMPLING_FIELDS: Json = {
    "seed": 7,
    "presence_penalty": 0.5,
    "frequency_penalty": 0.25,
    "logit_bias": {"50256": -100},
    "logprobs": True,
    "top_logprobs": 1,
}
_FUNCTION_TOOL: Json = {
    "type": "function",
    "name": "spawn_agent",
    "description": "Starts an agent.",
    "parameters": {"type": "object", "properties": {}},
}


@contract(
    "passthrough.sampling-fields",
    level=SHOULD,
    why="A gateway that rebuilds the request from an allowlist omits them without an error.",
    source=(sources.CHAT_REQUEST, "https://github.com/mozilla-ai/otari/issues/152"),
    passthrough=True,
    dialects=_CHAT_DIALECTS,
    catches=DropKey(Leg.TO_PROVIDER, "logprobs"),
)
async def check_sampling_fields(gateway: Gateway) -> None:
    """Chat's seed, penalties, `logit_bias` and `logprobs` reach a Chat provider unchanged."""
    turn = await gateway.ask(QUESTION, extra=_SAMPLING_FIELDS, may_reject=True)

    expect_fields(turn.upstream_request.body, _SAMPLING_FIELDS)


@contract(
    "passthrough.retry-headers",
    level=SHOULD,
    why="OpenAI's and Anthropic's SDKs read them to decide whether and when to retry.",
    source="https://github.com/8monkey-ai/hebo-gateway/issues/128",
    passthrough=True,
    dialects=("responses", "chat", "messages"),
    own_route=True,
    catches=SetHeader(Leg.TO_CLIENT, "retry-after-ms", None),
)
async def check_retry_headers(gateway: Gateway) -> None:
    """`retry-after-ms` and `x-should-retry` of a provider's 429 reach the client."""
    headers = {"retry-after-ms": "150", "x-should-retry": "false"}
    error = {
        "type": "error",
        "error": {"type": "rate_limit_error", "message": "Too many requests."},
    }

    turn = await gateway.ask(QUESTION, upstream=build_json_response(error, 429, headers))

    expect_fields(turn.response.headers, headers)


@contract(
    "passthrough.additional-tools",
    level=SHOULD,
    why="Codex declares tools in this item, so the model cannot call them if it is rewritten.",
    source="https://github.com/10/chatgpt-codex-proxy/issues/9",
    passthrough=True,
    dialects=RESPONSES,
    catches=DropKey(Leg.TO_PROVIDER, "tools"),
)
async def check_additional_tools(gateway: Gateway) -> None:
    """The tools of an `additional_tools` item reach the provider, in that item or in `tools`."""
    namespace = {
        "type": "namespace",
        "name": "agents",
        "description": "Agents.",
        "tools": [_FUNCTION_TOOL],
    }
    item = {"type": "additional_tools", "role": "developer", "tools": [namespace]}

    turn = await gateway.ask(RawItem(item), QUESTION, may_reject=True)

    body = turn.upstream_request.body
    items = [node for node in as_objects(body.get("input")) if node.get("type") == item["type"]]
    declarations = dumps([node.get("tools") for node in (body, *items)])
    expect(_FUNCTION_TOOL["name"] in declarations, "the tool spawn_agent upstream", body)


@contract(
    "passthrough.chat-cache-marker",
    level=SHOULD,
    why="OpenRouter caches an Anthropic model's prompt only at these markers.",
    source="https://github.com/coder/coder/pull/29563",
    passthrough=True,
    dialects=_CHAT_DIALECTS,
    wires=["openai-chat"],
    catches=DropKey(Leg.TO_PROVIDER, "cache_control"),
)
async def check_chat_cache_marker(gateway: Gateway) -> None:
    """`cache_control` on a Chat content part reaches a Chat provider on the same part."""
    part = {"type": "text", "text": "See this.", "cache_control": {"type": "ephemeral"}}

    turn = await gateway.ask(
        QUESTION, RawItem({"role": "user", "content": [part]}), may_reject=True
    )

    body = turn.upstream_request.body
    expect(part in walk_objects(body), f"the part {part} upstream", body)


@contract(
    "messages.system-entry",
    level=SHOULD,
    why="Claude Code sends reminders as messages with the role `system`.",
    source=(sources.MESSAGES_REQUEST, "https://github.com/codeaashu/free-claude-code/issues/1"),
    dialects=("messages",),
    catches=Rewrite(Leg.TO_GATEWAY, "Use Celsius", "Go on"),
)
async def check_system_entry(gateway: Gateway) -> None:
    """The text of a `system` entry in a Messages request's `messages` reaches the provider."""
    messages = [
        {"role": "user", "content": f"{QUESTION} (ref {gateway.registration.token})"},
        {"role": "system", "content": "Use Celsius."},
    ]

    turn = await gateway.ask(QUESTION, extra={"messages": messages}, may_reject=True)

    expect_completed(turn)
    expect_in_order(UPSTREAM_LABEL, turn.sent.all_text, "Use Celsius.")
