"""Conversion of Codex's `tool_search` to a function, for providers without that tool type."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from reference.adapters.responses.reader import Reader
from reference.model.commands import Output
from reference.model.events import RelayedEvent
from reference.model.json_codec import decode_provider_json, encode, encode_text
from reference.model.limits import Budget
from reference.model.request import Json
from reference.model.tools import SEARCH_PARAMETERS, TOOL_SEARCH_ORIGIN, parse_arguments

_ARGUMENT_EVENTS = "response.function_call_arguments."


def convert_search_to_function(body: Json) -> str:
    """Rewrite the tools, history and tool choice of `body` in place. Return the function name."""
    items = _filter_objects(body.get("input"))
    containers = [body, *(item for item in items if item.get("type") == "additional_tools")]
    searches = [item for item in items if _is_client_executed(item, "tool_search_output")]
    used_names = {
        str(tool.get("name"))
        for container in containers + searches
        for tool in _iterate_tools(container)
    }
    numbered_names = (f"{TOOL_SEARCH_ORIGIN.name}_{number}" for number in count(2))
    name = (
        TOOL_SEARCH_ORIGIN.name
        if TOOL_SEARCH_ORIGIN.name not in used_names
        else next(candidate for candidate in numbered_names if candidate not in used_names)
    )
    # The function's output only describes the search results, so they are declared too.
    discovered_tools = [
        tool for search in searches for tool in _filter_objects(search.get("tools"))
    ]
    if discovered_tools and any(container.get("tools") for container in containers):
        body["tools"] = _merge_tools(_filter_objects(body.get("tools")), discovered_tools)
    for item in items:
        _convert_item(item, name)
    for container in containers:
        for tool in _iterate_tools(container):
            tool.pop("defer_loading", None)
            if _is_client_executed(tool, "tool_search"):
                del tool["execution"]
                schema = tool.get("parameters") or SEARCH_PARAMETERS
                tool |= {"type": "function", "name": name, "parameters": schema, "strict": False}
    if isinstance(choice := body.get("tool_choice"), dict):
        for choice_entry in (choice, *_filter_objects(choice.get("tools"))):
            if choice_entry.get("type") == "tool_search":
                choice_entry |= {"type": "function", "name": name}
    return name


def _filter_objects(value: Any) -> list[Json]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _iterate_tools(container: Json) -> Iterator[Json]:
    for tool in _filter_objects(container.get("tools")):
        yield tool
        yield from _filter_objects(tool.get("tools"))


def _is_client_executed(node: Json, type_name: str) -> bool:
    return node.get("type") == type_name and node.get("execution") == "client"


def _merge_tools(declared_tools: list[Json], discovered_tools: list[Json]) -> list[Json]:
    """Merge `discovered_tools` into `declared_tools` by name, including within a namespace."""
    tools = list(declared_tools)
    tools_by_name = {str(tool.get("name")): tool for tool in declared_tools}
    for tool in discovered_tools:
        existing_tool = tools_by_name.get(name := str(tool.get("name")))
        if existing_tool is None:
            existing_tool = tools_by_name[name] = (
                {**tool, "tools": []} if "tools" in tool else dict(tool)
            )
            tools.append(existing_tool)
        if "tools" in tool and "tools" in existing_tool:
            existing_tool["tools"] = _merge_tools(
                _filter_objects(existing_tool["tools"]), _filter_objects(tool["tools"])
            )
    return tools


def _convert_item(item: Json, name: str) -> None:
    if _is_client_executed(item, "tool_search_call"):
        arguments = item.get("arguments") or {}
        text = arguments if isinstance(arguments, str) else encode_text(arguments)
        del item["execution"]
        item |= {"type": "function_call", "name": name, "arguments": text}
        if item.get("id"):
            item["id"] = f"fc_{item['id'].removeprefix('tsc_')}"
    elif _is_client_executed(item, "tool_search_output"):
        output = encode_text({"tools": item.get("tools") or [], "status": item.get("status")})
        call_id = item.get("call_id")
        item.clear()
        item |= {"type": "function_call_output", "call_id": call_id, "output": output}


class SearchReader(Reader):
    """A reader that converts calls to the function `name` back to `tool_search_call` items."""

    def __init__(self, budget: Budget, name: str) -> None:
        super().__init__(budget)
        self._name = name
        self._encoded_name = encode(name)
        self._item_ids: set[str] = set()

    def emit_event(self, type_name: str, data: bytes) -> Iterator[Output]:
        if type_name.startswith(_ARGUMENT_EVENTS):
            if (
                self._item_ids
                and str(decode_provider_json(data, Json).get("item_id")) in self._item_ids
            ):
                return
        elif self._encoded_name in data:
            event = decode_provider_json(data, Json)
            response = event.get("response")
            output = response.get("output") if isinstance(response, dict) else [event.get("item")]
            if calls := [item for item in _filter_objects(output) if self._is_search(item)]:
                for call in calls:
                    self._restore_search_call(call)
                data = encode(event)
        yield RelayedEvent(type_name, data)

    def _is_search(self, item: Json) -> bool:
        is_named = item.get("name") == self._name and not item.get("namespace")
        return is_named and item.get("type") == "function_call"

    def _restore_search_call(self, call: Json) -> None:
        del call["name"]
        arguments = parse_arguments(str(call.get("arguments") or "")) or {}
        call |= {"type": "tool_search_call", "execution": "client", "arguments": arguments}
        if isinstance(call.get("id"), str):
            self._item_ids.add(call["id"])
            call["id"] = f"tsc_{call['id'].removeprefix('fc_')}"
