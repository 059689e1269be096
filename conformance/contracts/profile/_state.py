"""Direct access to the reference's state file (format 1), as another worker would access it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from conformance.harness.gateway import Gateway, MissingFeature
from conformance.model.json_data import Json, as_object, encode_json, parse_json


@contextmanager
def _open_state_file(gateway: Gateway) -> Iterator[sqlite3.Connection]:
    """Open the state file of `gateway`, or raise `MissingFeature` if it has none."""
    path = gateway.home / ".local/state/wireproof/state.sqlite3"
    if not path.exists():
        raise MissingFeature(f"the gateway keeps no {path.name}")
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield connection


def load_state_value(gateway: Gateway, key: str) -> tuple[Json, float]:
    """Return the value under `key` for the route of `gateway`, and its expiry time."""
    query = "SELECT value, expires FROM entries WHERE provider = ? AND key = ?"
    with _open_state_file(gateway) as connection:
        value, expiry_time = connection.execute(query, (gateway.route.name, key)).fetchone() or (
            "",
            0,
        )
    return as_object(parse_json(value)), expiry_time


def save_state_value(gateway: Gateway, key: str, value: Json) -> None:
    """Store `value` under `key` for the route of `gateway`, for one hour."""
    row = gateway.route.name, key, encode_json(value), time.time() + 3600
    with _open_state_file(gateway) as connection:
        connection.execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", row)
