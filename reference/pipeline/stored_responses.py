"""Stateful Responses: `store`, `previous_response_id`, `item_reference`, retrieval and deletion.

References are expanded into `input` before the request is parsed, so no adapter handles them. A
provider that stores a response itself receives references to that response unchanged.
"""

import logging
import re
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Raw, Struct

from reference.config.loader import Config
from reference.dialects import Fields
from reference.dialects.responses.listing import normalize_item
from reference.model.answer import Storable
from reference.model.errors import ProxyError
from reference.model.json_codec import decode_client_json, decode_json, encode
from reference.model.names import compute_digest
from reference.model.request import Json
from reference.pipeline.admission import Reservation
from reference.pipeline.driver import Driver
from reference.pipeline.resources import Resources
from reference.storage.responses import Record, ResponseStore, index_output, list_output

# A provider's shorter id could be guessed, or could collide with the id of another response.
MIN_ID_LENGTH = 24
_Input: Any = str | list[Raw] | None
_RAW_NULL = Raw(b"null")
_BARE_REFERENCE_PATTERN = re.compile(rb'"id": ?"[\w-]{1,200}"(?:\s*\}|, ?"type": ?null)')
logger = logging.getLogger(__name__)


class _ItemHeader(Struct, gc=False):
    type: str | None = None
    id: str | None = None
    role: str | None = None

    @property
    def referenced_id(self) -> str | None:
        is_reference = self.type == "item_reference" or not (self.type or self.role)
        return self.id if is_reference else None


class _ResponseHeader(Struct):
    id: str = ""
    store: bool | None = None


class Conversation:
    """The stored state that one request reads and writes."""

    def __init__(
        self, store: ResponseStore, fields: Fields, relay_provider: str | None, max_bytes: int
    ) -> None:
        """`relay_provider` names the provider if `fields` are passed through to it."""
        self._store = store
        self._relay_provider = relay_provider
        self._max_bytes = self._remaining_bytes = max_bytes
        self._fields = fields
        self._input: list[bytes] | None = None  # with references resolved
        self._items_by_response: dict[str, tuple[Record, dict[str | None, Raw]]] = {}
        self._needs_expansion = False
        id_field = fields.get("previous_response_id", _RAW_NULL)
        self.previous_id = (
            None
            if id_field == _RAW_NULL
            else decode_client_json(id_field, str, "previous_response_id")
        )

    async def expand_body(self, reservation: Reservation) -> bytes | None:
        """Return the body with its history in `input`, or None if it needs no change.

        `reservation` grows to its size. Raises `ProxyError` for an unknown id, unless the provider
        may have stored it.
        """
        body = await self._store.run_in_worker(self._expand_body)
        if body is None or reservation.try_grow_to_size(len(body)):
            return body
        size, body, self._input = len(body), None, None  # a queued request retains no history
        await reservation.grow_to_size(size)
        return await self._store.run_in_worker(self._expand_body)

    async def store_response(self, renderer: Storable) -> None:
        """Store the turn whose response `renderer` has, if `store` allows it.

        The provider has billed the response by now, so a failed write does not fail the turn.
        """
        if is_storage_allowed(self._fields):
            with suppress(ProxyError, ValueError):
                await self._store.run_in_worker(partial(self._save_turn, renderer))

    def _save_turn(self, renderer: Storable) -> None:
        response = renderer.get_final_response() or b"{}"
        header = decode_json(response, _ResponseHeader)
        if len(header.id) < MIN_ID_LENGTH:
            return
        # After an expansion, the provider has the whole history under the new id.
        owner = None if header.store is False else self._relay_provider
        items = self._parse_input() if self._input is None else self._input
        if not self._store.save_record(header.id, Record(self.previous_id, items, response, owner)):
            logger.warning("a response exceeds half of `limits.storedResponseBytes`: not stored")

    def _parse_input(self) -> list[bytes]:
        value = decode_client_json(self._fields.get("input", _RAW_NULL), _Input, "input")
        if isinstance(value, str):
            return [encode({"role": "user", "content": value})]
        return [bytes(item) for item in value or ()]

    def _expand_body(self) -> bytes | None:
        self._remaining_bytes = self._max_bytes
        self._input = [self._resolve_item(item) for item in self._parse_input()]
        fields = dict(self._fields)
        history = self._load_history()
        if history is not None:
            del fields["previous_response_id"]
        elif not self._needs_expansion:
            return None
        return encode(fields | {"input": [*(history or ()), *map(Raw, self._input)]})

    def _is_provider_owned(self, record: Record | None) -> bool:
        provider = self._relay_provider
        return provider is not None and (record is None or record.owner == provider)

    def _load_history(self) -> list[Raw] | None:
        """Return the items of all earlier turns, or None if the proxy need not supply them."""
        turns: list[list[Raw]] = []
        response_id = self.previous_id
        while response_id:
            record = self._store.load_record(response_id)
            if not turns and self._is_provider_owned(record):
                return None
            if record is None:
                message = f"Previous response with id '{response_id[:200]}' not found."
                code = "previous_response_not_found"
                raise ProxyError(message, 400, code=code, param="previous_response_id")
            items = [*map(Raw, record.input), *list_output(record)]
            self._reserve_bytes(sum(map(len, items)) + 256)
            turns.append(items)
            response_id = record.previous_id
        return [item for items in reversed(turns) for item in items] if turns else None

    def _resolve_item(self, item: bytes) -> bytes:
        item_id = decode_client_json(item, _ItemHeader, "input").referenced_id
        if item_id is None:
            return item
        record, items = self._load_item_response(item_id)
        if not self._is_provider_owned(record):
            self._needs_expansion = True
            if item_id not in items:
                raise ProxyError(f"Item with id '{item_id[:200]}' not found.", 404, param="input")
        resolved_item = bytes(items.get(item_id, item))
        self._reserve_bytes(len(resolved_item))
        return resolved_item

    def _load_item_response(self, item_id: str) -> tuple[Record | None, dict[str | None, Raw]]:
        response_id = self._store.load_item_response_id(item_id) or ""
        if response_id not in self._items_by_response:
            record = self._store.load_record(response_id)
            if record is None:
                return None, {}
            record.input = []  # only its output is needed
            self._items_by_response[response_id] = record, dict(index_output(record))
        return self._items_by_response[response_id]

    def _reserve_bytes(self, byte_count: int) -> None:
        self._remaining_bytes -= byte_count
        if self._remaining_bytes < 0:
            message = f"The stored history exceeds `limits.requestBytes` ({self._max_bytes})."
            raise ProxyError(message, 413)


