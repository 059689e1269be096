"""The SQLite state file, which is private to the user and shared between workers."""

import asyncio
import errno
import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import batched
from pathlib import Path

from reference.model.errors import ConfigError, ProxyError
from reference.model.limits import MIB, Limits

FORMAT_VERSION = 1
FILE_NAME = "state.sqlite3"
# Only entries with this key prefix are evicted: logins and tokens cannot be recomputed.
EVICTABLE_PREFIX = "cache:"
LOCK_TIMEOUT_SECONDS = 5
_LOCK_POLL_INTERVAL_SECONDS = 0.02
_PRUNE_INTERVAL_SECONDS = 60
_RECHECK_INTERVAL_SECONDS = 10
_DEFAULT_MAX_BYTES = Limits().state_bytes
_ROW_OVERHEAD_BYTES = 256
_SQL_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (
    provider TEXT, key TEXT, value BLOB NOT NULL, expires REAL NOT NULL,
    PRIMARY KEY (provider, key)
);
CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Reasoning under these keys was not scoped to one conversation.
_DELETE_UNSCOPED = "DELETE FROM entries WHERE key GLOB 'call:*' OR key GLOB 'text:*'"
_EVICT_OLDEST = f"""
DELETE FROM entries WHERE rowid IN (
    SELECT rowid FROM entries WHERE key GLOB '{EVICTABLE_PREFIX}*' ORDER BY expires LIMIT 8
)
"""
_SELECT_USED_BYTES = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
logger = logging.getLogger(__name__)
# Before logging is configured, the command itself prints the error.
logger.addHandler(logging.NullHandler())


class StateLockedError(ProxyError):
    """Another connection holds a lock on the state file."""


async def retry_while_locked[T](operation: Callable[[], T]) -> T:
    """Call `operation` until it does not raise `StateLockedError`, or the lock timeout expires."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(StateLockedError):
            return operation()
        await asyncio.sleep(_LOCK_POLL_INTERVAL_SECONDS)
    return operation()


def retry_in_thread[T](operation: Callable[[], T]) -> T:
    """Call `operation` as `retry_while_locked` does, but block the current thread."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(StateLockedError):
            return operation()
        time.sleep(_LOCK_POLL_INTERVAL_SECONDS)
    return operation()


