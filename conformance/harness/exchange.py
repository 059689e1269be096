"""One in-flight request between the suite's client and the scripted provider."""

import asyncio
from collections.abc import Callable, Sequence

from conformance.clients.transport import ResponseBuffer
from conformance.harness.environment import Environment
from conformance.model.conversation import Prompt
from conformance.model.http import Request, Response
from conformance.model.script import Canned, Pause, Reply, Until
from conformance.upstream.provider import Registration, Script, Scripted

Upstream = Scripted | Sequence[Scripted]
# Each upstream request resets the deadline, up to this many, to allow for retries.
_MAX_DEADLINE_EXTENSIONS = 8
_MIN_BYTES_PER_SECOND = 2 << 20


class Exchange:
    """The deadline of a request, and the waits that synchronize the script with the client."""

    def __init__(
        self,
        environment: Environment,
        registration: Registration,
        prompt: Prompt,
        request: Request,
        upstream: Upstream,
    ) -> None:
        replies = upstream if isinstance(upstream, Sequence) else [upstream]
        self.prompt = prompt
        self.script = registration.script = Script(replies, self._run_wait_step, self._on_request)
        self.timed_out_waits: list[str] = []
        self.timed_out = False
        self._progress = asyncio.Event()
        self.response_buffer = ResponseBuffer(self._progress.set)
        self._transport = environment.transport
        self._interceptor = registration.interceptor
        self._deadline: asyncio.Timeout | None = None
        wait_seconds = sum(map(_estimate_wait_seconds, replies))
        self._timeout_seconds = environment.target.timeout + wait_seconds
        registration.transcript.record_client_message(request)
        self._request = self._interceptor.intercept_client_request(request)

    async def send(self, response_buffer: ResponseBuffer) -> Response:
        """Send the request, and receive into `response_buffer` until the end or the deadline."""
        try:
            async with asyncio.timeout(self._timeout_seconds) as self._deadline:
                await self._transport.send(self._request, response_buffer)
        except TimeoutError:
            self.timed_out = True
            response_buffer.transport_error = f"timed out after {self._timeout_seconds:g} s"
        finally:
            self._deadline = None
        return response_buffer.build_response()

    async def wait_for_upstream_request(self) -> None:
        """Wait until the provider has received a request."""
        await self._wait_until(lambda: bool(self.script.requests))

    async def wait_for_client_text(self, text: str, start_offset: int = 0) -> None:
        """Wait until the response body contains `text` at or after `start_offset`."""

        def has_text() -> bool:
            body = self._interceptor.intercept_partial_body(self.response_buffer.body)
            return body.find(text.encode(), start_offset) >= 0

        await self._wait_until(has_text)

    async def _wait_until(self, predicate: Callable[[], bool]) -> None:
        while not predicate():
            self._progress.clear()
            await self._progress.wait()

    async def _run_wait_step(self, step: Until) -> None:
        if not self.prompt.stream:
            return
        start_offset = len(self.response_buffer.body) if step.only_new_data else 0
        try:
            await asyncio.wait_for(
                self.wait_for_client_text(step.text, start_offset), step.timeout_seconds
            )
        except TimeoutError:
            self.timed_out_waits.append(step.text)

    def _on_request(self) -> None:
        self._progress.set()
        deadline = self._deadline
        if (
            deadline
            and not deadline.expired()
            and len(self.script.requests) <= _MAX_DEADLINE_EXTENSIONS
        ):
            deadline.reschedule(asyncio.get_running_loop().time() + self._timeout_seconds)


def _estimate_wait_seconds(reply: Scripted) -> float:
    steps = reply.steps if isinstance(reply, Reply | Canned) else ()
    waits = (step for step in steps if isinstance(step, Pause | Until))
    byte_count = sum(len(step) for step in steps if isinstance(step, bytes))
    seconds = sum(
        step.seconds if isinstance(step, Pause) else step.timeout_seconds for step in waits
    )
    return seconds + byte_count // _MIN_BYTES_PER_SECOND
