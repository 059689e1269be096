"""Any sequence of neutral events gives a grammatical stream in each dialect."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.clients import DIALECTS
from conformance.fuzzing.strategies import texts
from conformance.harness.helpers import QUESTION, TOOLS
from conformance.harness.turn import parse_turn
from conformance.model.conversation import Prompt, user
from conformance.model.http import Response
from conformance.model.json_data import encode_json
from fuzz.inputs import scale_examples
from reference.model import events
from reference.model.errors import ProxyError
from reference.model.limits import Budget
from reference.model.tools import ToolRegistry
from reference.pipeline.bridge import Bridge
from reference.server import app

SERVER_DIALECTS = {dialect.name: dialect for dialect in app.DIALECTS.values()}
keys = st.integers(0, 1)
names = st.sampled_from([tool.name for tool in TOOLS] + ["undeclared", ""])
fragments = st.sampled_from(("{}", '{"a":', "1}", "", " ", "[]", '"'))
call_starts = st.builds(events.CallStart, keys, names, st.sampled_from(("", "id", "a:b")))
single_events = st.one_of(
    st.builds(events.TextDelta, texts, st.sampled_from((None, "commentary", "final_answer"))),
    st.builds(events.ReasoningDelta, texts),
    st.builds(events.RefusalDelta, texts),
    st.builds(events.ProviderState, texts, st.booleans()),
    st.just(events.ItemBoundary()),
    call_starts,
    st.builds(events.CallDelta, keys, fragments),
    st.builds(events.CallEnd, keys),
)
complete_calls = call_starts.map(
    lambda start: [start, events.CallDelta(start.key, '{"a":1}'), events.CallEnd(start.key)]
)
# Each inner list contains the events of one upstream read. An empty list is a heartbeat.
reads = st.lists(st.lists(single_events, max_size=2) | complete_calls, max_size=8)
endings = st.builds(events.Finish, st.sampled_from(events.Stop)) | st.none()


def build_client_turn(name, batches, finish, *, stream=True):
    dialect, tool_registry = DIALECTS[name], ToolRegistry()
    prompt = Prompt([user(QUESTION)], model="m", tools=TOOLS, effort="low", stream=stream)
    body = encode_json(dialect.build_body(prompt))
    fields = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
    fields.setdefault("model", msgspec.Raw(b'"m"'))  # Gemini has it in the URL
    _, writer = SERVER_DIALECTS[name].parse_request(body, fields, tool_registry)
    bridge = Bridge(writer, tool_registry, Budget(), stream=stream, issuer="fuzz", used_ids=set())
    output = b""
    try:
        for batch in batches:
            for event in batch:
                bridge.push_event(event)
            output += bridge.render_heartbeat() if stream and not batch else bridge.take_output()
        if finish is None:
            raise ProxyError("The provider failed.")
        output += bridge.render_finish(finish)
    except ProxyError as error:
        output += bridge.render_failure(error)
    return parse_turn(dialect, prompt, Response(200 if output else 502, body=output), [])


def summarize_turn(turn):
    calls = [(call.name, call.arguments) for call in turn.executable_calls]
    return turn.status, turn.text, turn.refusal, turn.reasoning, calls


@scale_examples(1)
@pytest.mark.parametrize("dialect", DIALECTS)
@given(batches=reads, finish=endings)
def test_arbitrary_events_produce_valid_stream(dialect, batches, finish):
    turn = build_client_turn(dialect, batches, finish)

    assert turn.status != "cut"
    assert not (turn.events and turn.violations)
    assert all(isinstance(call.arguments, dict) for call in turn.executable_calls)
    assert turn.status != "completed" or finish.stop is events.Stop.END


@scale_examples(0.5)
@pytest.mark.parametrize("dialect", DIALECTS)
@given(batches=reads, finish=endings)
def test_response_is_independent_of_batching_and_streaming(dialect, batches, finish):
    single_batch = [[event for batch in batches for event in batch]]

    turn = build_client_turn(dialect, batches, finish)

    assert summarize_turn(build_client_turn(dialect, single_batch, finish)) == summarize_turn(turn)
    if turn.status == "completed":
        assert summarize_turn(
            build_client_turn(dialect, single_batch, finish, stream=False)
        ) == summarize_turn(turn)


@pytest.mark.parametrize("stop", [events.Stop.LENGTH, events.Stop.FILTER])
def test_messages_stream_may_stop_inside_call(stop):
    partial_call = [events.CallStart(0, TOOLS[0].name), events.CallDelta(0, '{"a":')]

    turn = build_client_turn("messages", [partial_call], events.Finish(stop))

    assert (turn.status, turn.executable_calls, turn.violations) == ("incomplete", [], [])


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("next_output", ["call", "text"])
def test_output_after_truncated_call_keeps_stream_valid(dialect, next_output):
    partial_call = [events.CallStart(0, TOOLS[0].name), events.CallDelta(0, '{"a":')]
    complete_call = [events.CallStart(1, TOOLS[1].name), events.CallDelta(1, "{}")]
    next_events = complete_call if next_output == "call" else [events.TextDelta("Also:")]

    turn = build_client_turn(
        dialect, [partial_call, next_events], events.Finish(events.Stop.LENGTH)
    )

    assert (turn.status, turn.violations) == ("incomplete", [])
