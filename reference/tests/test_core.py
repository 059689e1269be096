"""The adapter interface, tested with adapters that use only neutral types and commands."""

import asyncio

import pytest
from msgspec.structs import replace

from reference.adapters.base import Adapter
from reference.adapters.retries import limit_retries
from reference.model.commands import (
    Cooldown,
    DuplexParser,
    Emit,
    Exchange,
    Fetch,
    Gather,
    HttpRequest,
    Load,
    Once,
    Perform,
    Retry,
    Save,
    Send,
    Timer,
)
from reference.model.content import join_text
from reference.model.errors import ProxyError, build_malformed_error
from reference.model.events import (
    CallDelta,
    CallEnd,
    CallStart,
    Finish,
    ItemBoundary,
    ProviderState,
    ReasoningDelta,
    Stop,
    TextDelta,
    Usage,
)
from reference.pipeline import delivery
from reference.pipeline.driver import Driver
from reference.tests.inprocess import (
    SHELL_TOOL,
    Proxy,
    ScriptedStream,
    build_chat_chunk,
    build_chat_stream,
)

URL = "http://127.0.0.1:1/"


class TextParser:
    """A parser for a test wire: `.` ends the response, `!` is an error, and other data is text."""

    def feed(self, data):
        if data == b"!":
            raise build_malformed_error("an exclamation")
        yield Finish(usage=Usage(2, 3)) if data == b"." else TextDelta(data.decode())

    def close(self):
        return ()


def build_adapter(run_flow):
    class StubAdapter(Adapter):
        issuer = "stub"

        def run_turn(self, request, budget):
            return run_flow(request)

    return StubAdapter


def build_proxy(directory, run_flow, *response_specs):
    proxy = Proxy(directory, *response_specs)
    proxy.replace_adapter(build_adapter(run_flow))
    return proxy


def build_emitting_flow(*events, stop=Stop.END):
    def run_flow(request):
        yield Emit(events)
        return Finish(stop)

    return run_flow


def get_done_items(events):
    return [event["item"] for event in events if event["type"] == "response.output_item.done"]


def get_output_text(events):
    return "".join(
        stream_event["delta"]
        for stream_event in events
        if stream_event["type"] == "response.output_text.delta"
    )


@pytest.mark.requirement("CORE-1")
async def test_bridge_renders_responses_stream(tmp_path):
    run_flow = build_emitting_flow(
        ReasoningDelta("Hm."),
        ProviderState("signature"),
        TextDelta("Two "),
        TextDelta("calls."),
        CallStart("a", "shell"),
        CallStart("b", "shell"),
        CallDelta("b", '{"n":2}'),
        CallDelta("a", '{"n":1}'),
    )

    events = await build_proxy(tmp_path, run_flow).stream_events(tools=[SHELL_TOOL])

    reasoning, message, first_call, second_call = items = get_done_items(events)
    assert [event["sequence_number"] for event in events] == list(range(len(events)))
    assert (events[0]["type"], events[-1]["type"]) == ("response.created", "response.completed")
    assert events[-1]["response"]["output"] == items
    assert reasoning["summary"][0]["text"] == "Hm."
    assert (message["content"][0]["text"], message["phase"]) == ("Two calls.", "commentary")
    assert (first_call["arguments"], second_call["arguments"]) == ('{"n":1}', '{"n":2}')
    assert first_call["call_id"] != second_call["call_id"]


@pytest.mark.requirement("CORE-1")
@pytest.mark.parametrize(
    ("arguments", "stop", "status"),
    [
        ('{"cmd":"rm -r', Stop.LENGTH, "incomplete"),
        ("", Stop.LENGTH, "incomplete"),
        ("{}", Stop.FILTER, "incomplete"),
        ('{"cmd":"rm -r', Stop.END, "failed"),
        ("[1]", Stop.END, "failed"),
    ],
)
async def test_invalid_call_is_not_closed(tmp_path, arguments, stop, status):
    run_flow = build_emitting_flow(
        CallStart(0, "shell"), CallDelta(0, arguments), CallEnd(0), stop=stop
    )

    events = await build_proxy(tmp_path, run_flow).stream_events(tools=[SHELL_TOOL])

    assert events[-1]["response"]["status"] == status
    assert get_done_items(events) == events[-1]["response"]["output"] == []


