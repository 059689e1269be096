"""Responses and Azure adapter behaviour that the suite cannot observe."""

import json

import msgspec
import pytest

from reference.adapters.azure import AzureAdapter
from reference.adapters.responses import ResponsesAdapter
from reference.model import envelope
from reference.model.errors import ProxyError
from reference.model.events import Finish, ReasoningDelta, RelayedEvent, Stop, TextDelta
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Assistant, Reasoning, State, Text, User
from reference.tests.flows import FlowRunner, build_adapter, parse_body, parse_chunks

URL = "https://llm.example/v1"
MESSAGE = {"type": "message", "id": "msg_1", "content": [{"type": "output_text", "text": "Hi"}]}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "t", "arguments": "{}"}


def start_relay(body=None, headers=None, **settings):
    """Return the exchange for a Responses client's request."""
    fields = msgspec.json.decode(json.dumps(body or {}), type=dict[str, msgspec.Raw])
    request = RawRequest(model="m", stream=False, fields=fields, headers=headers or {}, parser=None)
    adapter = build_adapter(ResponsesAdapter, **{"baseUrl": URL} | settings)
    return FlowRunner().run_flow(adapter.relay_request(request, Budget()))


def get_upstream_body(body, **settings):
    return parse_body(start_relay(body, **settings).request)


def encode_stream(*events):
    return b"".join(b"data: %b\n\n" % json.dumps(event).encode() for event in events)


def build_done_event(item, index=0):
    return {"type": "response.output_item.done", "output_index": index, "item": item}


def build_terminal_event(*output, status="completed"):
    return {"type": f"response.{status}", "response": {"status": status, "output": output}}


def get_done_items(events):
    bodies = (json.loads(event.data) for event in events if isinstance(event, RelayedEvent))
    return [body["item"] for body in bodies if body["type"] == "response.output_item.done"]


@pytest.mark.parametrize(
    ("settings", "url"),
    [
        ({"baseUrl": "https://a.example/v1/responses/"}, "https://a.example/v1/responses"),
        ({"baseUrl": "https://a.example/openai?v=1"}, "https://a.example/openai/v1/responses?v=1"),
        ({"baseUrl": "https://a.example/", "responsesPath": "/r"}, "https://a.example/r"),
    ],
)
def test_url_resolves_from_settings(settings, url):
    assert start_relay(**settings).request.url == url


@pytest.mark.parametrize("path", ["responses", "//b.example/r", "/x://y", "/r?a=1", "/r#a"])
def test_responses_path_must_be_relative(path):
    with pytest.raises(msgspec.ValidationError, match="responsesPath"):
        build_adapter(ResponsesAdapter, baseUrl=URL, responsesPath=path)


@pytest.mark.parametrize(
    ("adapter_class", "settings", "cause"),
    [
        (ResponsesAdapter, {"forwardClientHeaders": ["Cookie"]}, "cookie"),
        (AzureAdapter, {"apiKey": "key", "authMode": "forward"}, "forward"),
        (AzureAdapter, {}, "apiKey"),
    ],
)
def test_unsafe_settings_abort_startup(adapter_class, settings, cause):
    with pytest.raises(ValueError, match=cause):
        build_adapter(adapter_class, baseUrl=URL, **settings)


@pytest.mark.parametrize(
    "url",
    [
        "http://chatgpt.com/backend-api/codex",
        "https://chatgpt.com.example/backend-api/codex",
        "https://chatgpt.com/backend-api/codex/other",
    ],
)
def test_codex_lookalike_host_receives_no_credentials(url):
    exchange = start_relay(
        headers={"authorization": "Bearer mine"}, baseUrl=url, authMode="forward"
    )

    assert "authorization" not in exchange.request.headers


def test_only_configured_client_headers_are_forwarded():
    headers = {"x-team": "a", "user-agent": "codex"}

    exchange = start_relay(headers=headers, forwardClientHeaders=["X-Team"])

    assert exchange.request.headers.keys() & headers.keys() == {"x-team"}


def test_foreign_history_items_are_repaired():
    encoded_reasoning = envelope.encode_reasoning(Reasoning("Hm.", State("anthropic", "signature")))
    history = [
        {"type": "compaction", "encrypted_content": envelope.encode_summary("So far.")},
        {"type": "reasoning", "id": "rs_1", "encrypted_content": encoded_reasoning},
        {"type": "reasoning", "id": "rs_2", "summary": []},
        {"type": "reasoning", "id": "rs_3", "summary": [], "encrypted_content": "its own"},
        CALL | {"call_id": "x" * 80},
        {"type": "function_call_output", "call_id": "x" * 80, "output": ""},
    ]

    summary, *reasoning_items, call, output = get_upstream_body({"input": history, "store": False})[
        "input"
    ]

    assert summary["role"] == "user"
    assert summary["content"][0]["text"].endswith("So far.")
    assert reasoning_items == [{"type": "reasoning", "summary": []}] * 2 + [history[3]]
    assert call["call_id"] == output["call_id"]
    assert len(call["call_id"]) == 64


