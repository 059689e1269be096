"""Web search and citations, independent of any dialect or wire."""

from collections.abc import Iterable
from typing import Any, TypeGuard

import msgspec
from msgspec import Struct

from reference.model.events import Event, HostedOutput, ProviderState, SearchCall
from reference.model.request import Assistant, PastSearch, Reasoning, Text, ToolCall

SEARCH_TOOL_NAME = "web_search"
# Part of each id and token that the proxy generates in place of a provider's encrypted one.
PROXY_MARKER = "wpsearch"
# The issuer of search state, which is replayed on every wire.
SEARCH_ISSUER = "web-search"


class _SearchState(Struct, array_like=True):
    text: str
    protocol: str
    native_items: list[dict[str, Any]]


def describe_search(search: SearchCall) -> str:
    """Return `search` as text, for a model that cannot receive it in its native form."""
    lines = [f"[Web search: {'; '.join(search.queries) or search.page_url}]"]
    if search.error:
        lines.append(f"The search failed: {search.error}.")
    lines += (f"- {source.title} {source.url}" for source in search.sources)
    return "\n".join(lines) + "\n"


def encode_search_state(
    text: str, protocol: str = "", native_items: Iterable[dict[str, Any]] = ()
) -> ProviderState:
    """Return state that replays as `native_items` on wires of `protocol`, and else as `text`."""
    data = msgspec.json.encode(_SearchState(text, protocol, list(native_items))).decode()
    return ProviderState(data, redacted=True, issuer=SEARCH_ISSUER)


def decode_search_state(data: str, protocol: str) -> PastSearch:
    """Return the search in the state `data` for a wire of `protocol`. It is empty if invalid."""
    try:
        state = msgspec.json.decode(data, type=_SearchState)
    except ValueError, RecursionError:
        return PastSearch("")
    native_items = state.native_items if state.protocol == protocol else []
    return PastSearch(state.text, native_items=native_items)


def render_hosted_output(tool_name: str, output: object) -> list[Event]:
    """Return the `output` of the provider-executed tool `tool_name` as a fenced block."""
    text = output if isinstance(output, str) else msgspec.json.encode(output).decode()
    return [HostedOutput(f"\n```{tool_name}\n{text}\n```\n")]


def restore_searches(message: Assistant, protocol: str) -> None:
    """Convert the past searches in `message` to native items of `protocol`, or else to text."""
    if not any(type(part) is PastSearch or _get_search_state(part) for part in message.parts):
        return
    parts: list[Text | Reasoning | ToolCall] = []
    has_restored_search = False
    for part in message.parts:
        if data := _get_search_state(part):
            search = decode_search_state(data, protocol)
            has_restored_search |= bool(search.text)
            if search.native_items or search.text:
                parts.append(search if search.native_items else Text(search.text))
        else:
            parts.append(part)
    # State describes the same searches as the client's own items, in more detail.
    message.parts = [
        Text(part.text) if _is_client_record(part) else part
        for part in parts
        if not (has_restored_search and _is_client_record(part))
    ]


def _is_client_record(part: object) -> TypeGuard[PastSearch]:
    return type(part) is PastSearch and not part.native_items


def _get_search_state(part: object) -> str | None:
    if type(part) is Reasoning and part.state and part.state.issuer == SEARCH_ISSUER:
        return part.state.data
    return None
