"""Chat Completions: parsing of responses that no specification covers."""

from conformance.codecs import sse
from conformance.contracts._response_expectation import (
    ResponseExpectation,
    build_failure_expectation,
)
from conformance.contracts.wires.chat import CHAT_WIRES, ERROR_MESSAGE
from conformance.contracts.wires.chat_calls import build_call_chunk
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetKey, drop_steps, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    CLOCK_TOOL,
    WEATHER_TOOL,
    build_clock_call,
    build_weather_call,
)
from conformance.model.answer import Usage
from conformance.model.conversation import RawItem
from conformance.model.json_data import Json, omit_none
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Frame, Reply, Stop, Text, Thinking, ToolCall
from conformance.wires.openai_chat.reply import build_chunk
from tests.reference_contracts.openai.vendors import GENERIC_SETUP

_ERROR = {"message": ERROR_MESSAGE}
_CACHE_WRITE_PATH = "response.usage.input_tokens_details.cache_write_tokens"
_WEATHER_ARGUMENTS, _CLOCK_ARGUMENTS = (
    build_weather_call().arguments_text,
    build_clock_call().arguments_text,
)


def _build_choices(*choices: Json) -> Frame:
    return Frame({"choices": choices})


def _build_call_entry(
    name: str | None = None, arguments: str | None = None, **fields: object
) -> Json:
    return {**fields, "function": omit_none(name=name, arguments=arguments)}


def _build_fragment_chunk(
    name: str | None = None, arguments: str | None = None, **fields: object
) -> Frame:
    return build_call_chunk(_build_call_entry(name, arguments, **fields))


def _build_usage_steps(**usage: object) -> list[Frame | Text]:
    return [Text("Cold."), Frame({"choices": [], "usage": usage})]


def _build_reasoning_usage_steps(total_tokens: int) -> list[Frame | Text]:
    return _build_usage_steps(
        prompt_tokens=700,
        completion_tokens=300,
        total_tokens=total_tokens,
        prompt_tokens_details={"cached_tokens": 64, "cache_write_tokens": 12},
        completion_tokens_details={"reasoning_tokens": 200},
    )


@contract(
    "chat.loose-chunks",
    level=PROFILE,
    why="Compatible servers send all of these, and text would be lost or duplicated.",
    catches=drop_steps(Frame),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
)
@each(
    row={
        "text": ResponseExpectation(
            [
                Frame(build_chunk({"content": "Cold"}).payload, "message"),
                b"data: \n\n",
                _build_choices(
                    {"index": 1, "delta": {"content": "Hot"}},
                    {"index": 0, "delta": {"content": " and"}, "message": {"content": "Cold and"}},
                ),
                build_chunk({}, "unspecified"),
                _build_choices({"delta": {"content": " clear."}, "usage": {"prompt_tokens": 40}}),
                Ending.CLEAN_EOF,
            ],
            [Text("Cold and clear.")],
            usage=Usage(40, 0),
        ),
        "reasoning": ResponseExpectation(
            [
                build_chunk({"content": [{"type": "thinking", "thinking": "It "}]}),
                build_chunk({"content": [{"type": "thinking", "thinking": [{"text": "is "}]}]}),
                build_chunk({"content": [{"type": "reasoning", "summary": [{"text": "late "}]}]}),
                build_chunk({"reasoning": "in ", "reasoning_details": [{"text": "in "}]}),
                build_chunk({"reasoning_details": [{"summary": "winter."}, {"format": "unknown"}]}),
                Text("Cold."),
            ],
            [Thinking("It is late in winter."), Text("Cold.")],
        ),
        "whole-message": ResponseExpectation(
            [
                _build_choices({"message": {"content": "Wait."}}),
                _build_choices(
                    {
                        "message": {
                            "tool_calls": [
                                _build_call_entry(CLOCK_TOOL.name),
                                _build_call_entry(WEATHER_TOOL.name),
                            ]
                        }
                    }
                ),
            ],
            [Text("Wait."), ToolCall(CLOCK_TOOL.name), ToolCall(WEATHER_TOOL.name)],
        ),
    }
)
async def check_chunk_variants(gateway: Gateway, row: ResponseExpectation) -> None:
    """Text and reasoning are read once, from the first choice, in any known field."""
    await row.check_response(gateway)


