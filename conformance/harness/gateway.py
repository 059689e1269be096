"""The per-case handle to the gateway under test."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from conformance.clients.base import Dialect
from conformance.clients.transport import ResponseBuffer
from conformance.harness.assertions import downgrade_if
from conformance.harness.environment import Environment
from conformance.harness.exchange import Exchange, Upstream
from conformance.harness.keywords import check_prompt_keywords
from conformance.harness.rejection import (
    is_effort_rejection,
    is_misclassified_rejection,
    is_rejection,
)
from conformance.harness.turn import Turn, parse_turn
from conformance.model.conversation import Call, Item, Message, Prompt, RawItem, user
from conformance.model.errors import ContractViolation
from conformance.model.http import Request, Response
from conformance.model.json_data import encode_json
from conformance.model.script import Canned, Reply, Text
from conformance.targets.rendered import Endpoint
from conformance.targets.routes import Route, RoutePlan
from conformance.upstream.interceptor import Interceptor
from conformance.upstream.provider import AuxiliaryScript, Registration, Script
from conformance.wires import get_wire

DEFAULT_REPLY = Reply(Text("It", " is", " a", " f", "ine", " day."))


class PermittedRejection(Exception):  # noqa: N818 - not an error
    """The gateway explicitly rejected a request that the contract allows it to reject."""


class MissingFeature(Exception):  # noqa: N818 - not an error
    """The gateway lacks an optional feature that the case needs, so the case is skipped."""


class NoResponse(ContractViolation):
    """The gateway did not end the turn or was unreachable. It may have crashed."""


class UpstreamNotReached(ContractViolation):
    """The gateway responded without sending an upstream request."""

    def __init__(self, turn: Turn) -> None:
        super().__init__("the request to reach the provider", turn.outcome)
        self.turn = turn


class Gateway:
    """The client of one case, together with the case's registration at the scripted provider."""

    def __init__(
        self, environment: Environment, route: Route, dialect: Dialect, interceptor: Interceptor
    ) -> None:
        self.restart_callback: Callable[[], Awaitable[None]] = environment.restart
        self.environment = environment
        self.route = route
        self.dialect = dialect
        self.wire = get_wire(route.wire)
        self.registration = Registration(self.wire, route.rules, interceptor)
        self.turns: list[Turn] = []
        self._interceptor = interceptor

    @property
    def last_turn(self) -> Turn | None:
        return self.turns[-1] if self.turns else None

    @property
    def endpoint(self) -> Endpoint:
        return self.environment.rendered_target.endpoints[self.route.name]

    @property
    def client_key(self) -> str:
        return self.endpoint.client_key

    @property
    def base_path(self) -> str:
        """The path of the dialect's base URL."""
        return urlsplit(self.endpoint.get_base_url(self.dialect.name)).path

    @property
    def home(self) -> Path:
        """The launched gateway's temporary home directory."""
        return self.environment.rendered_target.home

    def read_log(self) -> str:
        """Return the launched gateway's output so far."""
        return self._interceptor.intercept_log(self.environment.read_log())

    async def restart(self) -> None:
        """Restart the gateway. The contract must set `restarts_gateway`."""
        await self.restart_callback()

    def switch_wire(self, wire: str) -> None:
        """Send later turns to the default route of `wire`, as when a user changes the model."""
        route = self.environment.rendered_target.routes[RoutePlan(get_wire(wire)).name]
        if self.environment.rendered_target.endpoints[route.name] == self.endpoint:
            self.render_model_name(route)
        self.wire = self.registration.wire = get_wire(wire)
        self.route = route

    def render_model_name(self, route: Route) -> str:
        """Return the model name that selects `route`.

        Raise `MissingFeature` if the target's `model` does not distinguish it from `self.route`.
        """
        render_name = self.environment.rendered_target.render_model_name
        is_other_model = (route.wire, route.model) != (self.route.wire, self.route.model)
        if is_other_model and render_name(route) == render_name(self.route):
            raise MissingFeature("the case needs a second model, which `model` cannot select")
        return render_name(route)

    def serve_auxiliary(
        self, matches: Callable[[Request], bool], *replies: Canned | Callable[[Request], Canned]
    ) -> list[Request]:
        """Serve `replies` to auxiliary requests, and return the list that records those requests.

        Cases run concurrently, so `matches` must select only this case's requests, for example by
        the route's key.
        """
        script = AuxiliaryScript(matches, replies)
        self.registration.auxiliary_scripts.append(script)
        return script.requests

    async def ask(
        self,
        *items: str | Item,
        upstream: Upstream = DEFAULT_REPLY,
        may_reject: bool = False,
        **fields: Any,
    ) -> Turn:
        """Run a turn as `attempt` does. Raise `UpstreamNotReached` if nothing is sent upstream.

        With `may_reject`, an explicit rejection raises `PermittedRejection`, and the verdict is
        `unsupported`.
        """
        turn = await self.attempt(*items, upstream=upstream, **fields)
        if may_reject and not turn.upstream and is_rejection(turn):
            raise PermittedRejection(turn.outcome)
        # `reasoning.effort` permits this rejection, so no case that merely sets an effort may fail.
        # In a later turn, the cause could be the replayed reasoning instead.
        if not turn.upstream and len(self.turns) == 1 and is_effort_rejection(turn):
            raise PermittedRejection(turn.outcome)
        if not turn.upstream:
            with downgrade_if(may_reject and is_misclassified_rejection(turn)):
                raise UpstreamNotReached(turn)
        return turn

    async def follow_up(
        self, turn: Turn, *items: str | Item, upstream: Upstream = DEFAULT_REPLY, **fields: Any
    ) -> Turn:
        """Run the turn after `turn`, with its history, its replay items and then `items`.

        The prompt fields of `turn`, except `model`, are inherited unless `fields` overrides them.
        """
        settings: dict[str, Any] = vars(turn.prompt) | {"model": None} | fields
        history = settings.pop("items")
        replay_items = map(RawItem, turn.replay_items)
        return await self.ask(*history, *replay_items, *items, upstream=upstream, **settings)

    async def attempt(
        self, *items: str | Item, upstream: Upstream = DEFAULT_REPLY, **fields: Any
    ) -> Turn:
        """Send `items` with the `Prompt` `fields`, and script the provider with `upstream`.

        The gateway may respond without an upstream request.
        """
        exchange = self._create_exchange(self._build_prompt(items, fields), upstream)
        await self._interceptor.prepare_turn(lambda: exchange.send(ResponseBuffer()))
        return self._finish_turn(exchange, await exchange.send(exchange.response_buffer))

    async def abort_turn(
        self, *items: str | Item, upstream: Upstream, after: str | None, **fields: Any
    ) -> Script:
        """Start a turn, disconnect once the client has received `after`, and return the script.

        If `after` is None, disconnect once the provider has received the request.
        """
        exchange = self._create_exchange(self._build_prompt(items, fields), upstream)
        request_task = asyncio.create_task(exchange.send(exchange.response_buffer))
        wait_task = asyncio.create_task(
            exchange.wait_for_client_text(after) if after else exchange.wait_for_upstream_request()
        )
        await asyncio.wait([request_task, wait_task], return_when=asyncio.FIRST_COMPLETED)
        wait_task.cancel()
        if request_task.done():
            turn = self._finish_turn(exchange, request_task.result())
            raise ContractViolation(f"an open turn in which the client has {after!r}", turn.outcome)
        await self._interceptor.disconnect_client(
            request_task, lambda: exchange.send(ResponseBuffer())
        )
        self.registration.transcript.record_client_message(
            replace(
                exchange.response_buffer.build_response(), transport_error="the client disconnects"
            )
        )
        return exchange.script

    async def send_request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Response:
        """Send a raw request. Raise `NoResponse` if no response headers are received.

        `path` is relative to `base_path`, or to the origin if it starts with "/". `headers`
        replaces the default headers, which include the client key.
        """
        target = path if path.startswith("/") else f"{self.base_path}/{path}"
        request = Request(
            method, target, dict(self.build_headers() if headers is None else headers), body
        )
        self.registration.transcript.record_client_message(request)
        response_buffer = ResponseBuffer()
        with suppress(TimeoutError):
            async with asyncio.timeout(self.environment.target.timeout):
                await self.environment.transport.send(
                    self._interceptor.intercept_client_request(request), response_buffer
                )
        response = self._interceptor.intercept_client_response(response_buffer.build_response())
        self.registration.transcript.record_client_message(response)
        if not response.status:
            raise NoResponse("a response", response.transport_error or "a timeout")
        return response

    def build_headers(self) -> dict[str, str]:
        """Return the default request headers, including the client key."""
        key_headers = self.dialect.build_headers(self.client_key)
        return {"content-type": "application/json", **key_headers, **self.endpoint.headers}

    def _create_exchange(self, prompt: Prompt, upstream: Upstream) -> Exchange:
        effective_prompt = self._interceptor.intercept_prompt(prompt)
        all_headers = self.build_headers() | dict(effective_prompt.headers)
        headers = {name: value for name, value in all_headers.items() if value}
        case_fields = self.dialect.build_body(effective_prompt) | effective_prompt.extra
        body = encode_json(self.endpoint.add_request_fields(case_fields, self.dialect.name))
        path = self.dialect.build_path(effective_prompt.model or "", stream=effective_prompt.stream)
        request = Request("POST", self.base_path + path, headers, body)
        return Exchange(self.environment, self.registration, prompt, request, upstream)

    def _build_prompt(self, items: Sequence[str | Item], fields: dict[str, Any]) -> Prompt:
        """Build the prompt, appending the case's routing token to the first user message."""
        check_prompt_keywords(fields)
        history = [user(item) if isinstance(item, str) else item for item in items]
        tag = f" (ref {self.registration.token})"
        for index, item in enumerate(history):
            if isinstance(item, Message) and item.role == "user":
                if tag not in item.text:
                    history[index] = _append_tag(item, tag)
                break
        model = fields.pop("model", None) or self.environment.rendered_target.render_model_name(
            self.route
        )
        headers = self.dialect.generate_conversation_headers() | dict(fields.pop("headers", {}))
        return Prompt(history, model=model, headers=headers, **fields)

    def _finish_turn(self, exchange: Exchange, response: Response) -> Turn:
        response = self._interceptor.intercept_client_response(response)
        self.registration.transcript.record_client_message(response)
        upstream_requests = list(exchange.script.requests)
        turn = parse_turn(
            self.dialect, exchange.prompt, response, upstream_requests, exchange.timed_out_waits
        )
        self.turns.append(turn)
        for violation in (
            violation
            for upstream_request in upstream_requests
            for violation in upstream_request.violations
        ):
            expected = "a request that the provider accepts"
            actual = f"{violation.rule}: {violation.message}"
            # A call that the contract wrote never had a signature, so the gateway lost none.
            has_unsigned_call = any(isinstance(item, Call) for item in exchange.prompt.items)
            with downgrade_if(has_unsigned_call and violation.rule == self.wire.unsigned_call_rule):
                raise ContractViolation(expected, actual, cause=violation.rule)
        if not response.status or (exchange.timed_out and turn.status == "cut"):
            raise NoResponse("the turn to end", response.transport_error or turn.outcome)
        return turn


@contextmanager
def open_gateway(
    environment: Environment, route: Route, dialect: Dialect, interceptor: Interceptor | None = None
) -> Iterator[Gateway]:
    """Yield a `Gateway` for `route` and `dialect`, registered at the provider of `environment`."""
    gateway = Gateway(environment, route, dialect, interceptor or Interceptor())
    with environment.provider.register_case(gateway.registration):
        yield gateway


def _append_tag(message: Message, tag: str) -> Message:
    parts = list(message.parts)
    for index, part in enumerate(parts):
        if isinstance(part, str):
            parts[index] = part + tag
            return replace(message, parts=tuple(parts))
    return replace(message, parts=(*parts, tag))
