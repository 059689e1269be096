import pytest

from reference.adapters.base import Model
from reference.adapters.ollama import OllamaAdapter
from reference.model.errors import ProxyError
from reference.model.events import Finish, Stop, Usage
from reference.model.request import Image, Origin, Text, Tool, User
from reference.tests.flows import (
    FlowRunner,
    build_adapter,
    build_json_response,
    parse_body,
    parse_chunks,
)


def start_exchange(*messages, **fields):
    return FlowRunner().start_exchange(build_adapter(OllamaAdapter), "m", *messages, **fields)


@pytest.mark.parametrize(
    ("base_url", "url"),
    [
        ("http://localhost:11434/", "http://localhost:11434/api/chat"),
        ("http://[::1]:11434/v1/chat/completions", "http://[::1]:11434/api/chat"),
        ("https://ollama.com/api/chat", "https://ollama.com/api/chat"),
        ("https://gpu.example/ollama/api/", "https://gpu.example/ollama/api/chat"),
    ],
)
def test_base_url_variants_resolve_to_chat_path(base_url, url):
    assert (
        FlowRunner().start_exchange(build_adapter(OllamaAdapter, baseUrl=base_url), "m").request.url
        == url
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"baseUrl": "https://www.ollama.com"}, "https://ollama.com"),
        ({"baseUrl": "http://ollama.com"}, "https://ollama.com"),
        ({"baseUrl": "https://gpu.example/v1"}, "openai-chat"),
        ({"baseUrl": "http://gpu.example", "apiKey": "secret"}, "clear text"),
        ({"baseUrl": "http://127.0.0.1.example", "apiKey": "secret"}, "clear text"),
        ({"baseUrl": "https://gpu.example?x=1"}, "query"),
        ({"authMode": "forward"}, "forward"),
    ],
)
def test_unsafe_settings_abort_startup(settings, cause):
    with pytest.raises(ValueError, match=cause):
        build_adapter(OllamaAdapter, **settings)


def test_unsupported_think_is_dropped_once():
    first_exchange, error_body = (
        start_exchange(effort="high"),
        {"error": '"m" does not support thinking'},
    )

    assert parse_body(first_exchange.request)["think"] == "high"
    assert FlowRunner().get_retry_request(first_exchange, {"error": "invalid options"}, 400) is None
    assert "think" not in parse_body(
        FlowRunner().get_retry_request(first_exchange, error_body, 400)
    )
    assert FlowRunner().get_retry_request(first_exchange, error_body, 400) is None


def request_context_size(adapter, character_count, *responses):
    runner = FlowRunner(*responses)
    request = runner.start_exchange(adapter, "m", User([Text("a" * character_count)])).request
    return parse_body(request)["options"]["num_ctx"]


def build_show_response(context_length):
    model_info = {"general.architecture": "a", "a.context_length": context_length}
    return build_json_response({"model_info": model_info})


def test_context_size_grows_to_model_length_and_does_not_shrink():
    adapter = build_adapter(OllamaAdapter)

    assert request_context_size(adapter, 10) == 8_192
    assert request_context_size(adapter, 60_000, build_show_response(40_000)) == 32_768
    assert request_context_size(adapter, 600_000) == 40_000
    assert request_context_size(adapter, 10) == 40_000


def test_context_size_respects_config_and_tolerates_failed_lookup():
    assert request_context_size(build_adapter(OllamaAdapter, contextWindow=9_000), 60_000) == 9_000
    assert (
        request_context_size(build_adapter(OllamaAdapter), 60_000, build_json_response({}, 500))
        == 32_768
    )


def test_overflow_retries_with_larger_context_until_model_length():
    overflow_error = {"error": "the input length exceeds the context length"}
    first_exchange = start_exchange(User([Text("1" * 11_000)]))
    runner = FlowRunner(build_show_response(10_000))

    assert (
        parse_body(runner.get_retry_request(first_exchange, overflow_error, 400))["options"][
            "num_ctx"
        ]
        == 10_000
    )
    with pytest.raises(ProxyError) as exception_info:
        runner.get_retry_request(first_exchange, overflow_error, 400)
    assert exception_info.value.code == "context_length_exceeded"


def test_boolean_schemas_are_rewritten():
    schema = {"type": "object", "properties": {"any": {"anyOf": [True, False]}, "never": False}}

    body = parse_body(start_exchange(tools=[Tool("t", "", schema, Origin("t"))]).request)

    assert body["tools"][0]["function"]["parameters"]["properties"] == {"any": {"anyOf": [{}]}}


def test_load_done_reason_is_incomplete():
    events = parse_chunks(start_exchange(), b'{"done":true,"done_reason":"load"}\n')

    assert events == [Finish(Stop.INCOMPLETE, Usage(), "load")]


def test_non_object_arguments_fail_turn():
    line = b'{"message":{"tool_calls":[{"function":{"name":"t","arguments":"{"}}]}}\n'

    with pytest.raises(ProxyError, match="malformed"):
        parse_chunks(start_exchange(), line)


def test_local_discovery_lists_tags():
    runner = FlowRunner(build_json_response({"models": [{"name": "qwen3:8b"}]}))

    assert runner.run_flow(build_adapter(OllamaAdapter).list_models()) == [Model("qwen3:8b")]
    assert runner.auxiliary_requests[0].url == "http://localhost:11434/api/tags"


@pytest.mark.requirement("OLLAMA-3")
def test_cloud_discovery_has_timeouts_and_detects_vision():
    adapter = build_adapter(OllamaAdapter, baseUrl="https://ollama.com")
    flow = adapter.list_models()
    gather = FlowRunner(build_json_response({"data": [{"id": "m"}, {"id": "late"}]})).run_flow(flow)
    assert (gather.timeout_seconds, next(gather.flows[0]).timeout_seconds) == (12, 8)

    with pytest.raises(StopIteration) as stop:
        flow.send([Model("m", 4096, False), None])

    assert stop.value.value == [Model("m", 4096, False), Model("late")]
    next_exchange = FlowRunner().start_exchange(
        adapter, "m", User([Text("See"), Image("image/png", "AAAA")])
    )
    assert parse_body(next_exchange.request)["messages"] == [
        {"role": "user", "content": "See\n[image]"}
    ]
