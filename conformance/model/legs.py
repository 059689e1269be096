"""The four legs of a case, and one HTTP message on a leg."""

from enum import StrEnum

import msgspec


class Leg(StrEnum):
    """One direction of traffic between the client, the gateway and the provider."""

    TO_GATEWAY = "client -> gateway"
    TO_PROVIDER = "gateway -> provider"
    FROM_PROVIDER = "provider -> gateway"
    TO_CLIENT = "gateway -> client"


class TranscriptEntry(msgspec.Struct, omit_defaults=True):
    """One message on one leg. `parts` are its events, and `marked` indexes the offending event."""

    leg: Leg
    title: str
    headers: dict[str, str]
    parts: list[str]
    marked: int | None = None
    # The indexes of the parts that the contract scripted as a fault, a raw frame or a wait.
    scripted: list[int] = []