async def test_standalone_state_does_not_split_message(tmp_path):
    run_flow = build_emitting_flow(
        TextDelta("One "), ProviderState("signature"), TextDelta("answer.")
    )

    message, state = get_done_items(await build_proxy(tmp_path, run_flow).stream_events())

    assert (message["content"][0]["text"], message["phase"]) == ("One answer.", "final_answer")
    assert state["encrypted_content"]


@pytest.mark.requirement("CORE-2")
async def test_minimal_adapter_completes_turn(tmp_path):
    def run_flow(request):
        body = join_text(request.messages[0].parts).encode()
        return (yield Exchange(HttpRequest(URL, {}, body), TextParser))

    proxy = build_proxy(
        tmp_path, run_flow, ScriptedStream(b"Hel", b"lo", b"."), ScriptedStream(b"Hel")
    )

    complete_events, truncated_events = await proxy.stream_events(), await proxy.stream_events()

    assert proxy.requests[0].body == b"Hi"
    assert (get_output_text(complete_events), complete_events[-1]["type"]) == (
        "Hello",
        "response.completed",
    )
    assert truncated_events[-1]["type"] == "response.failed"


@pytest.mark.requirement("CORE-2")
async def test_adapter_retry_rules_apply(tmp_path):
    def refresh_request(request):
        token = yield Once("refresh", fetch_token())
        return replace(request, headers={"token": token})

    def fetch_token():
        return (yield Fetch(HttpRequest(URL, {}))).body

    def run_flow(request):
        rule = limit_retries(2, lambda failure: Retry(refresh_request(failure.request)))
        return (yield Exchange(HttpRequest(URL, {}), TextParser, [rule]))

    rejected_stream, early_failure_stream, late_failure_stream = (
        ScriptedStream(status=401),
        ScriptedStream(b"!"),
        ScriptedStream(b"Hi", b"!"),
    )
    proxy = build_proxy(
        tmp_path,
        run_flow,
        rejected_stream,
        b"one",
        early_failure_stream,
        b"two",
        ScriptedStream(b"Yes", b"."),
        late_failure_stream,
    )

    recovered_events, failed_events = await proxy.stream_events(), await proxy.stream_events()

    assert [request.headers.get("token") for request in proxy.requests[:5:2]] == [
        None,
        b"one",
        b"two",
    ]
    assert get_output_text(recovered_events) == "Yes"
    assert failed_events[-1]["type"] == "response.failed"
    assert len(proxy.requests) == 6, "no request is retried after output"


@pytest.mark.requirement("CORE-2")
@pytest.mark.parametrize(
    ("setting", "response_spec", "code"),
    [
        ("headerTimeoutSec", asyncio.Event, "upstream_timeout"),
        ("stallTimeoutSec", lambda: ScriptedStream(asyncio.Event()), "upstream_stall_timeout"),
    ],
)
async def test_provider_timeouts_apply(tmp_path, setting, response_spec, code):
    response = await Proxy(tmp_path, response_spec(), provider={setting: 0.02}).post_responses()

    assert (response.status_code, response.json()["error"]["code"]) == (504, code)


