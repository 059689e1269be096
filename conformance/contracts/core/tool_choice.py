"""Each constraint on tool use reaches the provider, or the request is rejected."""

from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_refused
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import CLOCK_TOOL, QUESTION, TOOLS, WEATHER_TOOL, get_declared_tool
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import AllowedTools, Named, Prompt

_PREREQUISITES = ["declare.tools"]
_DROPPED_CHOICE_FAULT = override_prompt(tool_choice=None)


def _list_callable_tools(prompt: Prompt) -> list[str]:
    """Return the names of the `TOOLS` that `prompt` permits the model to call."""
    match prompt.tool_choice:
        case "none":
            permitted_names: tuple[str, ...] = ()
        case Named(name):
            permitted_names = (name,)
        case AllowedTools(names):
            permitted_names = names
        case _:
            permitted_names = tuple(tool.name for tool in prompt.functions)
    return [
        tool.name for tool in TOOLS if any(name.endswith(tool.name) for name in permitted_names)
    ]


def _is_forced(prompt: Prompt) -> bool:
    return prompt.tool_choice == "required" or isinstance(prompt.tool_choice, Named)


@contract(
    "choice.auto",
    level=MUST,
    why="A model that must call a tool can never end its turn.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    requirements=["CHAT-2", "OLLAMA-9"],
    after=_PREREQUISITES,
    catches=override_prompt(tool_choice="required"),
)
async def check_auto_choice(gateway: Gateway) -> None:
    """With `auto`, the model may call any tool, or none."""
    prompt = (await gateway.ask(QUESTION, tools=TOOLS, tool_choice="auto")).sent

    expect(not _is_forced(prompt), "an unforced choice", prompt.tool_choice)
    expect_equal(
        "callable tools", _list_callable_tools(prompt), [WEATHER_TOOL.name, CLOCK_TOOL.name]
    )


@contract(
    "choice.none",
    level=MUST,
    why="The model would run tools in a turn where the client forbade them.",
    source=sources.LOST_TOOL_CHOICE,
    requirements=["CHAT-2", "OLLAMA-9"],
    after=_PREREQUISITES,
    catches=_DROPPED_CHOICE_FAULT,
)
async def check_none_choice(gateway: Gateway) -> None:
    """With `none`, the upstream request has that choice, or has no tools."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, tool_choice="none", may_reject=True)

    expect_equal("callable tools", _list_callable_tools(turn.sent), [])


@contract(
    "choice.required",
    level=MUST,
    why="A client that parses only calls would get prose.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    requirements=["CHAT-2"],
    needs=Can.FORCED_TOOLS,
    after=[*_PREREQUISITES, "choice.none"],
    catches=_DROPPED_CHOICE_FAULT,
)
async def check_required_choice(gateway: Gateway) -> None:
    """With `required`, the upstream request requires a tool call."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, tool_choice="required", may_reject=True)

    expect_equal("the tool choice", turn.sent.tool_choice, "required")


@contract(
    "choice.named",
    level=MUST,
    why="Structured extraction depends on this, and would get another tool or prose.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    requirements=["CHAT-2"],
    needs=Can.FORCED_TOOLS,
    after=[*_PREREQUISITES, "choice.required"],
    catches=override_prompt(tool_choice="required"),
)
async def check_named_choice(gateway: Gateway) -> None:
    """With a named tool, the model must call that one."""
    turn = await gateway.ask(
        QUESTION, tools=TOOLS, tool_choice=Named(CLOCK_TOOL.name), may_reject=True
    )

    expect(_is_forced(turn.sent), "a forced call", turn.sent.tool_choice)
    expect_equal("callable tools", _list_callable_tools(turn.sent), [CLOCK_TOOL.name])


