"""The standard scenarios: the prompts of `wireproof record` and responses of `wireproof mock`."""

from dataclasses import dataclass

from conformance.harness.helpers import WEATHER_TOOL, build_object_schema
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Prompt, result, user
from conformance.model.script import (
    Ending,
    Fault,
    Refusal,
    Reply,
    Stop,
    StreamError,
    Text,
    Thinking,
    ToolCall,
)

_WEATHER_QUESTION = user("What is the weather in Oslo? Use the tool.")
_HISTORY_CALL = Call(WEATHER_TOOL.name, {"city": "Oslo"}, "call_oslo0001")


@dataclass(frozen=True)
class StandardScenario:
    """A prompt and its mock reply. `prompt` is None if no real request can trigger the reply."""

    prompt: Prompt | None
    reply: Reply | Refusal
    needs: Can = Can.NOTHING


SCENARIOS = {
    "text": StandardScenario(
        Prompt([user("What is the capital of Norway? Answer in one sentence.")]),
        Reply(Text("The capital", " of Norway", " is Oslo.")),
    ),
    "length": StandardScenario(
        Prompt([user("Tell a long story about a lighthouse.")], max_tokens=16),
        Reply(Text("The lighthouse", " had stood for"), Stop.LENGTH),
        Can.LENGTH_STOP,
    ),
    "non-ascii": StandardScenario(
        Prompt([user("Repeat this exactly: blåbær, 你好, Привет, 🌍")], max_tokens=32),
        Reply(Text("blåbær, ", "你好, ", "Привет, 🌍")),
    ),
    "tool-call": StandardScenario(
        Prompt([_WEATHER_QUESTION], tools=[WEATHER_TOOL]),
        Reply(ToolCall(WEATHER_TOOL.name, {"city": "Oslo"})),
    ),
    "tool-result": StandardScenario(
        Prompt(
            [_WEATHER_QUESTION, _HISTORY_CALL, result(_HISTORY_CALL, "Snow, -3 C")],
            tools=[WEATHER_TOOL],
        ),
        Reply(Text("It is snowing", " in Oslo.")),
    ),
    "structured": StandardScenario(
        Prompt(
            [user("Name the capital of Norway, as JSON.")],
            schema=build_object_schema(city={"type": "string"}) | {"additionalProperties": False},
        ),
        Reply(Text('{"city":', '"Oslo"}')),
        Can.OUTPUT_SCHEMA,
    ),
    "reasoning": StandardScenario(
        Prompt([user("What is 17 times 3?")], effort="low"),
        Reply(Thinking("Three tens and", " three sevens."), Text("51")),
        Can.REASONING,
    ),
    "unknown-model": StandardScenario(
        Prompt([user("Hello.")], model="no-such-model"),
        Refusal(Fault.NOT_FOUND, "The model was not found."),
    ),
    "cut": StandardScenario(None, Reply(Text("Delete every", " file exc"), Ending.EARLY_CLOSE)),
    "unfinished": StandardScenario(
        None, Reply(Text("Delete every", " file exc"), Ending.CLEAN_EOF), Can.TERMINAL_RECORD
    ),
    "stream-error": StandardScenario(
        None, Reply(Text("The answer is"), StreamError("The model broke."))
    ),
    "rate-limit": StandardScenario(
        None, Refusal(Fault.RATE_LIMITED, "Slow down.", {"retry-after": "1"})
    ),
}
