"""Retries are optional. A gateway that retries duplicates no output and honours delays."""

from conformance.clients.base import Grammar
from conformance.harness.assertions import expect, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.exchange import Upstream
from conformance.harness.fault_injection import (
    DuplicateRequests,
    Rewrite,
    TransformReply,
    duplicate_event,
    replace_reply,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    WEATHER_TOOL,
    build_partial_text,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.legs import Leg
from conformance.model.script import Ending, Fault, Refusal, Reply, StreamError, Text, Until

_SECOND_REPLY = Reply(Text("A second answer."))
_MAX_REQUEST_COUNT = 10


@contract(
    "retries.not-after-output",
    level=MUST,
    why="The client would receive the start of one response joined to all of another.",
    source=sources.DUPLICATE_STREAM_START,
    requirements=["RETRY-3"],
    catches=TransformReply(lambda _: Reply(*build_partial_text(), *_SECOND_REPLY.steps)),
    own_route=True,
)
@each(failure={"reset": Ending.RESET, "error": StreamError("Overloaded", Fault.OVERLOADED)})
async def check_no_retry_after_output(gateway: Gateway, failure: Ending | StreamError) -> None:
    """Once text has reached the client, no second attempt is appended to the same response."""
    turn = await gateway.ask(
        QUESTION, upstream=[Reply(*build_partial_text(), failure), _SECOND_REPLY]
    )

    is_concatenated = turn.response.contains_text("Delete") and turn.response.contains_text(
        "second answer"
    )
    expect(not is_concatenated, "text from one attempt", turn.outcome, evidence="second answer")


@contract(
    "retries.call-runs-once",
    level=MUST,
    why="Codex runs each done call, so a payment or a deletion would happen twice.",
    source=sources.HTTP_IDEMPOTENCY,
    requirements=["RETRY-3"],
    after=["tools.call"],
    catches=replace_reply(Reply(build_weather_call(), build_weather_call())),
    own_route=True,
)
async def check_no_duplicate_call(gateway: Gateway) -> None:
    """When the stream is lost after a call, the client is not given that call twice."""
    truncated_reply = Reply(
        build_weather_call(), Until(WEATHER_TOOL.name, timeout_seconds=0.05), Ending.RESET
    )

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=[truncated_reply, Reply(build_weather_call())]
    )

    expect(
        len(turn.executable_calls) <= 1,
        "at most one call",
        turn.executable_calls,
        evidence=WEATHER_TOOL.name,
    )


@contract(
    "retries.one-lifecycle",
    level=MUST,
    why="SDKs lose the response, or raise an exception, when a stream opens twice.",
    source=sources.DUPLICATE_STREAM_START,
    requirements=["CORE-3"],
    after=["grammar.opening"],
    catches=duplicate_event("response.created"),
    own_route=True,
)
async def check_single_stream_lifecycle(gateway: Gateway) -> None:
    """After an error that came before any text, the client still sees one stream."""
    overload_reply = Reply(StreamError("Overloaded", Fault.OVERLOADED))

    turn = await gateway.ask(QUESTION, upstream=[overload_reply, _SECOND_REPLY])

    for violation in turn.violations:
        is_repeat = violation.rule == Grammar.OPENING and "second" in violation.message
        expect(not is_repeat, "one opening event", violation.message, evidence=violation.evidence)
    # Without a retry, `completion.error-first` reports a completed turn.
    if turn.status == "completed" and len(turn.upstream) > 1:
        expect_equal("the text", turn.text, "A second answer.")


@contract(
    "retries.same-request",
    level=SHOULD,
    why="A request that is mutated in place loses or duplicates history on the second attempt.",
    requirements=["RETRY-1"],
    dialects=RESPONSES,
    catches=Rewrite(Leg.TO_PROVIDER, QUESTION, f"{QUESTION} {QUESTION}"),
    own_route=True,
)
async def check_identical_retry(gateway: Gateway) -> None:
    """Every attempt after a server error has the instructions, the question and the tools, once."""
    script: Upstream = [Refusal(Fault.SERVER_ERROR), _SECOND_REPLY]

    turn = await gateway.ask(QUESTION, instructions="Be terse.", tools=TOOLS, upstream=script)

    for prompt in (upstream_request.prompt for upstream_request in turn.upstream):
        counts = [prompt.all_text.count(QUESTION), prompt.all_text.count("Be terse.")]
        expect_equal("occurrences of the question and instructions:", counts, [1, 1])
        expect(prompt.find_tool(WEATHER_TOOL.name), "the tools in every attempt", prompt.tools)


@contract(
    "retries.bounded",
    level=SHOULD,
    why="Codex makes up to 30 attempts of its own, and the gateway's multiply them.",
    dialects=RESPONSES,
    catches=DuplicateRequests(_MAX_REQUEST_COUNT),
    own_route=True,
)
async def check_bounded_retries(gateway: Gateway) -> None:
    """A persistent server error causes at most ten requests."""
    turn = await gateway.ask(QUESTION, upstream=Refusal(Fault.SERVER_ERROR))

    expect(len(turn.upstream) <= _MAX_REQUEST_COUNT, "ten requests at most", len(turn.upstream))


@contract(
    "retries.not-when-invalid",
    level=SHOULD,
    why="An identical invalid request gets the same rejection, which only adds latency.",
    dialects=RESPONSES,
    catches=DuplicateRequests(),
    own_route=True,
)
async def check_no_retry_of_invalid_request(gateway: Gateway) -> None:
    """A request that the provider rejected as invalid is not sent again unchanged."""
    turn = await gateway.ask(QUESTION, upstream=Refusal(Fault.INVALID))

    bodies = [upstream_request.request.body for upstream_request in turn.upstream]
    expect(len(set(bodies)) == len(bodies), "no repeat", f"{len(bodies)} requests")


@contract(
    "retries.wait-as-told",
    level=SHOULD,
    why="An early retry is rejected again, and can get the key suspended.",
    requirements=["RETRY-1"],
    needs=Can.RETRY_AFTER,
    dialects=RESPONSES,
    catches=DuplicateRequests(),
    own_route=True,
    is_mostly_idle=True,
)
async def check_retry_delay(gateway: Gateway) -> None:
    """A gateway that retries a 429 first waits for the duration in `Retry-After`."""
    rate_limit_error = Refusal(Fault.RATE_LIMITED, headers={"retry-after": "1"})

    turn = await gateway.ask(QUESTION, upstream=[rate_limit_error, _SECOND_REPLY])

    for retry in turn.upstream[1:2]:
        delay_seconds = retry.received_at - turn.upstream[0].received_at
        expect(delay_seconds >= 0.9, "a wait of 1 s", f"a retry after {delay_seconds:.2f} s")