@pytest.mark.parametrize(
    ("settings", "reasoning"),
    [
        ({}, {"effort": "ultra", "summary": "auto"}),
        ({"reasoningEfforts": ["low", "high"]}, {"effort": "high", "summary": "auto"}),
        ({"noReasoningModels": ["m"]}, None),
    ],
)
def test_effort_changes_only_when_configured(settings, reasoning):
    body = get_upstream_body({"reasoning": {"effort": "ultra", "summary": "auto"}}, **settings)

    assert body.get("reasoning") == reasoning


def test_search_results_merge_into_namespace():
    def build_search_output(*names):
        tools = [{"type": "function", "name": name, "defer_loading": True} for name in names]
        namespace = {"type": "namespace", "name": "mcp", "tools": tools}
        return {"type": "tool_search_output", "execution": "client", "tools": [namespace]}

    search = {"type": "tool_search", "execution": "client"}
    body = {"input": [build_search_output("a"), build_search_output("a", "b")], "tools": [search]}

    converted_body = get_upstream_body(body | {"tool_choice": {"type": "tool_search"}})

    assert converted_body["tool_choice"] == {"type": "function", "name": "tool_search"}
    assert converted_body["tools"][1]["tools"] == [
        {"type": "function", "name": name} for name in "ab"
    ]


def test_background_request_requires_stream():
    with pytest.raises(ProxyError, match="background"):
        start_relay({"background": True})


def test_terminal_only_items_are_done_once():
    renamed_item = CALL | {"id": "fc_other"}

    events = parse_chunks(
        start_relay(),
        encode_stream(build_done_event(CALL), build_terminal_event(renamed_item, MESSAGE)),
    )

    assert get_done_items(events) == [CALL, MESSAGE]


def test_incomplete_call_is_withheld():
    incomplete_call = CALL | {"arguments": '{"path":"/ho'}

    *events, finish = parse_chunks(
        start_relay(),
        encode_stream(
            build_done_event(incomplete_call),
            build_terminal_event(incomplete_call, status="incomplete"),
        ),
    )

    assert not any(b"/ho" in event.data for event in events)
    assert finish.stop is Stop.INCOMPLETE


@pytest.mark.parametrize(
    "data",
    [
        b'data: {"type":"response.output_text.delta","delta":"\xff"}\n\n',
        b'data: {"type":"response.output_item.done"}\n\n',
        b'{"id":"resp_1"}',
        encode_stream({"type": "response.output_item.added", "item": CALL}, build_terminal_event()),
    ],
)
def test_malformed_response_fails(data):
    with pytest.raises(ProxyError, match="malformed"):
        parse_chunks(start_relay(), data)


def start_translation(*messages, model="m", url=URL):
    return FlowRunner().start_exchange(
        build_adapter(ResponsesAdapter, baseUrl=url), model, *messages
    )


def test_deltas_without_index_are_not_duplicated():
    delta = {"type": "response.output_text.delta", "delta": "H"}

    events = parse_chunks(
        start_translation(),
        encode_stream(delta, build_done_event(MESSAGE), build_terminal_event(MESSAGE)),
    )

    assert "".join(event.text for event in events if isinstance(event, TextDelta)) == "Hi"
    assert events[-1] == Finish()


def test_summary_parts_become_paragraphs():
    event_fields = {"type": "response.reasoning_summary_text.delta", "output_index": 0}
    deltas = [
        event_fields | {"summary_index": summary_index, "delta": delta_text}
        for summary_index, delta_text in [(0, "A"), (1, "B"), (1, "C")]
    ]

    events = parse_chunks(start_translation(), encode_stream(*deltas))

    assert "".join(event.text for event in events if isinstance(event, ReasoningDelta)) == "A\n\nBC"


@pytest.mark.parametrize(("url", "repeat_count"), [(URL, 0), ("https://api.deepseek.com", 1)])
def test_unencrypted_reasoning_is_replayed_only_to_deepseek(url, repeat_count):
    history = User([Text("Hi")]), Assistant([Reasoning("Hm."), Text("Hello")]), User([Text("Go")])

    assert start_translation(*history, url=url).request.body.count(b"Hm.") == repeat_count


@pytest.mark.parametrize(("model", "requests_reasoning"), [("gpt-4.1", False), ("gpt-5.5", True)])
def test_reasoning_is_requested_only_from_reasoning_models(model, requests_reasoning):
    assert ("include" in parse_body(start_translation(model=model).request)) is requests_reasoning
