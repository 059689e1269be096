"""The changes made to a request that is otherwise passed through."""

from msgspec import Raw, Struct

from reference.adapters.responses.endpoint import Endpoint, ResponsesSettings
from reference.adapters.responses.search import convert_search_to_function
from reference.model import envelope
from reference.model.effort import EFFORT_LEVELS, get_effort_map, resolve_effort
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import decode_client_json
from reference.model.names import sanitize_id
from reference.model.raw_request import RawRequest
from reference.model.request import Json
from reference.model.search import PROXY_MARKER
from reference.model.settings import contains_model, get_for_model
from reference.model.tools import label_standalone_output

MAX_CALL_ID_LENGTH = 64
_RAW_NULL = Raw(b"null")
_OUTPUT_TYPE_BY_CALL_TYPE = {
    "function_call": "function_call_output",
    "custom_tool_call": "custom_tool_call_output",
}


class _ItemHeader(Struct, gc=False):
    """The fields of an item or tool that determine whether it needs a change."""

    type: str | None = None
    id: str | None = None
    call_id: str | None = None
    encrypted_content: str | None = None
    execution: str | None = None
    summary: Raw = _RAW_NULL
    tools: list[_ItemHeader] | None = None

    @property
    def is_standalone_output(self) -> bool:
        return self.type == "function_call_output" and not self.call_id

    @property
    def needs_repair(self) -> bool:
        if self.type == "reasoning" and (self.summary == _RAW_NULL or not self.encrypted_content):
            return True
        if self.id and PROXY_MARKER in self.id:
            return True
        if self.encrypted_content:
            return envelope.is_envelope(self.encrypted_content)
        return len(self.call_id or "") > MAX_CALL_ID_LENGTH


def adjust_request(
    request: RawRequest, settings: ResponsesSettings, endpoint: Endpoint
) -> tuple[Json, str | None]:
    """Return the body for `request`, and the name of any function that replaces `tool_search`."""
    fields = request.fields
    body: Json = {**fields, "model": request.model}
    if endpoint.is_codex_backend:
        body["stream"] = True  # this backend supports only streaming
    if not request.stream and fields.get("background") == Raw(b"true"):
        raise build_unsupported_error(
            "background", "the proxy cannot fetch a response later, so stream it"
        )
    _map_effort(body, settings, request.model)
    item_headers = _parse_item_headers(fields, "input")
    converts_search = not endpoint.is_openai and _has_search(
        [*item_headers, *_parse_item_headers(fields, "tools")]
    )
    if item_headers and (
        converts_search
        or endpoint.needs_adjacent_outputs
        or any(header.needs_repair for header in item_headers)
        or (not endpoint.is_openai and any(header.is_standalone_output for header in item_headers))
    ):
        is_stored = fields.get("store") != Raw(b"false")
        items = decode_client_json(fields["input"], list[Json], "input")
        body["input"] = [_repair_item(item, is_stored=is_stored) for item in items]
        if not endpoint.is_openai:
            body["input"] = list(map(_convert_standalone_output, body["input"]))
    search_function_name = None
    if converts_search:
        for name in fields.keys() & {"tools", "tool_choice"}:
            body[name] = decode_client_json(fields[name], object, name)
        search_function_name = convert_search_to_function(body)
    if item_headers and endpoint.needs_adjacent_outputs:
        body["input"] = make_outputs_adjacent(body["input"])
    return body, search_function_name


def _parse_item_headers(fields: Json, name: str) -> list[_ItemHeader]:
    is_list = name in fields and memoryview(fields[name])[0] == ord("[")
    return decode_client_json(fields[name], list[_ItemHeader], name) if is_list else []


def _has_search(item_headers: list[_ItemHeader]) -> bool:
    return any(
        header.execution == "client" or (header.tools and _has_search(header.tools))
        for header in item_headers
    )


