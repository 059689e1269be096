"""Stored responses. Each record contains one turn and the id of the previous one.

All I/O runs in one worker thread, on a separate file, so that it neither blocks the event loop nor
evicts other state.
"""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from reference.model.json_codec import decode_json
from reference.storage.store import EVICTABLE_PREFIX, Store, retry_in_thread

DIRECTORY_NAME = "responses"
TTL_SECONDS = 30 * 24 * 3600  # as at OpenAI
_RESPONSES, _ITEMS = "responses", "items"


class Record(Struct, array_like=True):
    """One turn. `input` and `response` are JSON."""

    previous_id: str | None
    input: list[bytes]
    response: bytes
    owner: str | None = None  # the provider that also stores the response, under the same id


class _Output(Struct):
    output: list[Raw] = []


class _Identity(Struct):
    id: str | None = None


_decode_record = msgspec.msgpack.Decoder(Record).decode


def list_output(record: Record) -> list[Raw]:
    """Return the JSON of each output item of `record`."""
    return decode_json(record.response, _Output).output


def index_output(record: Record) -> list[tuple[str | None, Raw]]:
    """Return the id and the JSON of each output item of `record`."""
    return [(decode_json(item, _Identity).id, item) for item in list_output(record)]


class ResponseStore:
    """Records by response id, limited to `max_bytes`. The oldest are evicted first.

    `load_*`, `save_record` and `delete_record` must be called through `run_in_worker`.
    """

    def __init__(self, state_directory: Path, max_bytes: int) -> None:
        self._store = Store(state_directory / DIRECTORY_NAME, max_bytes)
        self._max_record_bytes = max_bytes // 2
        self._executor = ThreadPoolExecutor(1, "response-store")

    async def run_in_worker[T](self, operation: Callable[[], T]) -> T:
        """Return the result of `operation`, which is retried while the file is locked."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._executor, retry_in_thread, operation)

    def load_record(self, response_id: str) -> Record | None:
        """Return the record of `response_id`, or None."""
        value = self._load_value(_RESPONSES, response_id)
        return None if value is None else _decode_record(value)

    def load_item_response_id(self, item_id: str) -> str | None:
        """Return the id of the response that contains the output item `item_id`, or None."""
        value = self._load_value(_ITEMS, item_id)
        return None if value is None else value.decode()

    def save_record(self, response_id: str, record: Record) -> bool:
        """Store `record` under `response_id`. Return False if it exceeds the size limit."""
        value = msgspec.msgpack.encode(record)
        if len(value) > self._max_record_bytes:
            return False
        rows = [(_ITEMS, key, response_id.encode()) for key in _build_item_keys(record)]
        rows.append((_RESPONSES, EVICTABLE_PREFIX + response_id, value))
        self._store.save_values(rows, TTL_SECONDS)
        return True

    def delete_record(self, response_id: str, record: Record) -> None:
        """Delete `record`, which is stored under `response_id`, and the index of its items."""
        self._store.delete_values(_RESPONSES, [EVICTABLE_PREFIX + response_id])
        self._store.delete_values(_ITEMS, _build_item_keys(record))

    async def aclose(self) -> None:
        """Finish pending writes, and close the file."""
        await self.run_in_worker(self._store.close)
        self._executor.shutdown(wait=False)

    def _load_value(self, table: str, identifier: str) -> bytes | None:
        key = EVICTABLE_PREFIX + identifier
        return self._store.load_values(table, [key]).get(key)


def _build_item_keys(record: Record) -> Iterable[str]:
    return [EVICTABLE_PREFIX + item_id for item_id, _ in index_output(record) if item_id]
