"""Scripted responses to CONNECT requests, for the server's role as outbound proxy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from conformance.model.http import Request
from conformance.upstream.connection import Connection

CONNECT_ESTABLISHED = b"HTTP/1.1 200 Connection established\r\n\r\n"


class TunnelBehavior(Enum):
    """The behavior of a tunnel after the CONNECT response."""

    CLEARTEXT = auto()
    TLS = auto()
    TLS_WITHOUT_HTTP2 = auto()
    WRONG_CERTIFICATE = auto()
    RESET = auto()  # after the gateway's first bytes
    CLOSE = auto()
    SILENCE = auto()


@dataclass(frozen=True)
class Tunnel:
    """One scripted tunnel. `response_chunks` are sent with a delay between them."""

    behavior: TunnelBehavior = TunnelBehavior.TLS
    response_chunks: Sequence[bytes] = (CONNECT_ESTABLISHED,)


@dataclass(frozen=True)
class ConnectAttempt:
    """A CONNECT request and its connection."""

    request: Request
    connection: Connection
    received_at: float


@dataclass
class TunnelScript:
    """The tunnels to one host. They are used in order, and the last one repeats."""

    tunnels: Sequence[Tunnel]
    attempts: list[ConnectAttempt] = field(default_factory=list)

    def select_tunnel(self, attempt: ConnectAttempt) -> Tunnel:
        """Record `attempt`, and return the next tunnel."""
        tunnel = self.tunnels[min(len(self.attempts), len(self.tunnels) - 1)]
        self.attempts.append(attempt)
        return tunnel


@dataclass(frozen=True)
class ResetHandler:
    """A protocol handler that resets the connection on receiving data."""

    connection: Connection

    def handle_data(self, data: bytes) -> None:
        self.connection.reset()

    def handle_disconnect(self) -> None:
        pass