def _map_effort(body: Json, settings: ResponsesSettings, model: str) -> None:
    """Map the effort in `body`, only if `settings` configure efforts for `model`."""
    if contains_model(settings.no_reasoning_models, model):
        body.pop("reasoning", None)
        return
    configured_levels = (
        settings.reasoning_efforts,
        get_for_model(settings.model_reasoning_efforts, model),
    )
    is_configured = configured_levels != (None, None) or get_effort_map(settings, model)
    if is_configured and body.get("reasoning", _RAW_NULL) != _RAW_NULL:
        reasoning = body["reasoning"] = decode_client_json(body["reasoning"], Json, "reasoning")
        if reasoning.get("effort") in EFFORT_LEVELS:
            requested_effort = reasoning.pop("effort")
            if effort := resolve_effort(settings, model, requested_effort):
                reasoning["effort"] = effort


def _repair_item(item: Json, *, is_stored: bool) -> Json:
    """Repair `item`, so that data from another provider does not get the request rejected."""
    encrypted_content = item.get("encrypted_content") or ""
    if summary := envelope.decode_summary(encrypted_content):
        return {"role": "user", "content": [{"type": "input_text", "text": summary}]}
    if PROXY_MARKER in (item.get("id") or ""):
        if item.get("type") == "code_interpreter_call":  # the provider has no container for it
            match item.get("outputs"):
                case [{"logs": str(logs)}]:
                    return {"role": "assistant", "content": logs}
        del item["id"]  # the provider would look up a search that it did not run
    if item.get("type") == "reasoning":
        item["summary"] = item.get("summary") or []
        if envelope.is_envelope(encrypted_content):
            del item["encrypted_content"]
            item.pop("id", None)
        elif not encrypted_content and not is_stored and (item.get("id") or "").startswith("rs_"):
            del item["id"]
    if len(item.get("call_id") or "") > MAX_CALL_ID_LENGTH:
        item["call_id"] = sanitize_id(item["call_id"], MAX_CALL_ID_LENGTH)
    return item


def _convert_standalone_output(item: Json) -> Json:
    """Return `item` as a user message if it is an output without `call_id`.

    Only OpenAI accepts such an output.
    """
    if item.get("type") != "function_call_output" or item.get("call_id") or not item.get("name"):
        return item
    output = item.get("output") or ""
    parts = output if isinstance(output, list) else [{"type": "input_text", "text": output}]
    label = {"type": "input_text", "text": label_standalone_output(item["name"])}
    return {"type": "message", "role": "user", "content": [label, *parts]}


def make_outputs_adjacent(items: list[Json]) -> list[Json]:
    """Return `items`, with other items moved after each batch of calls and outputs.

    `items` is returned unchanged unless calls and outputs pair one to one and in order.
    """
    calls = [
        (_OUTPUT_TYPE_BY_CALL_TYPE[entry["type"]], entry.get("call_id"))
        for entry in items
        if _get_rank(entry) == 0
    ]
    outputs = [(item["type"], item.get("call_id")) for item in items if _get_rank(item) == 1]
    if (
        calls != outputs
        or len(set(calls)) != len(calls)
        or not all(call_id for _, call_id in calls)
    ):
        return items
    batch_indices: list[int] = []
    pending_call_count = batch_index = 0
    for item in items:
        batch_index += not pending_call_count
        batch_indices.append(batch_index)
        pending_call_count += (1, -1, 0)[_get_rank(item)]
        if pending_call_count < 0:
            return items
    pairs = sorted(
        zip(batch_indices, items, strict=True), key=lambda pair: (pair[0], _get_rank(pair[1]))
    )
    return [item for _, item in pairs]


def _get_rank(item: Json) -> int:
    """Return the sort key of `item` in its batch: calls, then outputs, then other items."""
    item_type = item.get("type")
    return (
        0
        if item_type in _OUTPUT_TYPE_BY_CALL_TYPE
        else 1
        if item_type in _OUTPUT_TYPE_BY_CALL_TYPE.values()
        else 2
    )