@pytest.mark.requirement("CORE-2")
async def test_bidirectional_adapter_completes_turn(tmp_path):
    def fetch_value():
        yield Save("blob", b"stored", 60)
        return [Send((yield Load("blob"))), Timer("never", None), Timer("immediate", 0)]

    class StubDuplexParser(DuplexParser):
        def start(self):
            return [Send(b"hello"), Timer("never", 60)]

        def feed(self, data):
            return [Perform(fetch_value())]

        def handle_timer(self, name):
            return [TextDelta(name), Finish()]

    def run_flow(request):
        return (yield Exchange(HttpRequest(URL, {}), StubDuplexParser))

    response_spec = ScriptedStream(b"blob?", asyncio.Event())

    assert (
        get_output_text(await build_proxy(tmp_path, run_flow, response_spec).stream_events())
        == "immediate"
    )
    assert (response_spec.written, response_spec.closed) == ([b"hello", b"stored"], "finished")


async def test_continuation_sums_usage(tmp_path):
    def run_flow(request):
        first_finish = yield Exchange(HttpRequest(URL, {}), TextParser)
        yield Emit([ItemBoundary()])
        return (yield Exchange(HttpRequest(URL, {}), TextParser)).add_previous_usage(first_finish)

    events = await build_proxy(
        tmp_path, run_flow, ScriptedStream(b"A", b"."), ScriptedStream(b"B", b".")
    ).stream_events()

    assert [item["phase"] for item in get_done_items(events)] == ["commentary", "final_answer"]
    assert events[-1]["response"]["usage"]["total_tokens"] == 10


async def test_cooldown_allows_single_probe(tmp_path):
    cooldown, release_event = Cooldown(), asyncio.Event()
    cooldown.extend_duration(0.001)

    def run_flow(request):
        return (yield Exchange(HttpRequest(URL, {}, cooldown=cooldown), TextParser))

    proxy = build_proxy(tmp_path, run_flow, release_event, *[b"."] * 3)
    turns = asyncio.gather(*(proxy.post_responses() for _ in range(3)))
    await asyncio.sleep(0.1)
    probe_count = len(proxy.requests)
    release_event.set()

    assert [response.status_code for response in await turns] == [200] * 3
    assert probe_count == 1


async def test_gather_returns_results_within_timeout(tmp_path):
    def fetch_result(max_bytes):
        return (yield Fetch(HttpRequest(URL, {}), max_bytes=max_bytes)).body

    def run_flow():
        return (
            yield Gather(
                [fetch_result(9), fetch_result(1), fetch_result(9)],
                max_concurrency=1,
                timeout_seconds=0.05,
            )
        )

    stalled_stream = ScriptedStream(asyncio.Event())
    proxy = Proxy(tmp_path, b"small", b"too large", stalled_stream)

    results = await Driver(proxy.resources, proxy.config.adapters["p"]).run_flow(run_flow())

    assert results == [b"small", None, None]
    assert stalled_stream.closed == "abandoned"


async def test_idle_stream_sends_heartbeats(tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "HEARTBEAT_INTERVAL_SECONDS", 0.02)
    resume_event = asyncio.Event()
    asyncio.get_running_loop().call_later(0.3, resume_event.set)

    events = await Proxy(
        tmp_path,
        ScriptedStream(build_chat_chunk(content="A"), resume_event, build_chat_stream("B")),
    ).stream_events()

    assert {"type": "response.heartbeat"} in events
    assert get_output_text(events) == "AB"


async def test_internal_error_log_omits_message(tmp_path, caplog):
    def run_flow(request):
        yield Emit([TextDelta("So far")])
        raise KeyError(join_text(request.messages[0].parts))

    events = await build_proxy(tmp_path, run_flow).stream_events(input="my private prompt")

    assert events[-1]["response"]["error"]["code"] == "internal_error"
    assert "KeyError" in caplog.text
    assert "private prompt" not in caplog.text


async def test_command_error_is_raised_in_flow(tmp_path):
    def run_flow(request):
        try:
            yield Exchange(HttpRequest(URL, {}), TextParser)
        except ProxyError as error:
            yield Emit([TextDelta(str(error.status))])
        return Finish()

    assert (
        get_output_text(
            await build_proxy(tmp_path, run_flow, ScriptedStream(status=418)).stream_events()
        )
        == "418"
    )
