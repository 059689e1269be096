"""The two transports to the service: one HTTP/2 stream, or an HTTP/1.1 response with appends."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from uuid import uuid4

from reference.adapters.cursor import agent_pb2 as pb
from reference.framing import connect
from reference.model.commands import (
    Failure,
    Fetch,
    Flow,
    HttpRequest,
    HttpResponse,
    Output,
    Perform,
    Send,
)
from reference.model.errors import Fault, TransportError

SERVICE_PATH = "/agent.v1.AgentService"
_APPEND_TIMEOUT_SECONDS = 30


class Http2Uplink:
    """A bidirectional HTTP/2 stream."""

    def __init__(self, base_url: str, headers: Mapping[str, str], run: bytes) -> None:
        fields = {**connect.STREAM_HEADERS, "x-request-id": str(uuid4()), **headers}
        url = f"{base_url}{SERVICE_PATH}/Run"
        self.request = HttpRequest(url, fields, connect.encode_frame(run), use_http2=True)

    def start(self) -> Iterable[Output]:
        return ()

    def send_messages(self, messages: list[bytes]) -> Iterable[Output]:
        return (Send(b"".join(map(connect.encode_frame, messages))),)

    def is_safe_to_retry(self, failure: Failure) -> bool:
        """Return whether `failure` occurred before the run request was sent."""
        error = failure.error
        is_unreachable = isinstance(error, TransportError) and error.fault is Fault.CONNECT
        return is_unreachable and not failure.was_accepted


class Http1Uplink:
    """A streaming HTTP/1.1 response, with one append request for each client message."""

    def __init__(self, base_url: str, headers: Mapping[str, str], run: bytes) -> None:
        self._request_id = pb.Note(text=str(uuid4()))
        self._headers = {
            "x-request-id": self._request_id.text,
            "x-cursor-streaming": "true",
            **headers,
        }
        self._append_url = f"{base_url}/aiserver.v1.BidiService/BidiAppend"
        self._sequence_numbers = count()
        self._run = run
        self.request = HttpRequest(
            f"{base_url}{SERVICE_PATH}/RunSSE",
            connect.STREAM_HEADERS | self._headers,
            connect.encode_frame(self._request_id.SerializeToString()),
        )

    def start(self) -> Iterable[Output]:
        return self.send_messages([self._run])

    def send_messages(self, messages: list[bytes]) -> Iterator[Output]:
        for message in messages:
            append = pb.Append(
                hex=message.hex(), request_id=self._request_id, number=next(self._sequence_numbers)
            )
            yield Perform(self._send_append(append), queue_name="append")

    def is_safe_to_retry(self, failure: Failure) -> bool:
        """Return whether `failure` preceded the response, and therefore the run request."""
        return isinstance(failure.error, TransportError) and not failure.was_accepted

    def _send_append(self, append: pb.Append) -> Flow[Iterable[Output]]:
        headers = connect.UNARY_HEADERS | self._headers
        request = HttpRequest(self._append_url, headers, append.SerializeToString())
        response: HttpResponse = yield Fetch(request, _APPEND_TIMEOUT_SECONDS)
        # A later append can be rejected because the run has ended, which the response reports.
        if response.status != 200 and append.number == 0:
            raise connect.classify_error(response.status, response.headers, response.body)
        return ()


Uplink = Http2Uplink | Http1Uplink
