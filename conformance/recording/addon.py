"""The mitmproxy addon, which streams every body through and reports each chunk.

mitmdump may run this file in an environment with only mitmproxy installed, so it imports nothing
from this package. Reports are JSON lines on a private socket, so raw traffic is never written to
disk.
"""

import base64
import json
import os
import socket
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any


class Reporter:
    """Sends mitmproxy's events to the Unix socket at `address`. Public methods are its hooks."""

    def __init__(self, address: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(address)

    def _send_report(self, event: str, flow: Any = None, **fields: Any) -> None:
        report = {
            "event": event,
            "flow": flow.id if flow else "",
            "timestamp": time.time(),
            **fields,
        }
        self._socket.sendall(json.dumps(report).encode() + b"\n")

    def _create_stream_hook(
        self, flow: Any, direction: str
    ) -> Callable[[bytes], bytes | list[bytes]]:
        def forward_chunk(data: bytes) -> bytes | list[bytes]:
            if data:
                self._send_report("chunk", flow, direction=direction, data=_encode_base64(data))
            # On HTTP/1.1, an empty chunk would end the body.
            return data or []

        return forward_chunk

    def running(self) -> None:
        servers = import_module("mitmproxy.ctx").master.addons.get("proxyserver").servers
        ports = {server.mode.full_spec: server.listen_addrs[0][1] for server in servers}
        self._send_report("ready", ports=ports)

    def requestheaders(self, flow: Any) -> None:
        request = flow.request
        if "accept-encoding" in request.headers:
            # Allow only the codings that wireproof can decompress before scrubbing.
            codings = [coding.strip() for coding in request.headers["accept-encoding"].split(",")]
            supported_codings = [
                coding
                for coding in codings
                if coding.startswith(("gzip", "deflate", "zstd", "identity"))
            ]
            request.headers["accept-encoding"] = ", ".join(supported_codings) or "identity"
        self._send_report(
            "request",
            flow,
            method=request.method,
            url=request.url,
            version=request.http_version,
            headers=_encode_headers(request),
        )
        request.stream = self._create_stream_hook(flow, "request")

    def responseheaders(self, flow: Any) -> None:
        response = flow.response
        self._send_report(
            "response", flow, status=response.status_code, headers=_encode_headers(response)
        )
        response.stream = self._create_stream_hook(flow, "response")

    def response(self, flow: Any) -> None:
        self._send_report("end", flow, ending="complete")

    def error(self, flow: Any) -> None:
        # mitmproxy does not report which side reset an HTTP/2 stream. Clients send CANCEL.
        is_client_disconnect = not flow.client_conn.connected or "CANCEL" in flow.error.msg
        self._send_report(
            "end", flow, ending="abandoned" if is_client_disconnect else "cut", text=flow.error.msg
        )

    def tls_failed_client(self, data: Any) -> None:
        server = data.conn.sni or "a server"
        self._send_report(
            "notice", text=f"A client of {server} does not trust mitmproxy's certificate."
        )

    def server_connect_error(self, data: Any) -> None:
        host, port = data.server.address[:2]
        self._send_report("notice", text=f"Cannot connect to {host}:{port}: {data.server.error}")


def _encode_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _encode_headers(message: Any) -> list[list[str]]:
    return [[_encode_base64(name), _encode_base64(value)] for name, value in message.headers.fields]


addons = [Reporter(os.environ["WIREPROOF_RECORDER"])]
