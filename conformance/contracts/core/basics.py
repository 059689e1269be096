"""The simplest turns, which are prerequisites of all other contracts."""

from conformance.harness.assertions import expect, expect_completed, expect_requests
from conformance.harness.contract import MUST, ROOT, SHOULD, contract
from conformance.harness.fault_injection import (
    BufferOutput,
    DuplicateRequests,
    SetKey,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import Gateway, MissingFeature
from conformance.harness.helpers import QUESTION
from conformance.model import sources
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, Until


@contract(
    ROOT,
    level=MUST,
    why="No other contract can be evaluated on a route that does not relay text.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    requirements=["CORE-3", "CORE-10", "CHAT-7", "ANTH-9", "OLLAMA-4", "KIRO-3"],
    catches=drop_steps(Text),
)
async def check_text(gateway: Gateway) -> None:
    """The user's text reaches the provider, and the provider's text reaches the client."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold", " and ", "clear.")))

    expect(QUESTION in turn.sent.said_by("user"), "the user's text upstream", turn.sent.all_text)
    expect_completed(turn, "Cold and clear.")


@contract(
    "basics.whole-answer",
    level=MUST,
    why="A non-streaming client reads exactly one JSON document.",
    source=(sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
    requirements=["CORE-4", "KIRO-3"],
    catches=drop_steps(Text),
)
async def check_non_streaming_response(gateway: Gateway) -> None:
    """A non-streaming request receives the complete text in one document."""
    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold", " and clear.")), stream=False)

    expect_completed(turn, "Cold and clear.")


@contract(
    "basics.one-request",
    level=MUST,
    why="Every request to the provider is billed.",
    source=sources.HTTP_IDEMPOTENCY,
    requirements=["RETRY-3"],
    catches=DuplicateRequests(),
)
async def check_single_upstream_request(gateway: Gateway) -> None:
    """A successful turn sends exactly one request to the provider."""
    expect_requests(await gateway.ask(QUESTION), 1)


@contract(
    "basics.live-text",
    level=SHOULD,
    why="With a buffering gateway, the user sees no output until the response ends.",
    requirements=["OLLAMA-4"],
    catches=BufferOutput(),
    is_mostly_idle=True,
)
async def check_incremental_text(gateway: Gateway) -> None:
    """Text reaches the client while the provider's stream is still open."""
    # Long enough that the marker passes a filter that buffers a few characters.
    first_text = Text("Frost", " covers the whole city this morning, and the fjord is still. ")

    turn = await gateway.ask(QUESTION, upstream=Reply(first_text, Until("Frost"), Text("Wrap up.")))

    expect(turn.sent.stream, "a streaming upstream request", "a non-streaming request")
    expect(
        not turn.timed_out_waits, "the first text before the stream ends", "no text until the end"
    )


@contract(
    "basics.empty-answer",
    level=MUST,
    why="The client would treat generated filler as model output.",
    source=(sources.RESPONSES_TEXT_DELTA, sources.CHAT_CHUNK),
    catches=replace_reply(Reply(Text("(no content)"))),
    own_route=True,
)
async def check_empty_response(gateway: Gateway) -> None:
    """When the provider ends its turn with no output, the gateway adds no text or call."""
    turn = await gateway.ask(QUESTION, upstream=Reply())

    expect(not turn.text.strip() and not turn.calls, "no output", turn.outcome)


@contract(
    "basics.model-name",
    level=MUST,
    why="The provider rejects the gateway's model aliases, or bills another model.",
    source=(sources.CHAT_REQUEST, sources.MESSAGES_REQUEST),
    catches=SetKey(Leg.TO_PROVIDER, "model", "route/model"),
)
async def check_model_name(gateway: Gateway) -> None:
    """The upstream request names the route's model by the provider's own identifier."""
    turn = await gateway.ask(QUESTION)

    is_model_configured = ".model" in gateway.environment.target.read_template_text()
    if turn.sent.model != gateway.route.model and not is_model_configured:
        raise MissingFeature("the target never passes the gateway {{ route.model }}")
    expect(turn.sent.model == gateway.route.model, gateway.route.model, str(turn.sent.model))
