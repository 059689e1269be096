"""The interface through which faults are injected into the four legs of a case."""

import asyncio
from collections.abc import Callable, Coroutine

from conformance.model.conversation import Prompt
from conformance.model.http import Request, Response
from conformance.model.script import Canned
from conformance.model.script import Response as ScriptedResponse

Resend = Callable[[], Coroutine[None, None, Response]]


class Interceptor:
    """Hooks whose effects are attributed to the gateway. The defaults change nothing."""

    async def prepare_turn(self, resend: Resend) -> None:
        """Run before a turn's request is sent. `resend` sends a copy of that request."""

    async def disconnect_client(self, request_task: asyncio.Task[Response], resend: Resend) -> None:
        """Abort a turn by cancelling `request_task`. `resend` sends a copy of its request."""
        request_task.cancel()
        await asyncio.wait([request_task])

    def intercept_partial_body(self, body: bytearray) -> bytearray:
        """Return the part of an unfinished response `body` that the client can read."""
        return body

    def intercept_prompt(self, prompt: Prompt) -> Prompt:
        """Return the prompt to serialize in place of `prompt`."""
        return prompt

    def intercept_client_request(self, request: Request) -> Request:
        """Return the request to send to the gateway in place of `request`."""
        return request

    def intercept_provider_request(self, request: Request) -> Request:
        """Return the inference request that the provider parses in place of `request`."""
        return request

    def intercept_auxiliary_request(self, request: Request) -> Request:
        """Return the auxiliary request that the provider handles in place of `request`."""
        return request

    def intercept_reply(self, reply: ScriptedResponse) -> ScriptedResponse:
        """Return the scripted response to render in place of `reply`."""
        return reply

    def intercept_provider_response(self, response: Canned) -> Canned:
        """Return the rendered response to send to the gateway in place of `response`."""
        return response

    def intercept_client_response(self, response: Response) -> Response:
        """Return the response that the client parses in place of `response`."""
        return response

    def intercept_log(self, text: str) -> str:
        """Return the gateway log that contracts read in place of `text`."""
        return text