def is_storage_allowed(fields: Fields) -> bool:
    """Return whether the request `fields` allow storage. An absent `store` does, as at OpenAI."""
    value = fields.get("store", _RAW_NULL)
    return value == _RAW_NULL or decode_client_json(value, bool, "store")


def has_references(body: bytes, fields: Fields) -> bool:
    """Return whether the request `body`, with its `fields`, may refer to stored state."""
    if fields.get("previous_response_id", _RAW_NULL) != _RAW_NULL:
        return True
    # The type of a reference is optional, so an object that has only an id is one too.
    return b'"item_reference"' in body or (
        is_storage_allowed(fields) and bool(_BARE_REFERENCE_PATTERN.search(body))
    )


async def load_response(resources: Resources, response_id: str) -> Record:
    """Return the record of `response_id`. Raises a 404 `ProxyError` if there is none."""
    store = resources.responses
    record = await store.run_in_worker(partial(store.load_record, response_id))
    if record is None:
        raise ProxyError(f"Response with id '{response_id[:200]}' not found.", 404)
    return record


async def load_input_items(resources: Resources, response_id: str) -> list[Json]:
    """Return the input of `response_id`, after the earlier turns that are still stored."""
    store = resources.responses
    record = await load_response(resources, response_id)
    return await store.run_in_worker(partial(_collect_input_items, store, response_id, record))


def _collect_input_items(store: ResponseStore, response_id: str, record: Record) -> list[Json]:
    turns = {response_id: record.input}
    while (previous_id := record.previous_id) and previous_id not in turns:
        if (previous_record := store.load_record(previous_id)) is None:
            break
        record = previous_record
        turns[previous_id] = [*record.input, *map(bytes, list_output(record))]
    return [
        normalize_item(
            decode_client_json(item, Json, "input"),
            f"msg_{compute_digest(f'{turn_id}:{index}', 24)}",
        )
        for turn_id, items in reversed(turns.items())
        for index, item in enumerate(items)
    ]


async def delete_response(
    config: Config, resources: Resources, response_id: str, headers: dict[str, str]
) -> None:
    """Delete `response_id`, also at a provider that stores it. `headers` are the client's."""
    record = await load_response(resources, response_id)
    if adapter := config.adapters.get(record.owner or ""):
        await Driver(resources, adapter).run_flow(adapter.delete_response(response_id, headers))
    store = resources.responses
    await store.run_in_worker(partial(store.delete_record, response_id, record))
