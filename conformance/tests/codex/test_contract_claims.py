"""The claims about Codex in the contracts' `why` texts are checked on the real Codex CLI.

`test_client_model.py` covers the claims about retries and dropped items, and `test_real_codex.py`
those about MCP tools, images and compaction through a gateway.
"""

import json
import sys
from pathlib import Path

import pytest

from conformance.tests.codex.codex_cli import (
    PAUSE_MARKER,
    SINGLE_RETRY,
    build_call,
    build_completed_stream,
    build_done_event,
    build_failed_event,
    build_http_error,
    build_message,
    build_stream,
    build_terminal_event,
    encode_events,
    requires_codex,
    run_codex,
)

pytestmark = requires_codex

TEXT_RESPONSE = build_completed_stream(build_message())
PATCH = "*** Begin Patch\n*** Add File: patched.txt\n+text\n*** End Patch\n"
FULL_CONTEXT_RESPONSE = build_completed_stream(
    build_call(), usage={"input_tokens": 1, "output_tokens": 1, "total_tokens": 90_000}
)
OVERFLOW_CODE = "context_length_exceeded"


def find_items(request, item_type):
    return [item for item in request["input"] if item["type"] == item_type]


@pytest.mark.parametrize(
    "overflow_response",
    [build_stream(build_failed_event(OVERFLOW_CODE)), build_http_error(400, OVERFLOW_CODE)],
    ids=["response-failed", "http-400"],
)
def test_overflow_during_compaction_trims_history(tmp_path, overflow_response):
    run = run_codex(tmp_path, FULL_CONTEXT_RESPONSE, overflow_response, TEXT_RESPONSE)

    assert run.exit_status == 0, run.events
    assert len(run.requests[2]["input"]) < len(run.requests[1]["input"])


@pytest.mark.parametrize(
    ("code", "headers", "request_count"),
    [
        ("server_is_overloaded", {}, 2),
        ("server_is_overloaded", {"retry-after": "0"}, 4),
        ("server_error", {}, 4),
    ],
)
def test_overload_without_retry_after_skips_stream_retries(tmp_path, code, headers, request_count):
    run = run_codex(tmp_path, build_http_error(503, code, headers))

    assert len(run.requests) == request_count


def test_default_limits_send_30_requests(tmp_path):
    run = run_codex(tmp_path, build_http_error(500, headers={"retry-after": "0"}), config="")

    assert len(run.requests) == 30


def test_first_request_has_documented_shape(tmp_path):
    (request,) = run_codex(tmp_path, TEXT_RESPONSE).requests

    assert request.keys() >= {
        *("model", "input", "stream", "store", "tool_choice", "parallel_tool_calls"),
        *("reasoning", "include", "prompt_cache_key", "client_metadata"),
    }
    assert [item["role"] for item in request["input"][-2:]] == ["user", "user"]
    assert {"tool_search", "web_search", "custom"} <= {tool["type"] for tool in request["tools"]}


def test_newer_model_declares_tools_in_input(tmp_path):
    (request,) = run_codex(tmp_path, TEXT_RESPONSE, model="gpt-5.6-sol").requests

    assert "tools" not in request
    assert find_items(request, "additional_tools")


def test_final_answer_phase_selects_result(tmp_path):
    messages = build_message("Final.", phase="final_answer"), build_message(phase="commentary")

    assert run_codex(tmp_path, build_completed_stream(*messages)).final_text == "Final."


def test_history_keeps_done_order_and_phase(tmp_path):
    items = build_call(), build_message(phase="commentary")
    events = [
        build_done_event(item) | {"output_index": 1 - index} for index, item in enumerate(items)
    ]

    run = run_codex(tmp_path, build_stream(*events, build_terminal_event()), TEXT_RESPONSE)

    call, message = run.requests[1]["input"][-3:-1]
    assert (call["type"], message["phase"]) == ("function_call", "commentary")


def test_repeated_done_call_runs_twice(tmp_path):
    run = run_codex(tmp_path, build_completed_stream(build_call(), build_call()), TEXT_RESPONSE)

    assert (run.directory / "calls.txt").read_text() == "called\n" * 2


