"""The proxy's limits, and the budget of one turn."""

from typing import Annotated

from msgspec import Meta, Struct

from reference.model.errors import build_limit_error

MIB = 1 << 20
Count = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0)]


class Limits(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """The `limits` table of the config file."""

    request_bytes: Count = 128 * MIB
    event_bytes: Count = 32 * MIB
    argument_bytes: Count = 2 * MIB
    turn_bytes: Count = 32 * MIB
    in_flight_bytes: Count = 64 * MIB
    small_in_flight_bytes: Count = 256 * MIB
    state_bytes: Count = 256 * MIB
    stored_response_bytes: Count = 256 * MIB
    queue_timeout_sec: Seconds = 30
    client_timeout_sec: Seconds = 120
    shutdown_timeout_sec: Seconds = 600


class Budget:
    """The count of response bytes that one turn buffers."""

    __slots__ = ("limits", "reserved_bytes")

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.reserved_bytes = 0

    def reserve_bytes(self, byte_count: int) -> None:
        """Add `byte_count` bytes. Raise `ProxyError` if the total exceeds `limits.turn_bytes`."""
        self.reserved_bytes += byte_count
        if self.reserved_bytes > self.limits.turn_bytes:
            raise build_limit_error("the buffers of one turn", self.limits.turn_bytes)

    def release_bytes(self, byte_count: int) -> None:
        """Subtract `byte_count` bytes."""
        self.reserved_bytes -= byte_count
