"""Responses: the credentials, headers and item order for each host."""

from conformance.contracts.profile.openai.responses import (
    OPENAI_WIRES,
    build_history,
    get_item_labels,
)
from conformance.contracts.profile.openai.tool_search import SEARCH_TOOL
from conformance.harness.assertions import expect_completed, expect_equal, expect_refused
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    Rewrite,
    SetHeader,
    SetKey,
    SetStatus,
    transform_items,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    build_history_call,
    expect_status,
    fetch_models,
    get_client_model_name,
)
from conformance.model.conversation import RawItem, ReasoningBlock, assistant, result
from conformance.model.json_data import Json, as_objects
from conformance.model.legs import Leg
from conformance.wires.base import Setup
from tests.reference_contracts.openai.responses import REPAIR_SETUP

_HEADER_SETTINGS = {"forwardClientHeaders": ["X-Tenant", "originator"]}
_FORWARD_SETTINGS = {
    "authMode": "forward",
    "responsesPath": "/unused/responses",
    **_HEADER_SETTINGS,
}
CODEX_SETUP = Setup(
    "own-codex", _FORWARD_SETTINGS, "https://chatgpt.com/backend-api/codex", rules="codex"
)
LOOK_ALIKE_SETUP = Setup(
    "own-look-alike",
    _FORWARD_SETTINGS | {"liveModels": True},
    "https://relay.example/backend-api/codex",
    rules="lenient",
)
PLATFORM_SETUP = Setup("own-platform", {"authMode": "oauth"}, "https://api.openai.com/v1")
DEEPSEEK_SETUP = Setup("own-deepseek", url="https://api.deepseek.com", rules="lenient")
_CLIENT_AUTHORIZATION = "Bearer chatgpt-token-of-the-caller"
_CLIENT_HEADERS = {"x-tenant": "north", "originator": "codex_exec", "session_id": "session-1"}
_BATCHES = ["call a", "note", "output a", "note", "call b", "note", "output b"]


@contract(
    "responses.hosts-differ",
    level=PROFILE,
    why="A login must not reach a look-alike host, and only OpenAI supports `tool_search`.",
    catches=SetHeader(Leg.TO_PROVIDER, "session_id", "session-1"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
)
@each(setup=[CODEX_SETUP, LOOK_ALIKE_SETUP, PLATFORM_SETUP, DEEPSEEK_SETUP])
async def check_per_host_rules(gateway: Gateway, setup: Setup) -> None:
    """The exact host determines the headers, search tool type, item order and `stream`."""
    headers = _CLIENT_HEADERS | {
        "authorization": _CLIENT_AUTHORIZATION,
        "x-api-key": gateway.client_key,
    }
    history = build_history(*_BATCHES)

    turn = await gateway.ask(
        QUESTION, *history, tools=[RawItem(SEARCH_TOOL)], headers=headers, stream=False
    )

    expect_completed(turn)
    request, body = turn.upstream_request.request, turn.upstream_request.body
    key_headers = {"authorization": f"Bearer {gateway.route.key}"}
    path, expected = {
        CODEX_SETUP.name: (
            "/backend-api/codex",
            _CLIENT_HEADERS | {"authorization": _CLIENT_AUTHORIZATION},
        ),
        LOOK_ALIKE_SETUP.name: (
            "/backend-api/codex",
            {"x-tenant": "north", "originator": "codex_exec"},
        ),
    }.get(setup.name, ("/v1", key_headers))
    expect_equal("the path", request.path, f"{path}/responses")
    actual = {name: request.headers[name] for name in headers if name in request.headers}
    expect_equal("the headers", actual, expected)
    tool_type = "tool_search" if setup in (CODEX_SETUP, PLATFORM_SETUP) else "function"
    expect_equal(
        "the tools", [tool.get("type") for tool in as_objects(body.get("tools"))], [tool_type]
    )
    expect_equal("`stream`", body.get("stream"), setup is CODEX_SETUP)
    reordered_labels = ["call a", "output a", "note", "note", "call b", "output b", "note"]
    expect_equal(
        "the order",
        get_item_labels(turn),
        reordered_labels if setup is DEEPSEEK_SETUP else _BATCHES,
    )


@contract(
    "responses.login-needed",
    level=PROFILE,
    why="The gateway's client key would be sent to OpenAI as a login.",
    catches=SetStatus(400),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=CODEX_SETUP,
)
async def check_login_needed(gateway: Gateway) -> None:
    """A request for the Codex backend without a client login returns 401."""
    turn = await gateway.attempt(QUESTION)

    expect_refused(turn, "Authorization")
    expect_status(turn, 401)


@contract(
    "responses.forward-lists-nothing",
    level=PROFILE,
    why=(
        "The gateway has no credentials for that provider, so every list request would be rejected."
    ),
    catches=SetKey(Leg.TO_CLIENT, "data", [{"id": "wp-openai-responses-own-look-alike/any"}]),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=LOOK_ALIKE_SETUP,
)
async def check_forward_mode_discovery(gateway: Gateway) -> None:
    """With `authMode: "forward"`, no model list is requested, even with `liveModels`."""
    model_ids = [
        name for name in await fetch_models(gateway) if get_client_model_name(gateway, "") in name
    ]

    expect_equal("its models", model_ids, [])


@contract(
    "responses.keyless",
    level=PROFILE,
    why="A local server must not receive a key, and some reject an empty Bearer token.",
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer none"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-keyless", {"apiKey": ""}),
)
async def check_keyless(gateway: Gateway) -> None:
    """A provider with no key is sent no `Authorization`."""
    headers = (await gateway.ask(QUESTION)).upstream_request.request.headers

    expect_equal("`Authorization`", headers.get("authorization"), None)


