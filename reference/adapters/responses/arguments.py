"""Replacement of `EMPTY_ARGUMENTS` by `{}` in relayed events: clients require an object."""

from msgspec import Struct

from reference.model.json_codec import decode_provider_json, encode
from reference.model.request import Json
from reference.model.tools import EMPTY_ARGUMENTS

ARGUMENTS_DELTA = "response.function_call_arguments.delta"


class _Delta(Struct, gc=False):
    output_index: int | None = None
    delta: str = ""


class ArgumentNormalizer:
    """The state of one response's function calls."""

    def __init__(self) -> None:
        self._is_object_by_index: dict[int | None, bool] = {}

    def normalize_delta(self, data: bytes) -> bytes:
        """Return the delta event `data`, with `{}` in place of arguments that are not an object.

        Such arguments are either empty or invalid, and an invalid call has no done event.
        """
        event = decode_provider_json(data, _Delta)
        index, text = event.output_index, event.delta.lstrip()
        is_first_delta = index not in self._is_object_by_index
        if is_first_delta and text:
            self._is_object_by_index[index] = text.startswith("{")
        if self._is_object_by_index.get(index, True):
            return data
        return encode(decode_provider_json(data, Json) | {"delta": "{}" if is_first_delta else ""})


def replace_empty_arguments(data: bytes) -> bytes:
    """Return the done or terminal event `data`, with `{}` for each call without arguments."""
    event = decode_provider_json(data, Json)
    response = event.get("response")
    output = response.get("output") if isinstance(response, dict) else None
    calls = [
        item
        for item in (event.get("item"), *(output or ()))
        if isinstance(item, dict) and item.get("type") == "function_call"
    ]
    for fields in (event, *calls):
        if is_empty_arguments(fields.get("arguments")):
            fields["arguments"] = "{}"
    return encode(event)


def is_empty_arguments(arguments: object) -> bool:
    """Return whether `arguments` is one of the texts that stand for an empty object."""
    return isinstance(arguments, str) and arguments.strip() in EMPTY_ARGUMENTS
