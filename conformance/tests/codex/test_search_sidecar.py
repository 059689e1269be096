"""The real Codex CLI completes a turn with a search through the reference's sidecar."""

import shutil

import pytest
import uvloop

from conformance.harness.environment import start_environment
from conformance.model.script import CitedText, Reply, Text, ToolCall
from conformance.model.search import Source
from conformance.targets.namespace import isolate_network
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.tests.codex.test_real_codex import build_shell_call, run_codex
from conformance.wires import get_wire
from conformance.wires.base import Setup

pytestmark = pytest.mark.skipif(
    not shutil.which("codex"), reason="needs Codex CLI on PATH; `tox -e codex` installs it"
)

SEARCH_MODEL = "gpt-5-search-api"
SIDECAR_SETUP = Setup(
    "sidecar", {"webSearchSidecar": {"provider": "{route}", "model": SEARCH_MODEL}}
)
SEARCH_RESULT = CitedText(
    Source("https://weather.example/oslo", "Oslo forecast"), "It is -3 degrees."
)


def build_search_reply(upstream_request):
    """Search for the user's message, whose token routes the sidecar's request to this test."""
    query = upstream_request.prompt.messages[-1].text
    return Reply(ToolCall("web_search", {"query": query}))


async def run_task(home, replies, options):
    plan = RoutePlan(get_wire("openai-chat"), SIDECAR_SETUP)
    async with start_environment(load_target("reference"), [plan]) as environment:
        route = environment.rendered_target.routes[plan.name]
        return await run_codex(environment, route, "gateway", replies, home, options)


@pytest.fixture(autouse=True)
def network_namespace():
    if not isolate_network():
        pytest.skip("Codex makes outbound connections, and no network namespace is available")


def test_codex_completes_turn_with_sidecar_search(tmp_path):
    shell_reply = Reply(build_shell_call("echo cold > weather.txt"))
    replies = [build_search_reply, Reply(SEARCH_RESULT), shell_reply, Reply(Text("Done."))]

    upstream_requests, log = uvloop.run(run_task(tmp_path, replies, ["-c", 'web_search="live"']))

    assert (tmp_path / "work" / "last.txt").read_text().strip() == "Done.", log
    assert "web search: Which files are here?" in log
    assert [violation for request in upstream_requests for violation in request.violations] == []
    _, sidecar_prompt, continued_prompt, replayed_prompt = (
        request.prompt for request in upstream_requests
    )
    assert sidecar_prompt.model == SEARCH_MODEL and sidecar_prompt.web_search
    assert SEARCH_RESULT.text in continued_prompt.results[0].text
    assert replayed_prompt.all_text.count(SEARCH_RESULT.text) == 1


def test_default_cached_search_does_not_use_live_sidecar(tmp_path):
    upstream_requests, log = uvloop.run(run_task(tmp_path, [Reply(Text("Done."))], []))

    assert (tmp_path / "work" / "last.txt").read_text().strip() == "Done.", log
    assert upstream_requests[0].prompt.find_tool("web_search") is None
