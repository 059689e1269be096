"""The client's tools as MCP tools, and the service's calls to them as events."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from reference.adapters.cursor import agent_pb2 as pb
from reference.adapters.cursor.values import decode_fields, encode_value
from reference.model.events import CallDelta, CallEnd, CallStart, Event
from reference.model.json_codec import encode, encode_text
from reference.model.request import Json

PROVIDER = "wireproof"
# Distinguishes a client's `shell` or `grep` from the service's built-in tool of that name.
_CLIENT_TOOL_PREFIX = "client_"
_MAX_CACHED_SCHEMA_BYTES = 64 * 1024


def get_wire_name(name: str) -> str:
    """Return the upstream name of the client tool `name`."""
    return _CLIENT_TOOL_PREFIX + name


def declare_tool(name: str, description: str, schema: Json, provider: str = PROVIDER) -> pb.Tool:
    """Return the MCP declaration of the tool `name`."""
    schema_json = encode(schema)
    encoded_schema = (
        _convert_schema(schema_json)
        if len(schema_json) <= _MAX_CACHED_SCHEMA_BYTES
        else encode_value(schema)
    )
    return pb.Tool(
        name=name, tool_name=name, description=description, schema=encoded_schema, provider=provider
    )


@lru_cache(maxsize=512)
def _convert_schema(schema_json: bytes) -> bytes:
    """Convert `schema_json`. Cached: agents resend the same schemas, and conversion is slow."""
    return encode_value(msgspec.json.decode(schema_json))


class CallTracker:
    """Deduplicates calls, each of which may arrive as several updates and as an exec request."""

    def __init__(self) -> None:
        self.unfinished_ids: set[str] = set()
        self.finished_ids: set[str] = set()

    def start_call(self, call_id: str, call: pb.McpCall) -> Iterator[Event]:
        """Yield the start event of `call`, unless `call_id` has already started."""
        name = (
            (call.tool_name or call.name)
            .removeprefix(f"mcp_{PROVIDER}_")
            .removeprefix(_CLIENT_TOOL_PREFIX)
        )
        if name and call_id not in self.unfinished_ids and call_id not in self.finished_ids:
            self.unfinished_ids.add(call_id)
            yield CallStart(call_id, name, call_id)

    def complete_call(self, call_id: str, call: pb.McpCall) -> Iterator[Event]:
        """Yield the remaining events of `call`, unless `call_id` has already finished."""
        if call_id not in self.finished_ids:
            yield from self.start_call(call_id, call)
            yield CallDelta(call_id, encode_text(decode_fields(call.arguments)))
            yield CallEnd(call_id)
            self.unfinished_ids.discard(call_id)
            self.finished_ids.add(call_id)
