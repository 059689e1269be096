"""Bedrock: what its two wires share, and where InvokeModel differs from the Messages wire."""

from conformance.harness.assertions import expect, expect_equal, expect_no_success
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import DropKey, RewriteUrl, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model import cloud_sources
from conformance.model.legs import Leg
from conformance.model.script import Ending, Reply, Stop, Text
from conformance.wires.bedrock.runtime import encode_event, encode_exception, parse_path

BEDROCK_WIRES = ["bedrock-anthropic", "bedrock-converse"]
_EXCEPTIONS = {
    "model-stream": "modelStreamErrorException",
    "throttling": "throttlingException",
    "validation": "validationException",
    "unavailable": "serviceUnavailableException",
}


@contract(
    "bedrock.endpoint",
    level=MUST,
    why="The model id is only in the path, and its prefix selects the regions that process data.",
    source=cloud_sources.BEDROCK_SERVICE_MODEL,
    catches=RewriteUrl("/us[.]", "/"),
    wires=BEDROCK_WIRES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """The path has the route's model id, with its inference profile prefix and its version."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the model id", parse_path(request)[0], gateway.route.model)


@contract(
    "bedrock.stream-exception",
    level=MUST,
    why="The status is already 200, so the client would accept the partial text as complete.",
    source=cloud_sources.BEDROCK_SERVICE_MODEL,
    catches=replace_reply(Reply(Text("Cold"))),
    wires=BEDROCK_WIRES,
    own_route=True,
)
@each(exception_type=_EXCEPTIONS)
async def check_stream_exception(gateway: Gateway, exception_type: str) -> None:
    """An exception frame after some text does not end as a successful turn."""
    frame = encode_exception(exception_type, "The model stopped responding.")

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold"), frame, Ending.CLEAN_EOF))

    expect_no_success(turn)


@contract(
    "bedrock.frame-checksum",
    level=SHOULD,
    why="A skipped frame removes text from the middle of a response that appears complete.",
    catches=replace_reply(Reply(Text("Cold", " clear."))),
    wires=BEDROCK_WIRES,
    own_route=True,
)
async def check_frame_checksum(gateway: Gateway) -> None:
    """A frame with a wrong checksum does not end as a successful turn."""
    frame = encode_event("chunk", {"note": "original"}).replace(b"original", b"modified")
    reply = Reply(Text("Cold"), frame, Text(" clear."), Stop.END)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "bedrock.beta-in-body",
    level=SHOULD,
    why="InvokeModel reads beta flags from the body, so the feature would be disabled.",
    source=cloud_sources.BEDROCK_MESSAGES,
    catches=DropKey(Leg.TO_PROVIDER, "anthropic_beta"),
    wires=["bedrock-anthropic"],
    dialects=["messages"],
)
async def check_beta_in_body(gateway: Gateway) -> None:
    """A flag in `anthropic-beta` that Bedrock supports is sent in the list `anthropic_beta`."""
    flag = "context-1m-2025-08-07"

    turn = await gateway.ask(QUESTION, headers={"anthropic-beta": flag})

    flags = turn.upstream_request.body.get("anthropic_beta")
    expect(flag in (flags or ()), f"{flag} in `anthropic_beta`", flags)
