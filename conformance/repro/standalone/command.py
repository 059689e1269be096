"""The command line of a script, and its decision on the fault."""

import argparse
import asyncio
import json
import os
import traceback
from functools import partial
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from conformance.harness.gateway import PermittedRejection, open_gateway
from conformance.model.errors import ContractViolation
from conformance.repro.standalone.model import (
    CONCLUSIONS,
    DEFAULT_PROVIDER_PORT,
    EXIT_ABSENT,
    EXIT_INCONCLUSIVE,
    EXIT_PRESENT,
    PORT_PLACEHOLDER,
    FailedAssertion,
    Reproduction,
    format_route,
    seed_tokens,
    send_control_request,
)
from conformance.repro.standalone.network import StreamTransport, TrafficLog, serve_connection
from conformance.repro.standalone.replay import ReplayProvider
from conformance.repro.standalone.substitutes import NotPortableError, Unavailable
from conformance.targets.rendered import Endpoint
from conformance.wires.base import Wire

_POLL_INTERVAL_SECONDS = 0.2
_WIRES: dict[str, Wire] = {}


def get_wire(name: str) -> Wire:
    """Return the script's wire. Raise `NotPortableError` if `name` is another wire."""
    if name not in _WIRES:
        raise NotPortableError(f"The check needs a second provider protocol, {name}.")
    return _WIRES[name]


class _PartialObject(SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        return Unavailable(f"`{name}` of a gateway that wireproof launches")


def _parse_options(reproduction: Reproduction) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Exits with 1 if the fault is present, 0 if it is absent, and otherwise 2.",
        epilog="GATEWAY_API_KEY sets the client's key. GATEWAY_HEADERS adds a JSON object of "
        "request headers.",
    )
    parser.add_argument("--url", help="the gateway's base URL; omit it to print only the route")
    parser.add_argument("--model", default=reproduction.model, help="the route's model name")
    parser.add_argument("--provider-host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--provider-port", type=int, default=DEFAULT_PROVIDER_PORT)
    parser.add_argument(
        "--wait", type=float, default=60, help="the timeout for the gateway's start, in seconds"
    )
    options = parser.parse_args()
    if options.url and urlsplit(options.url).scheme not in ("http", "https"):
        parser.error("--url must have the form http://127.0.0.1:4000/v1")
    try:
        options.headers = dict(json.loads(os.environ.get("GATEWAY_HEADERS", "{}")))
    except ValueError, TypeError:
        parser.error("GATEWAY_HEADERS must be a JSON object")
    options.key = os.environ.get("GATEWAY_API_KEY", reproduction.client_key)
    return options


def _build_environment(
    reproduction: Reproduction, options: argparse.Namespace, **components: Any
) -> Any:
    """Return an object with `components` and the other attributes that `Gateway` reads."""
    url, port = options.url.rstrip("/"), str(options.provider_port)
    headers = {
        name: value.replace(PORT_PLACEHOLDER, port) for name, value in reproduction.headers.items()
    }
    fields_json = json.dumps(reproduction.request_fields).replace(PORT_PLACEHOLDER, port)
    endpoint = Endpoint(
        url=url,
        gemini_url=url,
        client_key=options.key,
        headers=headers | options.headers,
        request_fields=json.loads(fields_json),
    )
    rendered_target = _PartialObject(
        endpoints={reproduction.route.name: endpoint},
        render_model_name=lambda route: options.model,
    )
    return _PartialObject(
        **components,
        rendered_target=rendered_target,
        target=_PartialObject(timeout=reproduction.timeout_seconds),
        server=_PartialObject(port=options.provider_port),
    )


async def _wait_for_gateway(transport: StreamTransport, timeout_seconds: float) -> bool:
    deadline = asyncio.get_running_loop().time() + timeout_seconds
    while True:
        try:
            _, writer = await transport.open_connection()
        except OSError:
            if asyncio.get_running_loop().time() >= deadline:
                return False
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        else:
            writer.close()
            return True


