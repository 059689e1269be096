"""A request that is relayed to a provider of the client's own protocol."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Raw, Struct

from reference.model.capabilities import UNKNOWN_MODEL, Capabilities
from reference.model.json_codec import decode_client_json
from reference.model.request import Json, Request

_RAW_NULL = Raw(b"null")


class FieldParser(Protocol):
    """Translates parts of a relayed request, so that a repair can reuse the adapter's logic."""

    def parse_fields(self, names: Iterable[str]) -> Request:
        """Return a neutral request with only the fields `names`. Raises a 400 `ProxyError`."""

    def adapt_history(self) -> Request | None:
        """Return the repaired neutral history, or None if it is not translatable. Call it once."""

    def get_restored_history(self) -> Request | None:
        """Return the neutral history with cached reasoning, or None if the cache is empty."""


class RawRequest(Struct, kw_only=True):
    """An untranslated request, for `Adapter.relay_request`."""

    model: str  # without the provider's prefix
    capabilities: Capabilities = UNKNOWN_MODEL  # of `model`
    stream: bool
    fields: Json  # the body's top level; each value is a `msgspec.Raw`, which encodes unchanged
    headers: dict[str, str]
    parser: FieldParser

    def decode_field[T](self, name: str, value_type: type[T]) -> T | None:
        """Return the field `name` as `value_type`, or None if it is absent or null."""
        value = self.fields.get(name)
        if value is None or value == _RAW_NULL:
            return None
        return decode_client_json(value, value_type, name)
