"""`wireproof probe` on the reference in front of the mock, with and without injected faults."""

import json
import re
from dataclasses import replace

import pytest
import pytest_asyncio

from conformance.harness.environment import start_environment
from conformance.harness.helpers import build_weather_call
from conformance.model.answer import Usage
from conformance.model.errors import SetupError
from conformance.model.script import Reply, Stop, Text
from conformance.probe.client import LiveClient
from conformance.probe.sampling import MAX_REQUESTS_PER_DIALECT
from conformance.probe.session import ProbeOptions, probe_endpoint
from conformance.targets.routes import RoutePlan
from conformance.targets.target import DEFAULT_CLIENT_KEY, load_target
from conformance.upstream.provider import Provider, Registration, Script
from conformance.wires import get_wire

pytestmark = pytest.mark.asyncio(loop_scope="module")


class ModelProvider(Provider):
    """A provider that routes every request to one script."""

    registration = Registration(get_wire("openai-chat"))

    def _find_registration(self, data):
        return self.registration


class CorruptingClient(LiveClient):
    """A client that replaces `pattern` with `replacement` in each response body."""

    pattern = replacement = b""

    async def _receive_response(self, *arguments):
        response_buffer = await super()._receive_response(*arguments)
        response_buffer.body = re.sub(self.pattern, self.replacement, bytes(response_buffer.body))
        return response_buffer


def generate_compliant_reply(upstream_request):
    prompt = upstream_request.prompt
    if prompt.results:
        return Reply(Text(f"It is {prompt.results[0].text}."))
    if prompt.tools:
        return Reply(build_weather_call())
    if "seasons" in prompt.all_text:
        return Reply(Text("Spring"), Stop.LENGTH, usage=Usage(20, prompt.max_tokens))
    return Reply(Text("Par", "is"))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def environment():
    plans = [RoutePlan(get_wire("openai-chat"))]
    async with start_environment(load_target("reference"), plans, ModelProvider) as environment:
        yield environment


async def run_probe(environment, reply=generate_compliant_reply, fault=(b"", b""), **fields):
    ModelProvider.registration.script = Script([reply])
    target = environment.rendered_target
    model = target.render_model_name(target.default_route)
    options = ProbeOptions(url=target.url, model=model, max_tokens=32, timeout_seconds=20)
    options = replace(options, **fields)
    client = CorruptingClient(
        options.url, options.model, DEFAULT_CLIENT_KEY, options.timeout_seconds
    )
    client.pattern, client.replacement = fault
    return await probe_endpoint(client, options), client


async def test_reference_passes_every_check(environment):
    report, client = await run_probe(environment, strict=True)

    assert {c.id: c.failure or c.note for c in report.cases if c.verdict != "pass"} == {}
    assert {case.dialect for case in report.cases} == {"responses", "chat", "messages", "gemini"}
    assert len(client.samples) <= 4 * MAX_REQUESTS_PER_DIALECT
    assert all(
        entry.prompt.max_tokens <= 32 for entry in ModelProvider.registration.script.requests
    )


async def test_noncompliant_model_is_inconclusive(environment):
    replies = iter(range(100))

    report, _ = await run_probe(environment, lambda request: Reply(Text(f"No {next(replies)}.")))

    assert report.exit_code == 0
    assert not any(case.failure for case in report.cases)
    assert {"probe.tool-result", "probe.length-stop", "probe.stream-agreement"} <= {
        case.contract for case in report.cases if (case.note or "").startswith("inconclusive")
    }


@pytest.mark.parametrize(
    ("contract_id", "pattern", "replacement"),
    [
        ("grammar.terminal", rb"data: \[DONE\]", b""),
        ("probe.length-stop", b'"length"', b'"stop"'),
        ("probe.tool-stop", b'reason":"tool_calls"', b'reason":"stop"'),
        ("probe.call-id", rb'"id":"call_\w+"', b'"id":""'),
        ("probe.usage", rb'"completion_tokens":\d+', b'"completion_tokens":0'),
        ("probe.usage-total", rb'"total_tokens":\d+', b'"total_tokens":1'),
        ("probe.token-limit", b'"completion_tokens":16', b'"completion_tokens":90'),
        ("probe.error-envelope", rb'^\{"error".*', DEFAULT_CLIENT_KEY.encode()),
    ],
)
async def test_injected_fault_fails_check(environment, contract_id, pattern, replacement):
    report, _ = await run_probe(environment, fault=(pattern, replacement), dialects=["chat"])

    assert contract_id in {case.contract for case in report.cases if case.transcript}
    assert DEFAULT_CLIENT_KEY not in json.dumps(report, default=repr)


async def test_unknown_model_is_setup_error(environment):
    report, client = await run_probe(environment, model="missing/model", dialects=["chat"])

    assert report.exit_code == 2
    assert "--model" in report.problem
    assert len(client.samples) <= 2


@pytest.mark.parametrize("url", ["127.0.0.1/v1", "http://user:secret@127.0.0.1/v1"])
async def test_invalid_url_raises_setup_error(url):
    with pytest.raises(SetupError, match="URL must"):
        LiveClient(url, "model", None, 1)
