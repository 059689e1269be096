"""Helpers that run an adapter's flow without sockets."""

import asyncio
import json

import msgspec

from reference.model.commands import (
    Await,
    Exchange,
    Failure,
    Fetch,
    HttpRequest,
    HttpResponse,
    Once,
)
from reference.model.limits import Budget
from reference.model.request import Request, Text, User


def build_adapter(adapter_type, **settings):
    settings.setdefault("baseUrl", adapter_type.default_base_url)
    return adapter_type("test", msgspec.convert(settings, adapter_type.settings_type))


def build_json_response(body, status=200):
    return HttpResponse(status, {}, json.dumps(body).encode())


class FlowRunner:
    """Responds to auxiliary requests from `responses`, and records the requests."""

    def __init__(self, *responses):
        self.responses = list(responses)
        self.auxiliary_requests = []

    def run_flow(self, flow):
        """Return the result of `flow`, or its first command that is not auxiliary."""
        command_result = None
        try:
            while isinstance(command := flow.send(command_result), Fetch | Once | Await):
                command_result = self._execute_command(command)
        except StopIteration as stop:
            return stop.value
        return command

    def start_exchange(self, adapter, model, *messages, **fields) -> Exchange:
        request = Request(model=model, messages=list(messages) or [User([Text("Hi")])], **fields)
        request.capabilities = adapter.get_capabilities(model)
        return self.run_flow(adapter.run_turn(request, Budget()))

    def get_retry_request(self, exchange, body, status):
        """Return the request that a rule of `exchange` retries after `status` and `body`."""
        response = build_json_response(body, status)
        error = exchange.classify_error(status, {}, response.body)
        failure = Failure(error, exchange.request, response, False)
        retry = next(filter(None, (rule(failure) for rule in exchange.rules)), None)
        if retry is None or isinstance(retry.request, HttpRequest):
            return retry and retry.request
        return self.run_flow(retry.request)

    def _execute_command(self, command):
        if isinstance(command, Once):
            return self.run_flow(command.flow)
        if isinstance(command, Await):
            return asyncio.run(command.start())
        self.auxiliary_requests.append(command.request)
        return self.responses.pop(0)


def parse_body(request):
    return json.loads(request.body)


def parse_chunks(exchange, *chunks):
    parser = exchange.parser()
    return [*(event for chunk in chunks for event in parser.feed(chunk)), *parser.close()]