@contract(
    "chat.loose-endings",
    level=PROFILE,
    why=(
        "Such streams often continue to a normal ending, so truncated output would appear complete."
    ),
    catches=replace_reply(Reply(Text("Cold."))),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
)
@each(
    row={
        "text-event": build_failure_expectation(
            b"event: error\ndata: No memory.\n\n", error_text="No memory."
        ),
        "flat-event": build_failure_expectation(Frame(_ERROR, "error"), error_text=ERROR_MESSAGE),
        "flat-chunk": build_failure_expectation(
            Frame({"object": "error", **_ERROR}), error_text=ERROR_MESSAGE
        ),
        "beside-the-choice": build_failure_expectation(
            build_chunk({}, error=_ERROR), error_text=ERROR_MESSAGE
        ),
        "in-the-choice": build_failure_expectation(
            _build_choices({"delta": {}, "error": _ERROR}), error_text=ERROR_MESSAGE
        ),
        "x-groq": build_failure_expectation(
            build_chunk({}, x_groq={"error": ERROR_MESSAGE}), error_text=ERROR_MESSAGE
        ),
        "aborted": build_failure_expectation(
            *_build_reasoning_usage_steps(1000),
            build_chunk({}, "abort"),
            error_text="abort",
            usage=Usage(700, 300, cached=64, reasoning=200),
        ),
        "limit-then-stop": ResponseExpectation(
            [Text("Cold"), build_chunk({}, "length")], status="incomplete"
        ),
        "limit-before-a-name": ResponseExpectation(
            [_build_fragment_chunk(index=0, id="a"), Stop.LENGTH], [], "incomplete"
        ),
    }
)
async def check_ending_variants(gateway: Gateway, row: ResponseExpectation) -> None:
    """An error in any known field fails the turn with its message. `length` overrides `stop`."""
    await row.check_response(gateway)


@contract(
    "chat.no-choice-at-all",
    level=PROFILE,
    why="The model produced no response, and the client would get an empty success.",
    catches=replace_reply(Reply()),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
)
async def check_missing_choices(gateway: Gateway) -> None:
    """A stream that reaches `[DONE]` without a choice fails the turn."""
    stream = Canned(200, {"content-type": sse.CONTENT_TYPE}, [sse.DONE])

    await ResponseExpectation(stream, status="failed").check_response(gateway)