@contract(
    "responses.translated-for-deepseek",
    level=PROFILE,
    why=(
        "DeepSeek requires its reasoning on replay, and finds no output for a call followed by "
        "text."
    ),
    catches=transform_items(
        lambda items: [item for item in items if not isinstance(item, ReasoningBlock)]
    ),
    wires=OPENAI_WIRES,
    dialects=["chat"],
)
@each(setup=[DEEPSEEK_SETUP, REPAIR_SETUP])
async def check_translated_for_deepseek(gateway: Gateway, setup: Setup) -> None:
    """In a translated request, unencrypted reasoning is sent only to DeepSeek, where calls also
    follow the text.
    """
    call = build_history_call()
    history = ReasoningBlock("A tool will know."), call, assistant("Wait."), result(call, "Frost.")

    body = (await gateway.ask(QUESTION, *history)).upstream_request.body

    item_types = [item.get("type") for item in as_objects(body.get("input"))[1:-1]]
    default_order = ["function_call", "message"]
    expect_equal(
        "the items",
        item_types,
        ["reasoning", *default_order[::-1]] if setup is DEEPSEEK_SETUP else default_order,
    )


@contract(
    "responses.nothing-to-reorder",
    level=PROFILE,
    why="Reordering could attach an output to the wrong call, and a string has no items.",
    catches=Rewrite(Leg.TO_PROVIDER, '"note"', '"other"'),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=DEEPSEEK_SETUP,
)
@each(
    ids={
        "plain-string": None,
        "repeated": ("aa", "aa"),
        "blank": ([""], [""]),
        "descending": ("ba", "ab"),
    }
)
async def check_ambiguous_input(gateway: Gateway, ids: tuple[str, str] | None) -> None:
    """For DeepSeek, `input` is unchanged if it is a string or its call ids are ambiguous."""
    client_input: str | list[Json] = f"{QUESTION} {gateway.registration.token}"
    if ids:
        call_fields = {"type": "function_call", "name": "get_weather", "arguments": "{}"}
        client_input = [
            {"role": "user", "content": client_input},
            *(call_fields | {"call_id": id_} for id_ in ids[0]),
            {"role": "developer", "content": "note"},
            *({"type": "function_call_output", "call_id": id_, "output": ""} for id_ in ids[1]),
        ]

    turn = await gateway.ask(QUESTION, extra={"input": client_input}, tools=[RawItem(SEARCH_TOOL)])

    expect_equal("the input", turn.upstream_request.body.get("input"), client_input)
