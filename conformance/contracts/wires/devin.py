"""Requirements that only Devin's wire has. Its framing is in `connect.py`."""

from conformance.codecs import connect
from conformance.harness.assertions import expect, expect_calls, expect_equal
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import Rewrite, SetHeader, drop_steps, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_clock_call, build_weather_call
from conformance.model import sources
from conformance.model.answer import Usage
from conformance.model.conversation import ReasoningBlock, result
from conformance.model.legs import Leg
from conformance.model.script import Fault, Frame, RawStop, Refusal, Reply, Text, Thinking
from conformance.wires.devin.reply import SIGNATURE_TYPE, build_delta, build_error_stream

DEVIN_WIRES = ["devin"]
_CHAT_PATH = "/exa.api_server_pb.ApiServerService/GetChatMessage"


@contract(
    "devin.call",
    level=MUST,
    why="The service rejects any other path or content type, and reads the key from the message.",
    source=sources.DEVIN_CLIENT,
    requirements=["DEVIN-1"],
    catches=SetHeader(Leg.TO_PROVIDER, "content-type", connect.UNARY_TYPE),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """`GetChatMessage` is a Connect stream of protobuf, with the key in its metadata."""
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    expect_equal("the path", upstream_request.request.path, _CHAT_PATH)
    expect_equal(
        "the content type",
        upstream_request.request.headers.get("content-type"),
        connect.STREAM_TYPE,
    )
    expect(
        upstream_request.key == gateway.route.key,
        "the key in the metadata",
        "a missing or different key",
    )


@contract(
    "devin.zero-temperature",
    level=SHOULD,
    why="The service is reported to fail on exactly 0, with an opaque internal error.",
    requirements=["DEVIN-1"],
    # Field 5 as a double, with any small value.
    catches=Rewrite(Leg.TO_PROVIDER, r"(?s)\x29.{6}\x1a\x3f", ")" + "\0" * 8),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
async def check_zero_temperature(gateway: Gateway) -> None:
    """A temperature of 0 is sent as a number just above it."""
    turn = await gateway.ask(QUESTION, temperature=0, may_reject=True)

    temperature = turn.upstream_request.body.configuration.temperature
    expect(0 < temperature <= 0.01, "a temperature just above 0", temperature)


@contract(
    "devin.fragments-by-id",
    level=SHOULD,
    why="According to one published schema, calls interleave. Their arguments would be mixed.",
    requirements=["DEVIN-1"],
    catches=drop_steps(Frame),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
async def check_fragments_by_id(gateway: Gateway) -> None:
    """An argument fragment that has an id belongs to that call, not to the newest."""
    calls = [build_weather_call(), build_clock_call()]
    call_headers = [{"id": call.id, "name": call.name} for call in calls]
    fragments = [
        {"id": call.id, "arguments_json": call.argument_fragments[index]}
        for index in (0, 1)
        for call in calls
    ]
    frames = (build_delta(delta_tool_calls=[fragment]) for fragment in call_headers + fragments)

    reply = Reply(*frames, RawStop("FUNCTION_CALL"))

    expect_calls(await gateway.ask(QUESTION, tools=TOOLS, upstream=reply), calls)


@contract(
    "devin.late-signature",
    level=SHOULD,
    why="Without its signature, the model's reasoning is lost between a call and its result.",
    requirements=["DEVIN-1"],
    catches=drop_steps(Frame),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
async def check_late_signature(gateway: Gateway) -> None:
    """A signature that comes after the call returns with its thinking, and with its type."""
    thinking = Thinking("Ask the tool.")
    signature = build_delta(delta_signature=thinking.signature, delta_signature_type=SIGNATURE_TYPE)
    reply = Reply(build_delta(delta_thinking=thinking.text), build_weather_call(), signature)
    first_turn = await gateway.ask(QUESTION, tools=TOOLS, effort="medium", upstream=reply)
    expect(len(first_turn.executable_calls) == 1, "one call", first_turn.outcome)

    second_turn = await gateway.follow_up(
        first_turn, result(first_turn.executable_calls[0], "Sleet")
    )

    expect_equal(
        "the reasoning",
        second_turn.sent.reasoning_blocks,
        [ReasoningBlock(thinking.text, thinking.signature)],
    )
    signature_types = [
        entry.signature_type for entry in second_turn.upstream_request.body.chat_message_prompts
    ]
    expect(
        SIGNATURE_TYPE in signature_types, f"the signature type {SIGNATURE_TYPE}", signature_types
    )


@contract(
    "devin.usage-snapshots",
    level=MUST,
    why="Summing the snapshots bills the user several times for one turn.",
    source=sources.DEVIN_CLIENT,
    requirements=["DEVIN-1"],
    catches=replace_reply(Reply(Text("Cold."), usage=Usage(300, 12))),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
)
async def check_cumulative_usage(gateway: Gateway) -> None:
    """Usage frames are running totals, so the last one is the turn's."""
    first_usage, second_usage = (
        build_delta(usage={"input_tokens": 100, "output_tokens": token_count})
        for token_count in (1, 4)
    )
    reply = Reply(first_usage, Text("Cold."), second_usage, usage=Usage(100, 7))

    usage = (await gateway.ask(QUESTION, upstream=reply)).usage

    expect_equal("input and output tokens", usage and (usage.input, usage.output), (100, 7))


@contract(
    "devin.disguised-limit",
    level=SHOULD,
    why="By its code alone, a temporary limit looks like an invalid key or an invalid request.",
    requirements=["DEVIN-1"],
    catches=replace_reply(Refusal(Fault.FORBIDDEN)),
    wires=DEVIN_WIRES,
    dialects=RESPONSES,
    own_route=True,
)
@each(
    error={
        "rate": ("permission_denied", "Reached message rate limit for this model."),
        "quota": ("failed_precondition", "Your weekly usage quota has been exhausted."),
    }
)
async def check_limit_error_codes(gateway: Gateway, error: tuple[str, str]) -> None:
    """A rate limit or an exhausted quota is reported as such, whatever the end frame's code."""
    turn = await gateway.ask(QUESTION, upstream=build_error_stream(*error))

    is_limit = turn.error and turn.error.type in ("rate_limit_error", "insufficient_quota")
    expect(turn.response.status == 429 or is_limit, "a 429, or its error type", turn.outcome)
