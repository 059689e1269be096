"""Cursor: HTTP/2 connections through an outbound proxy, and their errors."""

import base64
from itertools import pairwise

from conformance.contracts.wires._cursor import await_with_timeout
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_refused
from conformance.harness.contract import contract, each
from conformance.harness.fault_injection import SetStatus
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, expect_status
from conformance.upstream.tunnels import CONNECT_ESTABLISHED, Tunnel, TunnelBehavior
from conformance.wires.base import Setup
from tests.reference_contracts.cursor._cursor_connection import (
    CLEARTEXT_SETUP,
    DEDICATED_HOST_OPTIONS,
    HOST,
    open_dedicated_host,
)

_TLS_SETUP = Setup("own-line-tls", CLEARTEXT_SETUP.settings, f"https://{HOST}")
_CLOSING_TUNNEL = Tunnel(TunnelBehavior.CLOSE, [])
_MAX_RESPONSE_BYTES = 64 << 10


@contract(
    "cursor.failed-dial",
    why="Nothing has been sent, so a retry is safe. The final error must name the cause.",
    setup=_TLS_SETUP,
    catches=SetStatus(500),
    after=["cursor.unseen-run-is-retried"],
    is_mostly_idle=True,
    **DEDICATED_HOST_OPTIONS,
)
@each(
    failure={
        "proxy-closes": (_CLOSING_TUNNEL, "connection failed"),
        "proxy-refuses": (Tunnel(TunnelBehavior.SILENCE, [b"HTTP/1.1 407 No\r\n\r\n"]), "407"),
        "no-proxy-there": (
            Tunnel(TunnelBehavior.SILENCE, [b"SSH-2.0-x\r\n\r\n"]),
            "connection failed",
        ),
        "reset": (Tunnel(TunnelBehavior.RESET), "reset"),
        "certificate": (Tunnel(TunnelBehavior.WRONG_CERTIFICATE), "SSL_CERT_FILE"),
        "no-http2": (Tunnel(TunnelBehavior.TLS_WITHOUT_HTTP2), "upstreamHttpVersion"),
    }
)
async def check_connect_failure_message(gateway: Gateway, failure: tuple[Tunnel, str]) -> None:
    """A failed connection is retried after 0.25 s and 1 s. Then status 502 names the cause."""
    tunnel, cause = failure

    async with open_dedicated_host(gateway, _CLOSING_TUNNEL, _CLOSING_TUNNEL, tunnel) as host:
        turn = await gateway.attempt(QUESTION)

    expect_status(turn, 502)
    expect_refused(turn, cause)
    delays_seconds = [
        next_attempt.received_at - previous_attempt.received_at
        for previous_attempt, next_attempt in pairwise(host.attempts)
    ]
    expect(
        len(delays_seconds) == 2 and delays_seconds[0] > 0.24 and delays_seconds[1] > 0.99,
        "two delays",
        delays_seconds,
    )


@contract(
    "cursor.proxy-login",
    why="Corporate proxies require credentials, which must not reach the provider.",
    catches=SetStatus(502),
    **DEDICATED_HOST_OPTIONS,
)
@each(
    setup={
        name: Setup(
            f"own-line-{name}", {"proxy": f"http://{login}@{{address}}"}, CLEARTEXT_SETUP.url
        )
        for name, login in {"password": "ann:p%40ss", "name-only": "ann"}.items()
    }
)
async def check_proxy_credentials(gateway: Gateway, setup: Setup) -> None:
    """The user and password in `proxy` are sent with CONNECT, and not inside the tunnel."""
    credentials = base64.b64encode(
        b"ann:p@ss" if setup.name.endswith("password") else b"ann:"
    ).decode()

    async with open_dedicated_host(gateway) as host:
        turn = await gateway.ask(QUESTION)

    expect_completed(turn)
    actual_credentials = [
        attempt.request.headers.get("proxy-authorization") for attempt in host.attempts
    ]
    expect_equal("the proxy credentials", actual_credentials, [f"Basic {credentials}"])
    expect_equal("the host", f"http://{turn.upstream_request.request.host}", gateway.route.url)
    expect(
        not turn.upstream_request.request.contains_text(credentials),
        "no proxy credentials upstream",
        turn.upstream_request.request.headers,
    )


@contract(
    "cursor.endless-proxy-answer",
    why="A proxy whose headers never end would block the turn and exhaust the gateway's memory.",
    setup=CLEARTEXT_SETUP,
    catches=SetStatus(502),
    is_mostly_idle=True,
    **DEDICATED_HOST_OPTIONS,
)
async def check_proxy_response_limit(gateway: Gateway) -> None:
    """A proxy's response may have 64 KiB of headers. Beyond that, the gateway reconnects."""
    head = CONNECT_ESTABLISHED[:-2] + b"via: "
    oversized_tunnel = Tunnel(TunnelBehavior.SILENCE, [head.ljust(_MAX_RESPONSE_BYTES + 1, b"x")])
    maximum_size_tunnel = Tunnel(
        TunnelBehavior.CLEARTEXT, [head.ljust(_MAX_RESPONSE_BYTES, b"x"), b"\r\n\r\n"]
    )

    async with open_dedicated_host(gateway, oversized_tunnel, maximum_size_tunnel) as host:
        expect_completed(await gateway.ask(QUESTION))

        expect_equal("connections:", len(host.attempts), 2)
        await await_with_timeout(
            host.attempts[0].connection.closed.wait(), "the first connection to close"
        )
