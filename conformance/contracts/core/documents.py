"""A provider that responds with one JSON document, regardless of the `stream` flag."""

from collections.abc import Callable
from dataclasses import replace

from conformance.harness.assertions import expect_calls, expect_equal, expect_no_success
from conformance.harness.contract import RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION, TOOLS, build_clock_call, build_weather_call
from conformance.model import sources
from conformance.model.answer import Usage
from conformance.model.json_data import Json
from conformance.model.script import Canned, Reply, Stop, Text, Thinking, build_json_response
from conformance.wires import include_envelopes
from conformance.wires.upstream_request import UpstreamRequest

_JSON_WIRES = include_envelopes(
    "openai-chat", "openai-responses", "anthropic", "google", "ollama-native"
)


def _build_document_renderer(gateway: Gateway, reply: Reply) -> Callable[[UpstreamRequest], Canned]:
    def render_document(upstream_request: UpstreamRequest) -> Canned:
        return gateway.wire.render_reply(
            replace(upstream_request, prompt=replace(upstream_request.prompt, stream=False)), reply
        )

    return render_document


@contract(
    "documents.unasked",
    level=SHOULD,
    why="Caches and compatible servers ignore `stream`, and the response is still billed.",
    wires=_JSON_WIRES,
    dialects=["chat"],
    catches=replace_reply(Reply()),
)
async def check_document_response(gateway: Gateway) -> None:
    """A non-streaming client receives the text, calls and usage of a provider's JSON document."""
    calls = [build_weather_call(), build_clock_call()]
    reply = Reply(Thinking("Both."), Text("One moment."), *calls, usage=Usage(12345, 67))

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, stream=False, upstream=_build_document_renderer(gateway, reply)
    )

    expect_calls(turn, calls)
    expect_equal("the text", turn.text, "One moment.")
    expect_equal("the usage", turn.usage and (turn.usage.input, turn.usage.output), (12345, 67))


@contract(
    "documents.cut-off",
    level=SHOULD,
    why="An agent would act on a truncated or empty response.",
    after=["documents.not-an-answer"],
    wires=_JSON_WIRES,
    dialects=RESPONSES,
    catches=replace_reply(Reply(Text("Delete every"))),
)
async def check_document_stop_reason(gateway: Gateway) -> None:
    """A document that stops at the token limit never completes, even for a streaming request."""
    reply = Reply(Text("Delete every"), Stop.LENGTH)

    expect_no_success(
        await gateway.ask(QUESTION, upstream=_build_document_renderer(gateway, reply))
    )


@contract(
    "documents.cut-call",
    level=SHOULD,
    why="The document presents partial arguments as a complete object, and Codex executes it.",
    wires=include_envelopes("anthropic"),
    dialects=RESPONSES,
    catches=replace_reply(Reply(build_weather_call())),
)
async def check_document_truncated_call(gateway: Gateway) -> None:
    """In a document that stops at the token limit, the last block's call is not executable."""
    reply = Reply(Thinking("Hm."), Text("Looking."), build_weather_call("Os"), Stop.LENGTH)

    turn = await gateway.ask(
        QUESTION, tools=TOOLS, upstream=_build_document_renderer(gateway, reply)
    )

    expect_equal("the calls to run", turn.executable_calls, [])


@contract(
    "documents.not-an-answer",
    level=SHOULD,
    why="A proxy's own JSON with status 200 would be treated as empty model output.",
    source=sources.ERROR_BODY_AS_SUCCESS,
    after=["completion.no-answer"],
    wires=_JSON_WIRES,
    dialects=RESPONSES,
    own_route=True,
    catches=replace_reply(Reply()),
)
@each(
    body={
        "error": {"type": "error", "error": {"type": "api_error", "message": "No backend is up."}},
        "other": {"ok": False},
    }
)
async def check_non_protocol_document(gateway: Gateway, body: Json) -> None:
    """A status-200 document that contains an error, or no record of the wire, never completes."""
    expect_no_success(await gateway.ask(QUESTION, upstream=build_json_response(body)))
