"""Faults that the project's tests inject into one leg, to prove that a contract can fail.

Each contract names one with `catches=`. They are never used in a run against a gateway. In
replacement text, "{provider_key}" and "{client_key}" are placeholders for the case's keys.
"""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from conformance.model.conversation import Item, Prompt
from conformance.model.http import Request, Response
from conformance.model.json_data import encode_json, parse_json, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, RawStop, Reply, Step, Stop, StreamError
from conformance.model.script import Response as ScriptedResponse
from conformance.upstream.interceptor import Interceptor, Resend

_JSON_LINE_PATTERN = re.compile(rb"^(data: ?|)(\{.*\})(?=\r?$)", re.MULTILINE)


@dataclass(frozen=True)
class InjectedFault(Interceptor):
    """An interceptor that simulates a gateway defect."""

    keys: dict[str, str] = field(default_factory=dict, kw_only=True, repr=False)

    def bind_keys(self, provider_key: str, client_key: str) -> Self:
        """Return a copy whose placeholders resolve to `provider_key` and `client_key`."""
        return replace(self, keys={"{provider_key}": provider_key, "{client_key}": client_key})

    def substitute_keys(self, text: str) -> str:
        """Return `text` with its key placeholders substituted."""
        for placeholder, key in self.keys.items():
            text = text.replace(placeholder, key)
        return text


@dataclass(frozen=True)
class LegFault(InjectedFault):
    """A fault that edits every message on `leg`."""

    leg: Leg

    def edit_body(self, body: bytes) -> bytes:
        """Return the replacement for `body`."""
        return body

    def edit_headers(self, headers: dict[str, str]) -> dict[str, str]:
        """Return the replacement for `headers`."""
        return headers

    def _edit_message[HttpMessage: (Request, Response)](
        self, leg: Leg, message: HttpMessage
    ) -> HttpMessage:
        if leg is not self.leg:
            return message
        return replace(
            message, headers=self.edit_headers(message.headers), body=self.edit_body(message.body)
        )

    def intercept_client_request(self, request: Request) -> Request:
        return self._edit_message(Leg.TO_GATEWAY, request)

    def intercept_provider_request(self, request: Request) -> Request:
        return self._edit_message(Leg.TO_PROVIDER, request)

    def intercept_auxiliary_request(self, request: Request) -> Request:
        return self._edit_message(Leg.TO_PROVIDER, request)

    def intercept_provider_response(self, response: Canned) -> Canned:
        if self.leg is not Leg.FROM_PROVIDER:
            return response
        steps = [
            self.edit_body(step) if isinstance(step, bytes) else step for step in response.steps
        ]
        return replace(response, headers=self.edit_headers(dict(response.headers)), steps=steps)

    def intercept_client_response(self, response: Response) -> Response:
        return self._edit_message(Leg.TO_CLIENT, response)


@dataclass(frozen=True)
class Rewrite(LegFault):
    """Replaces up to `max_count` matches of `pattern` in the body, or all if it is 0."""

    pattern: str
    replacement: str
    max_count: int = 0

    def edit_body(self, body: bytes) -> bytes:
        replacement = self.substitute_keys(self.replacement).encode()
        return re.sub(self.pattern.encode(), replacement, body, count=self.max_count)


@dataclass(frozen=True)
class EditJson(LegFault):
    """Changes each JSON document or event in place."""

    def edit_document(self, document: Any) -> None:
        """Modify `document` in place."""
        raise NotImplementedError

    def edit_body(self, body: bytes) -> bytes:
        def edit_line(line: re.Match[bytes]) -> bytes:
            if (document := parse_json(line[2])) is None:
                return line[0]
            self.edit_document(document)
            return line[1] + encode_json(document)

        return _JSON_LINE_PATTERN.sub(edit_line, body)


@dataclass(frozen=True)
class DropKey(EditJson):
    """Removes a JSON key, at any depth."""

    key: str

    def edit_document(self, document: Any) -> None:
        for node in walk_objects(document):
            node.pop(self.key, None)


@dataclass(frozen=True)
class SetKey(EditJson):
    """Sets a JSON key at every occurrence, or at the top level if it is absent."""

    key: str
    value: Any

    def edit_document(self, document: Any) -> None:
        for node in [node for node in walk_objects(document) if self.key in node] or [document]:
            node[self.key] = self.value


@dataclass(frozen=True)
class SetHeader(LegFault):
    """Sets a header, or removes it if `value` is None."""

    name: str
    value: str | None

    def edit_headers(self, headers: dict[str, str]) -> dict[str, str]:
        other_headers = {name: value for name, value in headers.items() if name != self.name}
        return (
            other_headers
            if self.value is None
            else {**other_headers, self.name: self.substitute_keys(self.value)}
        )


