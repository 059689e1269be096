"""The real Codex CLI runs a task through the reference, against the scripted provider.

Codex exits 0 even if tools and signatures are lost, so the test asserts on files and requests.
"""

import asyncio
import base64
import json
import sys
from pathlib import Path

import pytest
import uvloop

from conformance.clients import DIALECTS
from conformance.harness.environment import start_environment
from conformance.harness.gateway import open_gateway
from conformance.harness.helpers import NON_RESPONSES_WIRES, RED_IMAGE
from conformance.model.answer import Usage
from conformance.model.capabilities import Can
from conformance.model.script import Reply, Text, Thinking, ToolCall
from conformance.targets.process import Process, build_safe_environment
from conformance.targets.routes import RoutePlan
from conformance.targets.target import load_target
from conformance.tests.codex.codex_cli import CONFIG, OPTIONS, require_isolation, requires_codex
from conformance.upstream.provider import Script
from conformance.wires import get_wire
from conformance.wires.base import Setup

pytestmark = requires_codex

PATCH = "*** Begin Patch\n*** Add File: patched.txt\n+blåbær\n*** End Patch\n"
SUMMARY = "So far: two files written, one patched, one image viewed."
# Codex compacts when the reported usage passes its limit.
FULL_CONTEXT_USAGE = Usage(input=90_000, output=10)
TASK_CONFIG = (
    CONFIG
    + """
request_max_retries = 0
stream_max_retries = 0

[mcp_servers.demo]
command = {python}
args = {server}
required = true
default_tools_approval_mode = "approve"
"""
)


def build_shell_call(command):
    return ToolCall("exec_command", {"cmd": command, "login": False})


def build_exec_call(code):
    return ToolCall("exec", {"input": code})


def build_shell_calls():
    return [build_shell_call("echo one | tee one.txt"), build_shell_call("echo two | tee two.txt")]


def build_function_steps():
    return [
        build_shell_calls(),
        [build_shell_call(f"apply_patch <<'END'\n{PATCH}END")],
        [ToolCall("view_image", {"path": "red.png"})],
        [ToolCall("echo", {"text": "hello"})],
    ]


def build_custom_steps():
    return [
        build_shell_calls(),
        [ToolCall("apply_patch", {"input": PATCH})],
        [ToolCall("view_image", {"path": "red.png"})],
        [ToolCall("tool_search", {"query": "echo"})],
        [ToolCall("echo", {"text": "hello"})],
    ]


def build_additional_steps():
    call_expressions = ", ".join(
        f"tools.exec_command({call.arguments_text})" for call in build_shell_calls()
    )
    return [
        [
            build_exec_call(
                f"for (const done of await Promise.all([{call_expressions}])) text(done.output)"
            )
        ],
        [build_exec_call(f"text(await tools.apply_patch({json.dumps(PATCH)}))")],
        [build_exec_call('image((await tools.view_image({path: "red.png"})).image_url)')],
        [
            build_exec_call(
                'text(ALL_TOOLS.filter(tool => tool.name.includes("echo")).map(t => t.name))'
            )
        ],
        [build_exec_call('text(await tools.mcp__demo__echo({text: "hello"}))')],
    ]


# The model name selects Codex's request format, and the provider name its compaction mode.
REQUEST_FORMATS = {
    "plain": (None, "gateway", build_function_steps),
    "custom": ("gpt-5.5", "OpenAI", build_custom_steps),
    "additional": ("gpt-5.6-sol", "gateway", build_additional_steps),
}


def build_replies(wire, steps):
    """Build a reply for each of `steps`, then the compaction summary and the final answer."""
    has_reasoning = Can.REASONING in wire.capabilities
    rounds = [
        [*([Thinking(f"Step {index}.")] if has_reasoning else []), *calls]
        for index, calls in enumerate(steps)
    ]
    replies = [Reply(*reply_steps) for reply_steps in rounds[:-1]]
    return [
        *replies,
        Reply(*rounds[-1], usage=FULL_CONTEXT_USAGE),
        Reply(Text(SUMMARY)),
        Reply(Text("Done.")),
    ]


async def run_codex(environment, route, provider_name, replies, home, extra_options=()):
    working_directory = home / "work"
    working_directory.mkdir()
    (working_directory / "red.png").write_bytes(base64.b64decode(RED_IMAGE.data))
    (home / "config.toml").write_text(
        TASK_CONFIG.format(
            model=json.dumps(environment.rendered_target.render_model_name(route)),
            provider_name=provider_name,
            url=environment.rendered_target.url,
            python=json.dumps(sys.executable),
            server=json.dumps(
                [str(Path(__file__).with_name("echo_server.py")), f"{working_directory}/mcp.txt"]
            ),
        )
    )
    env = build_safe_environment(
        home, environment.server.origin, environment.rendered_target.home / "wireproof-ca.pem"
    )
    env |= {"CODEX_HOME": str(home), "GATEWAY_KEY": environment.rendered_target.client_key}
    with open_gateway(environment, route, DIALECTS["responses"]) as gateway:
        script = gateway.registration.script = Script(replies)
        command = [
            "codex",
            "exec",
            *OPTIONS,
            *extra_options,
            "--",
            f"Which files are here? {gateway.registration.token}",
        ]
        codex = Process(command, env, working_directory, home / "codex.log")
        try:
            await codex.start()
            await asyncio.wait_for(codex.exited, 120)
        finally:
            await codex.stop()
    return script.requests, codex.read_log_tail()


async def run_task(wire, request_format, home):
    model, provider_name, build_steps = REQUEST_FORMATS[request_format]
    plan = RoutePlan(wire, Setup(request_format, model=model))
    replies = build_replies(wire, build_steps())
    async with start_environment(load_target("reference"), [plan]) as environment:
        upstream_requests, log = await run_codex(
            environment, environment.rendered_target.routes[plan.name], provider_name, replies, home
        )
    return replies, upstream_requests, log


@pytest.mark.parametrize("request_format", REQUEST_FORMATS)
@pytest.mark.parametrize("wire_name", NON_RESPONSES_WIRES)
def test_codex_completes_task(tmp_path, wire_name, request_format):
    require_isolation()
    wire = get_wire(wire_name)

    replies, upstream_requests, log = uvloop.run(run_task(wire, request_format, tmp_path))

    files = {path.name: path.read_text().strip() for path in (tmp_path / "work").glob("*.txt")}
    expected = {"one": "one", "two": "two", "patched": "blåbær", "mcp": "hello", "last": "Done."}
    assert files == {f"{name}.txt": text for name, text in expected.items()}, log
    assert [violation for request in upstream_requests for violation in request.violations] == []
    assert len(upstream_requests) == len(replies), log
    shell_prompt, image_prompt, summary_prompt, compacted_prompt = (
        upstream_requests[index].prompt for index in (1, 3, -2, -1)
    )
    assert "one\n" in shell_prompt.all_text and "two\n" in shell_prompt.all_text
    assert len(image_prompt.media) == 1
    assert "echoed hello" in summary_prompt.all_text
    assert SUMMARY in compacted_prompt.all_text and "echoed hello" not in compacted_prompt.all_text
    first_steps = replies[0].steps
    if Can.SIGNED_REASONING in wire.capabilities:
        assert [reasoning_block.signature for reasoning_block in shell_prompt.reasoning_blocks] == [
            first_steps[0].signature
        ]
    if Can.SIGNED_CALLS in wire.capabilities:
        assert shell_prompt.calls[0].signature == replies[0].calls[0].signature