@contract(
    "chat.loose-fragments",
    level=PROFILE,
    why="A fragment that is assigned to the wrong call, or starts a new one, corrupts both.",
    catches=DropKey(Leg.FROM_PROVIDER, "id"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
)
@each(
    row={
        "by-id": ResponseExpectation(
            [
                _build_fragment_chunk(WEATHER_TOOL.name, id="a"),
                _build_fragment_chunk(CLOCK_TOOL.name, id="b"),
                _build_fragment_chunk(None, _WEATHER_ARGUMENTS, id="a"),
                _build_fragment_chunk(None, _CLOCK_ARGUMENTS),
            ],
            [build_weather_call(), build_clock_call()],
        ),
        "head-in-any-order": ResponseExpectation(
            [
                _build_fragment_chunk(index=0, id="a"),
                _build_fragment_chunk(None, _WEATHER_ARGUMENTS, index=0, id="later"),
                _build_fragment_chunk(WEATHER_TOOL.name, index=0),
                _build_fragment_chunk("get_", index=1),
                _build_fragment_chunk(CLOCK_TOOL.name, _CLOCK_ARGUMENTS[:4], index=1, id="b"),
                _build_fragment_chunk(CLOCK_TOOL.name, _CLOCK_ARGUMENTS[4:], index=1),
            ],
            [build_weather_call(), build_clock_call()],
            fields={"response.output.0.call_id": "a", "response.output.1.call_id": "b"},
        ),
        "ids-alone-differ": ResponseExpectation(
            [
                _build_fragment_chunk(CLOCK_TOOL.name, index=0, id=f"call_{letter}")
                for letter in "bac"
            ],
            [ToolCall(CLOCK_TOOL.name)] * 3,
        ),
        "names-alone-differ": ResponseExpectation(
            [
                *(
                    _build_fragment_chunk(WEATHER_TOOL.name, text, index=0)
                    for text in ('{"a":', '{"b":1}', "}", " ")
                ),
                _build_fragment_chunk(CLOCK_TOOL.name, index=0),
                _build_fragment_chunk(None, _CLOCK_ARGUMENTS, index=0),
                _build_fragment_chunk(WEATHER_TOOL.name, index=0),
            ],
            [
                ToolCall(WEATHER_TOOL.name, {"a": {"b": 1}}),
                build_clock_call(),
                ToolCall(WEATHER_TOOL.name),
            ],
        ),
        "words-after-a-name": ResponseExpectation(
            [
                _build_fragment_chunk(WEATHER_TOOL.name, index=0),
                Thinking("And the time."),
                _build_fragment_chunk(WEATHER_TOOL.name, _WEATHER_ARGUMENTS, index=0),
                _build_fragment_chunk(CLOCK_TOOL.name, index=1),
                Text("Wait."),
                _build_fragment_chunk(CLOCK_TOOL.name, index=2),
                build_chunk({"refusal": "No more."}),
            ],
            [
                build_weather_call(),
                Thinking("And the time."),
                ToolCall(CLOCK_TOOL.name),
                Text("Wait."),
                ToolCall(CLOCK_TOOL.name),
                Text("No more."),
            ],
        ),
        "function-call": ResponseExpectation(
            [
                build_chunk({"function_call": {"name": WEATHER_TOOL.name}}),
                build_chunk({"function_call": {"arguments": build_weather_call().arguments}}),
                _build_fragment_chunk(index=1),
            ],
            [build_weather_call()],
        ),
        "custom": ResponseExpectation(
            [build_call_chunk({"index": 0, "custom": {"name": "shell", "input": "ls"}})],
            [ToolCall("shell", "ls")],
            prompt_fields={"tools": [RawItem({"type": "custom", "name": "shell"})]},
        ),
    }
)
async def check_fragment_matching(gateway: Gateway, row: ResponseExpectation) -> None:
    """A fragment is matched to a call by `index`, by `id` or to the latest call.

    The order of items is preserved.
    """
    await row.check_response(gateway)


@contract(
    "chat.loose-usage",
    level=PROFILE,
    why=(
        "Clients use these counts for billing and compaction, so none may be invented or "
        "double-counted."
    ),
    catches=SetKey(Leg.TO_CLIENT, "output_tokens", 1),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=GENERIC_SETUP,
)
@each(
    row={
        "no-input": ResponseExpectation(
            _build_usage_steps(completion_tokens=9),
            usage=Usage(0, 9),
            fields={_CACHE_WRITE_PATH: 0},
        ),
        "reasoning-apart": ResponseExpectation(
            _build_reasoning_usage_steps(1200),
            usage=Usage(700, 500, cached=64, reasoning=200),
            fields={_CACHE_WRITE_PATH: 12},
        ),
        "other-total": ResponseExpectation(
            _build_reasoning_usage_steps(1300), usage=Usage(700, 300, cached=64, reasoning=200)
        ),
    }
)
async def check_usage_variants(gateway: Gateway, row: ResponseExpectation) -> None:
    """A missing count is 0.

    Reasoning tokens are added to the output only if `total_tokens` counts them separately.
    """
    await row.check_response(gateway)