async def _run_control(reproduction: Reproduction, environment: Any) -> str | None:
    """Return why a plain request does not reach the provider in `environment`, or None."""
    route, counter = reproduction.route, environment.provider.counter
    with (
        seed_tokens(reproduction.control_recording.seed),
        open_gateway(environment, route, reproduction.dialect, counter) as gateway,
    ):
        try:
            await send_control_request(gateway)
        except ContractViolation as violation:
            if not gateway.registration.script.requests:
                return violation.actual
    return None


async def _run_check(reproduction: Reproduction, environment: Any) -> tuple[int, str]:
    provider = environment.provider
    provider.error = None
    provider.select_recording(reproduction.recording)
    outcome = EXIT_ABSENT, "Every assertion holds."
    with (
        seed_tokens(reproduction.recording.seed),
        open_gateway(
            environment, reproduction.route, reproduction.dialect, provider.counter
        ) as gateway,
    ):
        try:
            await reproduction.check(gateway, **reproduction.arguments)
        except PermittedRejection as rejection:
            outcome = EXIT_ABSENT, f"The gateway rejected the request explicitly: {rejection}"
        except AssertionError as error:
            outcome = _compare_assertion(reproduction, error, provider.counter.request_count)
    if provider.error:
        raise provider.error
    return outcome


def _compare_assertion(
    reproduction: Reproduction, error: AssertionError, request_count: int
) -> tuple[int, str]:
    if not isinstance(error, ContractViolation):
        return EXIT_INCONCLUSIVE, "A plain `assert` failed. Only `expect` identifies a fault."
    description = f"Expected: {error.expected}. Actual: {error.actual}"
    if FailedAssertion(error.expected, request_count, error.cause) == reproduction.failed_assertion:
        return EXIT_PRESENT, description
    return EXIT_INCONCLUSIVE, f"A different assertion failed. {description}"


async def _reproduce_fault(
    reproduction: Reproduction, options: argparse.Namespace, traffic_log: TrafficLog
) -> tuple[int, str]:
    provider = ReplayProvider(reproduction, options.provider_port, traffic_log)
    transport = StreamTransport(options.url, traffic_log)
    environment = _build_environment(reproduction, options, provider=provider, transport=transport)
    traffic_log.is_enabled = False
    server = await asyncio.start_server(
        partial(serve_connection, provider.handle_request),
        options.provider_host,
        options.provider_port,
    )
    try:
        if not await _wait_for_gateway(transport, options.wait):
            return EXIT_INCONCLUSIVE, f"Cannot connect to {options.url}."
        if problem := await _run_control(reproduction, environment):
            advice = "Check the route, --url, --model and GATEWAY_API_KEY."
            return (
                EXIT_INCONCLUSIVE,
                f"A plain request did not reach the provider: {problem}. {advice}",
            )
        traffic_log.is_enabled = True
        return await _run_check(reproduction, environment)
    finally:
        server.close()


def main(reproduction: Reproduction) -> int:
    """Run `reproduction` as the command line specifies, and return the exit status."""
    options = _parse_options(reproduction)
    _WIRES[reproduction.wire.name] = reproduction.wire
    secret_values = (os.environ.get("GATEWAY_API_KEY", ""), *options.headers.values())
    traffic_log = TrafficLog([str(value) for value in secret_values if value])
    traffic_log.print_text(f"{reproduction.case_id}\nConfigure this route in the gateway:")
    for line in format_route(reproduction, options.provider_port):
        traffic_log.print_text(f"    {line}")
    if not options.url:
        traffic_log.print_text("Then run this script with --url URL --model NAME.")
        return EXIT_INCONCLUSIVE
    try:
        exit_status, detail = asyncio.run(_reproduce_fault(reproduction, options, traffic_log))
    except (NotPortableError, OSError) as error:
        exit_status, detail = EXIT_INCONCLUSIVE, str(error)
    except Exception as error:
        traffic_log.print_text(traceback.format_exc())
        exit_status, detail = EXIT_INCONCLUSIVE, f"The script raised {error!r}."
    if reproduction.limitation:
        exit_status = EXIT_INCONCLUSIVE
        detail = f"This case has no portable check. {reproduction.limitation}"
    traffic_log.print_text(f"\n{CONCLUSIONS[exit_status]}: {' '.join(detail.splitlines())}")
    return exit_status
