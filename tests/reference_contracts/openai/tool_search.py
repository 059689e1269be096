"""Responses: conversion of `tool_search` to a function, in detail."""

from conformance.contracts.profile.openai.responses import OPENAI_WIRES
from conformance.contracts.profile.openai.tool_search import CONFLICTING_TOOL, QUERY, SEARCH_TOOL
from conformance.harness.assertions import expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, Translation
from conformance.model.conversation import RawItem
from conformance.model.json_data import Json, as_objects, get_path
from conformance.model.legs import Leg
from conformance.model.script import Reply, ToolCall
from conformance.wires.openai_responses.items import build_call_item
from conformance.wires.openai_responses.reply import build_item_events
from conformance.wires.openai_responses.request import ToolDeclaration
from tests.reference_contracts.openai.responses import REPAIR_SETUP


def _build_function(name: str, **fields: object) -> Json:
    return {"type": "function", "name": name, **fields}


def _build_namespace(*tools: Json) -> Json:
    return {"type": "namespace", "name": "sky", "tools": list(tools)}


def _build_search_items(
    index: int, *discovered_tools: Json, arguments: object = None, execution: str = "client"
) -> list[RawItem]:
    common_fields = {"execution": execution, "call_id": f"call_{index}"}
    call = {
        "type": "tool_search_call",
        "id": f"tsc_{index}",
        "arguments": arguments,
        **common_fields,
    }
    return [
        RawItem(call),
        RawItem({"type": "tool_search_output", "tools": discovered_tools, **common_fields}),
    ]


_MINIMAL_SEARCH = {"type": "tool_search", "execution": "client"}
_WEB_SEARCH = {"type": "web_search", "execution": "client"}
_ALLOWED_TOOLS: list[Json] = [_build_function("a"), {"type": "web_search"}]
_DEFERRED_TOOL = _build_function("b", defer_loading=True)
_SERVER_SEARCH_ITEMS = _build_search_items(1, _DEFERRED_TOOL, execution="server")


@contract(
    "tool-search.every-place",
    level=PROFILE,
    why="One unconverted search, or a tool declared twice, makes the provider reject the request.",
    catches=DropKey(Leg.TO_PROVIDER, "name"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
@each(
    row={
        "forced": Translation(
            "any",
            {"tools": [RawItem(SEARCH_TOOL)], "extra": {"tool_choice": {"type": "tool_search"}}},
            {
                "tool_choice": _build_function("tool_search"),
                "tools.0.strict": False,
                "tools.0.parameters": SEARCH_TOOL["parameters"],
            },
        ),
        "allowed": Translation(
            "any",
            {
                "items": [QUESTION, *_SERVER_SEARCH_ITEMS],
                "tools": [
                    RawItem(_MINIMAL_SEARCH),
                    CONFLICTING_TOOL,
                    RawItem(_WEB_SEARCH),
                    RawItem(_build_namespace(_DEFERRED_TOOL)),
                ],
                "extra": {
                    "tool_choice": {
                        "type": "allowed_tools",
                        "tools": [*_ALLOWED_TOOLS, {"type": "tool_search"}],
                    }
                },
            },
            {
                "tool_choice.tools": [*_ALLOWED_TOOLS, _build_function("tool_search_2")],
                "tools.0.parameters.type": "object",
                "tools.2": _WEB_SEARCH,
                "tools.3": _build_namespace(_build_function("b")),
                "tools.4": None,
                "input.1": _SERVER_SEARCH_ITEMS[0].body,
                "input.2": _SERVER_SEARCH_ITEMS[1].body,
            },
        ),
        "additional": Translation(
            "any",
            {
                "items": [QUESTION, RawItem({"type": "additional_tools", "tools": [SEARCH_TOOL]})],
                "tools": [RawItem({"type": "tool_search"})],
            },
            {"input.1.tools.0.name": "tool_search", "tools": [{"type": "tool_search"}]},
        ),
        "found-twice": Translation(
            "any",
            {
                "items": [
                    QUESTION,
                    *_build_search_items(
                        1, _build_namespace(_build_function("a")), _build_function("c")
                    ),
                    *_build_search_items(
                        2,
                        _build_namespace(_build_function("a"), _DEFERRED_TOOL),
                        arguments='{"a": 1}',
                    ),
                    *_build_search_items(
                        3,
                        _build_function("c"),
                        _build_function("sky"),
                        _build_function("tool_search"),
                    ),
                    *_build_search_items(4),
                ],
                "tools": [RawItem(SEARCH_TOOL)],
            },
            {
                "tools.0.name": "tool_search_2",
                "tools.1": _build_namespace(_build_function("a"), _build_function("b")),
                "tools.2": _build_function("c"),
                "tools.4": None,
                "input.1.id": "fc_1",
                "input.1.arguments": "{}",
                "input.3.arguments": '{"a": 1}',
            },
        ),
        "no-tools-offered": Translation(
            "any",
            {"items": [QUESTION, *_build_search_items(1, _build_function("a"))]},
            {"input.1.name": "tool_search", "tools": None},
        ),
    }
)
async def check_search_conversion(gateway: Gateway, row: Translation) -> None:
    """Each client-executed `tool_search` is converted, and its results are declared once."""
    await row.check_translation(gateway)


@contract(
    "tool-search.other-calls-stay",
    level=PROFILE,
    why="The client would run a search instead of the tool that the model called.",
    catches=DropKey(Leg.FROM_PROVIDER, "namespace"),
    wires=OPENAI_WIRES,
    dialects=RESPONSES,
    setup=REPAIR_SETUP,
)
async def check_unrelated_calls(gateway: Gateway) -> None:
    """A call to another tool is unchanged, including its deltas.

    This holds even if its name or arguments contain `tool_search`.
    """
    search, arguments = ToolCall("tool_search", QUERY), {"topic": "tool_search"}
    other_items = [
        build_call_item(search) | {"namespace": "shop"},
        build_call_item(search, ToolDeclaration({"type": "custom", "name": "tool_search"})),
        build_call_item(search) | {"type": "mcp_call"},
    ]
    frames = [
        frame
        for index, item in enumerate(other_items)
        for frame in build_item_events(item, index=index)
    ]
    calls = (
        ToolCall("ask", arguments, fragment_count=1),
        ToolCall("write", arguments, fragment_count=1),
    )

    turn = await gateway.ask(
        QUESTION, upstream=Reply(*frames, search, *calls), tools=[RawItem(SEARCH_TOOL)]
    )

    output = as_objects(get_path(turn.events[-1].body, "response", "output"))
    expect_equal("the other items", output[:3], other_items)
    type_prefix_pairs = [
        (item.get("type"), str(item.get("id")).partition("_")[0]) for item in output[3:]
    ]
    expect_equal(
        "the calls",
        type_prefix_pairs,
        [("tool_search_call", "tsc"), *[("function_call", "fc")] * 2],
    )
    deltas = [
        client_event.body["delta"] for client_event in turn.events if "delta" in client_event.body
    ]
    expect_equal("the deltas", deltas, [call.arguments_text for call in calls])