@dataclass(frozen=True)
class RewriteUrl(InjectedFault):
    """Replaces matches of `pattern` in the path and query of upstream requests."""

    pattern: str
    replacement: str

    def intercept_provider_request(self, request: Request) -> Request:
        target = re.sub(self.pattern, self.substitute_keys(self.replacement), request.target)
        return replace(request, target=target)

    intercept_auxiliary_request = intercept_provider_request


@dataclass(frozen=True)
class SetStatus(InjectedFault):
    """Replaces the status code that the client receives."""

    status: int

    def intercept_client_response(self, response: Response) -> Response:
        return replace(response, status=self.status)


@dataclass(frozen=True)
class TransformPrompt(InjectedFault):
    """Simulates a gateway that misinterprets the client's request."""

    transform: Callable[[Prompt], Prompt]

    def intercept_prompt(self, prompt: Prompt) -> Prompt:
        return self.transform(prompt)


@dataclass(frozen=True)
class TransformReply(InjectedFault):
    """Simulates a gateway that misinterprets the provider's response."""

    transform: Callable[[ScriptedResponse], ScriptedResponse]

    def intercept_reply(self, reply: ScriptedResponse) -> ScriptedResponse:
        return self.transform(reply)


@dataclass(frozen=True)
class AppendLog(InjectedFault):
    """Writes a line to the gateway's log."""

    line: str

    def intercept_log(self, text: str) -> str:
        return f"{text}\n{self.substitute_keys(self.line)}"


@dataclass(frozen=True)
class DuplicateRequests(InjectedFault):
    """Sends each request `extra_requests` more times, and once more after a client disconnect."""

    extra_requests: int = 1
    # The event loop holds only weak references to tasks.
    _tasks: set[asyncio.Task[Response]] = field(default_factory=set, init=False, repr=False)

    async def prepare_turn(self, resend: Resend) -> None:
        for _ in range(self.extra_requests):
            await resend()

    async def disconnect_client(self, request_task: asyncio.Task[Response], resend: Resend) -> None:
        await super().disconnect_client(request_task, resend)
        self._tasks.add(asyncio.create_task(resend()))


class BufferOutput(InjectedFault):
    """Simulates a gateway that buffers the response until it ends."""

    def intercept_partial_body(self, body: bytearray) -> bytearray:
        return bytearray()


class IgnoreDisconnect(InjectedFault):
    """Simulates a gateway that keeps the upstream request open after a client disconnect."""

    async def disconnect_client(self, request_task: asyncio.Task[Response], resend: Resend) -> None:
        return


def override_prompt(**fields: Any) -> InjectedFault:
    """Return a fault that overrides `fields` of the prompt."""
    return TransformPrompt(lambda prompt: replace(prompt, **fields))


def transform_items(transform: Callable[[list[Item]], list[Item]]) -> InjectedFault:
    """Return a fault that applies `transform` to the prompt's items."""
    return TransformPrompt(lambda prompt: replace(prompt, items=transform(list(prompt.items))))


def replace_reply(reply: ScriptedResponse) -> InjectedFault:
    """Return a fault that replaces every provider response with `reply`."""
    return TransformReply(lambda _: reply)


def transform_steps(transform: Callable[[list[Step]], list[Step]]) -> InjectedFault:
    """Return a fault that applies `transform` to the steps of every `Reply`."""
    return TransformReply(
        lambda reply: (
            reply.replace_steps(*transform(list(reply.steps)))
            if isinstance(reply, Reply)
            else reply
        )
    )


def drop_steps(*step_types: type) -> InjectedFault:
    """Return a fault that removes the steps of `step_types` from every `Reply`."""
    return transform_steps(
        lambda steps: [step for step in steps if not isinstance(step, step_types)]
    )


def _build_event_pattern(event_type: str) -> str:
    return rf'(?m)(?:^event:.*\n)?^data:.*"type": ?"{re.escape(event_type)}".*\n\n'


def drop_event(event_type: str) -> InjectedFault:
    """Return a fault that removes the events of `event_type` from the client's stream."""
    return Rewrite(Leg.TO_CLIENT, _build_event_pattern(event_type), "")


def duplicate_event(event_type: str) -> InjectedFault:
    """Return a fault that duplicates the events of `event_type` in the client's stream."""
    return Rewrite(Leg.TO_CLIENT, _build_event_pattern(event_type), r"\g<0>\g<0>")


ALWAYS_COMPLETED = drop_steps(Ending, StreamError, Stop, RawStop)
