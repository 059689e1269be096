"""Detection of the dialects that a gateway without a target file serves."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from conformance.clients import DIALECTS
from conformance.harness.environment import Environment
from conformance.harness.gateway import open_gateway
from conformance.model.errors import ContractViolation, SetupError
from conformance.runner.diagnosis import diagnose_setup
from conformance.targets.rendered import RenderedTarget
from conformance.targets.routes import Route, RoutePlan
from conformance.wires import get_wire

_POLL_INTERVAL_SECONDS = 1
_NO_ENDPOINT_STATUSES = (404, 405, 501)


@dataclass(frozen=True)
class _Probe:
    """The result of one request. `status` is 0 if there was no response."""

    has_reached_provider: bool
    status: int
    diagnosis: str


def format_attach_instructions(rendered_target: RenderedTarget) -> str:
    """Return the provider settings that the user must give an attached gateway."""
    lines = []
    for route in _list_default_routes(rendered_target):
        lines += [
            f"Configure the gateway with this {route.wire} provider:",
            f"  base URL  {route.url}",
            f"  key       {route.key}",
            f"  model     {route.model} (clients send {rendered_target.render_model_name(route)})",
        ]
    timeout_seconds = rendered_target.target.start_timeout
    lines.append(f"Waiting up to {timeout_seconds:g} s for the gateway at {rendered_target.url}")
    return rendered_target.redact_secrets("\n".join(lines))


async def detect_unserved_pairs(
    environment: Environment, on_message: Callable[[str], None]
) -> dict[tuple[str, str], int]:
    """Return the HTTP status of each wire and dialect whose request does not reach the provider.

    An attached gateway is polled until `start_timeout`, and `on_message` receives each new
    diagnosis. Raise `SetupError` if no request reaches the provider.
    """
    deadline = time.monotonic() + environment.target.start_timeout
    last_diagnosis = ""
    while True:
        probes = await _probe_dialects(environment)
        if any(probe.has_reached_provider for probe in probes.values()):
            # The gateway can have become ready between two of the probes.
            probes = await _probe_dialects(environment)
            return {
                pair: probe.status
                for pair, probe in probes.items()
                if not probe.has_reached_provider
            }
        probe = min(
            probes.values(),
            key=lambda probe: (probe.status != 200, probe.status in _NO_ENDPOINT_STATUSES),
        )
        # Status 200 can come from a real provider, which bills each repeated request.
        if environment.process or probe.status == 200 or time.monotonic() > deadline:
            raise SetupError(environment.describe_exit() or probe.diagnosis)
        if probe.status and probe.diagnosis[:80] != last_diagnosis[:80]:
            last_diagnosis = probe.diagnosis
            on_message(f"Still waiting. {probe.diagnosis}")
        await asyncio.sleep(_POLL_INTERVAL_SECONDS)


def _list_default_routes(rendered_target: RenderedTarget) -> list[Route]:
    plans = (RoutePlan(get_wire(name)) for name in rendered_target.target.wires)
    return [rendered_target.routes[plan.name] for plan in plans]


async def _probe_dialects(environment: Environment) -> dict[tuple[str, str], _Probe]:
    return {
        (route.wire, dialect_name): await _probe_dialect(environment, route, dialect_name)
        for route in _list_default_routes(environment.rendered_target)
        for dialect_name in environment.target.dialects
    }


async def _probe_dialect(environment: Environment, route: Route, dialect_name: str) -> _Probe:
    rendered_target = environment.rendered_target
    dialect = DIALECTS[dialect_name]
    with open_gateway(environment, route, dialect) as gateway:
        with suppress(ContractViolation):
            await gateway.attempt("Say hello.")
        probe = _Probe(
            has_reached_provider=bool(gateway.registration.script.requests),
            status=gateway.last_turn.response.status if gateway.last_turn else 0,
            diagnosis=rendered_target.redact_secrets(diagnose_setup(gateway)),
        )
    # These requests must not affect the next diagnosis or the report.
    environment.provider.unmatched_requests.clear()
    return probe