@contract(
    "choice.cannot-force",
    level=SHOULD,
    why="The client would assume that a call is guaranteed, when it is not.",
    requirements=["OLLAMA-9"],
    lacks=Can.FORCED_TOOLS,
    after=_PREREQUISITES,
    catches=_DROPPED_CHOICE_FAULT,
)
async def check_unsupported_forced_choice(gateway: Gateway) -> None:
    """On a wire that cannot force a call, `required` is rejected and not ignored."""
    expect_refused(await gateway.attempt(QUESTION, tools=TOOLS, tool_choice="required"))


@contract(
    "choice.allowed-subset",
    level=MUST,
    why="The client excluded a tool deliberately, as in a read-only mode.",
    source=(sources.LOST_TOOL_CHOICE, sources.RESPONSES_ALLOWED_TOOLS),
    dialects=["responses", "chat", "gemini"],
    after=[*_PREREQUISITES, "choice.none"],
    catches=_DROPPED_CHOICE_FAULT,
)
async def check_allowed_tools(gateway: Gateway) -> None:
    """With `allowed_tools`, the model can call only those."""
    choice = AllowedTools((CLOCK_TOOL.name,))

    turn = await gateway.ask(QUESTION, tools=TOOLS, tool_choice=choice, may_reject=True)

    expect_equal("callable tools", _list_callable_tools(turn.sent), [CLOCK_TOOL.name])


@contract(
    "choice.one-call",
    level=MUST,
    why="A client that handles one call per turn leaves the others without results.",
    source=sources.LOST_TOOL_CHOICE,
    needs=Can.SINGLE_CALL,
    after=_PREREQUISITES,
    catches=override_prompt(parallel_calls=None),
)
async def check_parallel_calls_disabled(gateway: Gateway) -> None:
    """When the client disables parallel calls, the upstream request disables them too."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, parallel_calls=False, may_reject=True)

    expect_equal("parallel calls", turn.sent.parallel_calls, False)


@contract(
    "choice.none-and-one-call",
    level=MUST,
    why="Anthropic rejects the combination, and agent frameworks send both.",
    source=sources.NONE_WITH_PARALLEL_FLAG,
    needs=Can.SINGLE_CALL,
    dialects=RESPONSES,
    after=["choice.none"],
    expected_violations=["AN19"],
    catches=_DROPPED_CHOICE_FAULT,
)
async def check_none_choice_without_parallel_calls(gateway: Gateway) -> None:
    """`none` together with the one-call limit gives a request that is accepted."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, tool_choice="none", parallel_calls=False)

    expect_equal("callable tools", _list_callable_tools(turn.sent), [])


@contract(
    "choice.without-tools",
    level=MUST,
    why="Codex sends this when it compacts, and Chat services reject a choice without tools.",
    source=sources.CHOICE_WITHOUT_TOOLS,
    dialects=RESPONSES,
    expected_violations=["OC7"],
    catches=override_prompt(tools=TOOLS),
)
@each(extra={"absent": {}, "empty": {"tools": []}})
async def check_choice_without_tools(gateway: Gateway, extra: dict[str, object]) -> None:
    """`tool_choice: "auto"` with no tools gives a request that is accepted, and has none."""
    turn = await gateway.ask(QUESTION, tool_choice="auto", parallel_calls=True, extra=extra)

    expect_completed(turn)
    expect_equal("callable tools", _list_callable_tools(turn.sent), [])


@contract(
    "choice.forced-with-reasoning",
    level=SHOULD,
    why="Anthropic rejects a forced tool with thinking enabled. Dropping the choice gives prose.",
    needs=Can.FORCED_TOOLS | Can.EFFORT,
    dialects=RESPONSES,
    after=["choice.named"],
    expected_violations=["AN10"],
    catches=_DROPPED_CHOICE_FAULT,
)
async def check_forced_choice_with_effort(gateway: Gateway) -> None:
    """A named tool together with an effort is accepted, with the tool still forced."""
    choice = Named(CLOCK_TOOL.name)

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, tool_choice=choice, effort="low", may_reject=True
    )

    expect(_is_forced(turn.sent), "a forced call", turn.sent.tool_choice)
    get_declared_tool(turn.sent, CLOCK_TOOL.name)
