"""The data of a reproduction script, and the seeding that makes its ids repeatable."""

import asyncio
import random
import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

from conformance.clients.base import Dialect
from conformance.harness.gateway import Gateway
from conformance.model.script import Canned
from conformance.targets.routes import Route
from conformance.wires.base import Wire

PORT_PLACEHOLDER = "{provider_port}"
DEFAULT_PROVIDER_PORT = 8719
EXIT_ABSENT, EXIT_PRESENT, EXIT_INCONCLUSIVE = 0, 1, 2
CONCLUSIONS = ("FAULT ABSENT", "FAULT PRESENT", "INCONCLUSIVE")


@dataclass(frozen=True)
class Recording:
    """The provider's responses in one conversation, whose ids are generated from `seed`.

    `responses` is keyed by the number of the client request, and by whether the upstream request
    was streaming. `rejection` is the response to a request that violates the provider rule.
    """

    seed: int
    responses: dict[tuple[int, bool], list[Canned]] = field(default_factory=dict)
    rejection: Canned | None = None


@dataclass(frozen=True)
class FailedAssertion:
    """The identity of a fault: the assertion that failed after `request_count` client requests."""

    expected: str
    request_count: int
    provider_rule: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reproduction:
    """The inputs of a script. `check` is called with a `Gateway` and `arguments`."""

    case_id: str
    check: Callable[..., Awaitable[None]]
    arguments: Mapping[str, Any]
    failed_assertion: FailedAssertion
    # Why the exit status cannot indicate the fault, or None if it can.
    limitation: str | None = None
    dialect: Dialect
    wire: Wire
    route: Route
    model: str
    client_key: str
    headers: dict[str, str]
    request_fields: dict[str, Any]
    timeout_seconds: float
    recording: Recording
    control_recording: Recording
    # The responses to requests such as model discovery, by method and path.
    auxiliary_responses: dict[tuple[str, str], Canned]


async def send_control_request(gateway: Gateway) -> None:
    """Raise `ContractViolation` unless `gateway` forwards a plain request to the provider."""
    await gateway.ask("Which route serves this request?")


@contextmanager
def seed_tokens(seed: int) -> Iterator[None]:
    """Derive the current task's call ids and signatures from `seed`, to match a recording."""
    task, generator, generate_bytes = (
        asyncio.current_task(),
        random.Random(seed),
        secrets.token_bytes,
    )

    def generate_seeded_bytes(byte_count: int = 32) -> bytes:
        if asyncio.current_task() is task:
            return generator.randbytes(byte_count)
        return generate_bytes(byte_count)

    with patch.object(secrets, "token_bytes", generate_seeded_bytes):
        yield


def format_route(reproduction: Reproduction, provider_port: int) -> list[str]:
    """Describe the route that the gateway needs to reach the provider on `provider_port`."""
    route = reproduction.route
    lines = [
        f"Provider protocol  {route.wire}",
        f"Base URL           {route.url}",
        f"API key (dummy)    {route.key}",
        f"Upstream model     {route.model}",
        *([f"Settings           {route.settings}"] if route.settings else []),
    ]
    return [line.replace(PORT_PLACEHOLDER, str(provider_port)) for line in lines]
