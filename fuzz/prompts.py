"""Strategies for realistic requests: interrupted, compacted, edited, or from another provider."""

from hypothesis import strategies as st

from conformance.fuzzing.strategies import generate_json_values, texts, tool_spec_lists
from conformance.harness.helpers import QUESTION, RED_IMAGE
from conformance.model.conversation import (
    Call,
    Media,
    Message,
    Named,
    ReasoningBlock,
    RemoteImage,
    Result,
    user,
)
from conformance.model.json_data import dumps
from conformance.model.signing import sign_text

_PDF = Media("application/pdf", "JVBERi0xLjQKJSVFT0YK")
_ids = st.sampled_from(("call_1", "call_2", "functions.get_weather:0", "x" * 80, "é 1"))
_names = st.sampled_from(("get_weather", "runQuery", "gone", "a.b c", "n" * 70))
_text_parts = st.lists(texts, min_size=1, max_size=2).map(tuple)
_media = st.sampled_from((RED_IMAGE, RED_IMAGE, RemoteImage("https://example.com/a.png"), _PDF))
_parts = _text_parts | st.lists(texts | _media, min_size=1, max_size=3).map(tuple)
_arguments = st.fixed_dictionaries({"value": generate_json_values(exact=True)})
_calls = st.builds(
    Call, _names, _arguments | _arguments.map(lambda arguments: dumps(arguments)[:-1]), _ids
)
_items = st.one_of(
    st.builds(Message, _parts, st.just("user")),
    st.builds(Message, _text_parts, st.sampled_from(("assistant", "developer", "system"))),
    st.builds(ReasoningBlock, texts),
    texts.map(lambda text: ReasoningBlock(text, sign_text(text))),
    _calls,
    st.builds(Result, _parts, _ids, st.booleans()),
)
_calls_with_results = st.tuples(_calls, _parts).map(
    lambda pair: [pair[0], Result(pair[1], pair[0].id)]
)
histories = st.lists(_items.map(lambda item: [item]) | _calls_with_results, max_size=5).map(
    lambda groups: [item for group in groups for item in group]
)


@st.composite
def generate_requests(draw):
    """Draw the items and fields for `Gateway.attempt`. One item is a plain user message."""
    items = draw(histories)
    items.insert(draw(st.integers(0, len(items))), user(QUESTION))
    tools = [tool_spec.tool for tool_spec in draw(tool_spec_lists)]
    choices = ("auto", "none", "required", *(Named(tool.name) for tool in tools))
    options = {
        "instructions": texts,
        "effort": st.sampled_from(("none", "minimal", "low", "high", "xhigh")),
        "temperature": st.sampled_from((0, 0.5, 1)),
        "top_p": st.sampled_from((0.5, 1)),
        "max_tokens": st.sampled_from((16, 1024, 30_000)),
        "stream": st.booleans(),
    }
    if tools:
        options |= {"tool_choice": st.sampled_from(choices), "parallel_calls": st.booleans()}
    return items, draw(st.fixed_dictionaries({"tools": st.just(tools)}, optional=options))
