"""Anthropic: OAuth, and incomplete stream termination by compatible services."""

from conformance.codecs import sse
from conformance.contracts.wires.anthropic import ANTHROPIC_WIRES, build_text_block
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_failed
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import SetHeader, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Reply, Step, Text
from conformance.wires.anthropic.reply import build_event
from conformance.wires.base import Setup

LENIENT_SETUP = Setup("own-loose")
OAUTH_SETUP = Setup("own-oauth", {"authMode": "oauth"})


@contract(
    "anthropic.oauth",
    level=PROFILE,
    why="Anthropic accepts an OAuth token only as a Bearer token with the beta flag.",
    requirements=["ANTH-2"],
    catches=SetHeader(Leg.TO_PROVIDER, "anthropic-beta", None),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=OAUTH_SETUP,
)
async def check_oauth(gateway: Gateway) -> None:
    """With `authMode: "oauth"`, the key is a Bearer token and the OAuth beta flag is sent."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    credentials = request.headers.get("x-api-key"), request.bearer_token
    expect_equal("`x-api-key` and the Bearer token", credentials, (None, gateway.route.key))
    betas = request.headers.get("anthropic-beta", "")
    expect("oauth-2025-04-20" in betas, "the OAuth flag in `anthropic-beta`", betas)


@contract(
    "anthropic.loose-ending",
    level=PROFILE,
    why="Compatible services omit `stop_reason` or `message_stop`, or append `[DONE]`.",
    catches=replace_reply(Reply(Text("Cold."), Ending.EARLY_CLOSE)),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
@each(
    ending={
        "no-message-stop": [build_event("message_delta", delta={"stop_reason": "end_turn"})],
        "no-stop-reason": [b"data:\n\n", sse.DONE, build_event("message_stop")],
    }
)
async def check_single_terminator(gateway: Gateway, ending: list[Step]) -> None:
    """Once all blocks are closed, either `stop_reason` or `message_stop` completes the turn."""
    reply = Reply(*build_text_block(0, "Cold."), *ending, Ending.CLEAN_EOF)

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold.")


@contract(
    "anthropic.stop-with-no-reason",
    level=PROFILE,
    why="With an open block or no `message_start`, the response may be truncated.",
    catches=replace_reply(Reply(Text("Cold."))),
    wires=ANTHROPIC_WIRES,
    dialects=RESPONSES,
    setup=LENIENT_SETUP,
)
@each(
    response={
        "open-block": Reply(Text("Cold"), build_event("message_stop"), Ending.CLEAN_EOF),
        "no-start": Canned(200, {}, [sse.encode_event({"type": "message_stop"}, "message_stop")]),
    }
)
async def check_missing_stop_reason(gateway: Gateway, response: Reply | Canned) -> None:
    """`message_stop` without `stop_reason` fails the turn in a block or before `message_start`."""
    expect_failed(await gateway.ask(QUESTION, upstream=response))