@pytest.mark.parametrize("item_type", ["custom_tool_call", "function_call"])
def test_apply_patch_runs_only_as_custom_call(tmp_path, item_type):
    arguments = json.dumps({"input": PATCH})
    call = build_call(type=item_type, name="apply_patch", input=PATCH, arguments=arguments)

    run = run_codex(tmp_path, build_completed_stream(call), TEXT_RESPONSE)

    assert (run.directory / "patched.txt").exists() == (item_type == "custom_tool_call")


def test_flat_mcp_name_is_unsupported(tmp_path):
    server = [str(Path(__file__).with_name("echo_server.py")), str(tmp_path / "mcp.txt")]
    config = (
        f"[mcp_servers.demo]\ncommand = {json.dumps(sys.executable)}\n"
        f"args = {json.dumps(server)}\nrequired = true"
    )
    call = build_call(name="mcp__demo__echo", arguments='{"text": "hello"}')

    run = run_codex(
        tmp_path, build_completed_stream(call), TEXT_RESPONSE, model="other", config=config
    )

    assert "mcp__demo" in [tool.get("name") for tool in run.requests[0]["tools"]]
    assert "unsupported call" in find_items(run.requests[1], "function_call_output")[0]["output"]


@pytest.mark.parametrize(
    ("arguments", "has_tools"), [({"query": "agent"}, True), ('{"query": "agent"}', False)]
)
def test_tool_search_requires_object_arguments(tmp_path, arguments, has_tools):
    call = {"type": "tool_search_call", "call_id": "call_1", "execution": "client"}

    run = run_codex(
        tmp_path, build_completed_stream(call | {"arguments": arguments}), TEXT_RESPONSE
    )

    outputs = find_items(run.requests[-1], "tool_search_output")
    assert any(output["tools"] for output in outputs) == has_tools


def test_reasoning_without_summary_is_dropped(tmp_path):
    items = [
        {"type": "reasoning", "encrypted_content": "without-summary"},
        {"type": "reasoning", "encrypted_content": "valid", "summary": [], "signature": "extra"},
    ]

    run = run_codex(tmp_path, build_completed_stream(*items, build_call()), TEXT_RESPONSE)

    (item,) = find_items(run.requests[1], "reasoning")
    assert item["encrypted_content"] == "valid"
    assert "signature" not in item


def test_total_tokens_triggers_compaction_without_tools(tmp_path):
    request = run_codex(tmp_path, FULL_CONTEXT_RESPONSE, TEXT_RESPONSE).requests[1]

    assert not request.get("tools")
    assert request["tool_choice"] == "auto"


@pytest.mark.parametrize("provider_name", ["OpenAI", "Azure"])
def test_remote_compaction_rejects_text(tmp_path, provider_name):
    run = run_codex(tmp_path, FULL_CONTEXT_RESPONSE, TEXT_RESPONSE, provider_name=provider_name)

    assert run.requests[1]["input"][-1]["type"] == "compaction_trigger"
    assert run.exit_status == 1


@pytest.mark.parametrize(
    ("keep_alive", "request_count"),
    [(b": keep-alive\n\n", 2), (encode_events({"type": "response.heartbeat"}), 1)],
    ids=["comment", "event"],
)
def test_only_events_reset_idle_timeout(tmp_path, keep_alive, request_count):
    response = build_stream((keep_alive + PAUSE_MARKER) * 10, TEXT_RESPONSE.body)

    run = run_codex(
        tmp_path, response, TEXT_RESPONSE, config=f"{SINGLE_RETRY}stream_idle_timeout_ms = 1200"
    )

    assert len(run.requests) == request_count


@pytest.mark.parametrize(("status", "upgrade_count"), [(426, 1), (404, 7)])
def test_upgrade_status_sets_attempt_count(tmp_path, status, upgrade_count):
    run = run_codex(
        tmp_path, TEXT_RESPONSE, config="supports_websockets = true", upgrade_status=status
    )

    assert (run.upgrade_count, run.final_text) == (upgrade_count, "Answer.")