class Store:
    """Expiring values by provider and key.

    A commit to the write-ahead log needs no fsync, so methods run on the event loop. They never
    wait for a lock: they raise `StateLockedError`, which `retry_while_locked` handles.
    """

    def __init__(self, directory: Path, max_bytes: int = _DEFAULT_MAX_BYTES) -> None:
        self._path = directory / FILE_NAME
        self._max_bytes = max_bytes
        self._connection: sqlite3.Connection | None = None
        self._next_prune_time = 0.0
        self._bytes_since_prune = 0
        self._recheck_time: float | None = None  # None while the file is healthy

    def validate_file(self) -> None:
        """Create or verify the file. Raise `ConfigError` if it is corrupt or not writable."""
        try:
            with (
                suppress(StateLockedError),
                self._convert_errors(),
                closing(self._open_connection()) as connection,
            ):
                connection.execute("PRAGMA busy_timeout = 1000")
                if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("database disk image is malformed")
                connection.execute(_DELETE_UNSCOPED)
                self._prune_entries(connection)
                if self._path.stat().st_size > 2 * self._max_bytes:
                    connection.execute("VACUUM")
        except ProxyError as error:
            raise ConfigError(error.message) from None

    async def is_healthy(self) -> bool:
        """Return False from a failed read or write until the file passes validation again."""
        if self._recheck_time is not None and time.monotonic() >= self._recheck_time:
            self._recheck_time = time.monotonic() + _RECHECK_INTERVAL_SECONDS
            self.close()  # the file may have been replaced
            with suppress(ConfigError):
                await asyncio.to_thread(self.validate_file)
                self._recheck_time = None
        return self._recheck_time is None

    def load_values(self, provider: str, keys: Sequence[str]) -> dict[str, bytes]:
        """Return the unexpired values of `provider` for `keys`. Raise `ProxyError` on failure."""
        values: dict[str, bytes] = {}
        with self._convert_errors():
            for batch in batched(keys, 500, strict=False):
                values.update(
                    self._get_connection().execute(
                        "SELECT key, value FROM entries WHERE provider = ? AND expires > ? "
                        f"AND key IN ({','.join('?' * len(batch))})",
                        (provider, time.time(), *batch),
                    )
                )
        return values

    def has_cache_entries(self, provider: str) -> bool:
        """Return whether `provider` has any evictable entry. Raise `ProxyError` on failure."""
        query = (
            f"SELECT 1 FROM entries WHERE provider = ? AND key GLOB '{EVICTABLE_PREFIX}*' LIMIT 1"
        )
        with self._convert_errors():
            return bool(self._get_connection().execute(query, (provider,)).fetchall())

    def save_value(self, provider: str, key: str, value: bytes, ttl_seconds: float) -> None:
        """Store `value` under `provider` and `key` for `ttl_seconds`, or raise `ProxyError`."""
        self.save_values([(provider, key, value)], ttl_seconds)

    def save_values(self, rows: Sequence[tuple[str, str, bytes]], ttl_seconds: float) -> None:
        """Store the provider, key and value `rows` for `ttl_seconds` in one transaction."""
        now = time.time()
        with self._convert_errors():
            connection = self._get_connection()
            if now >= self._next_prune_time or self._bytes_since_prune > self._max_bytes // 64:
                self._prune_entries(connection)
            entries = [(*row, now + ttl_seconds) for row in rows]
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                connection.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?)", entries)
            self._bytes_since_prune += sum(len(value) + _ROW_OVERHEAD_BYTES for *_, value in rows)

    def delete_values(self, provider: str, keys: Iterable[str]) -> None:
        """Delete the values of `provider` for `keys`, or raise `ProxyError`."""
        with self._convert_errors():
            self._get_connection().executemany(
                "DELETE FROM entries WHERE provider = ? AND key = ?",
                [(provider, key) for key in keys],
            )

    def close(self) -> None:
        """Close the connection. The next read or write opens a new one."""
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _prune_entries(self, connection: sqlite3.Connection) -> None:
        now = time.time()
        connection.execute("DELETE FROM entries WHERE expires <= ?", (now,))
        while connection.execute(_SELECT_USED_BYTES).fetchone()[0] > self._max_bytes:
            if not connection.execute(_EVICT_OLDEST).rowcount:
                break
        self._next_prune_time = now + _PRUNE_INTERVAL_SECONDS
        self._bytes_since_prune = 0

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = self._open_connection()
        return self._connection

    def _open_connection(self) -> sqlite3.Connection:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)  # SQLite gives its -wal and -shm files the same mode
        if not os.access(
            self._path, os.W_OK, effective_ids=True
        ):  # SQLite would silently open it read-only
            raise PermissionError(errno.EACCES, "the file is read-only")
        connection = sqlite3.connect(self._path, timeout=0, isolation_level=None)
        try:
            _initialise_schema(connection)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            error_name = getattr(error, "sqlite_errorname", "")
            if error_name.startswith("SQLITE_BUSY"):
                message = f"Another process has locked the state file {self._path}."
                raise StateLockedError(
                    message, 503, code="state_error", retry_after_seconds=1
                ) from None
            if isinstance(error, OSError | sqlite3.OperationalError):
                remedy = "Make it and its directory writable, free disk space, or change `stateDir`"
            else:
                remedy = "Restore it from a backup, or delete it and repeat any `login`"
            cause = error.strerror if isinstance(error, OSError) else error
            message = f"Cannot use the state file {self._path}: {cause}. {remedy}."
            logger.warning("%s", message)
            if self._recheck_time is None:
                self._recheck_time = time.monotonic() + _RECHECK_INTERVAL_SECONDS
            raise ProxyError(message, 500, code="state_error") from None


def _initialise_schema(connection: sqlite3.Connection) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 0:
        connection.executescript(_SQL_SCHEMA)
    elif version != FORMAT_VERSION:
        raise sqlite3.DataError(
            f"the file has format {version}, and this release reads {FORMAT_VERSION}"
        )
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute(f"PRAGMA journal_size_limit = {8 * MIB}")
