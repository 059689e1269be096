"""The `webSearchSidecar` setting. One route serves both the main model and the search model."""

from conformance.harness.assertions import expect, expect_calls, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, contract, each
from conformance.harness.fault_injection import SetKey, drop_steps, override_prompt, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    STREAM_MODES,
    TOOLS,
    build_results,
    build_weather_call,
)
from conformance.model.answer import Usage
from conformance.model.conversation import RawItem
from conformance.model.legs import Leg
from conformance.model.script import CitedText, Ending, Fault, Refusal, Reply, Text, ToolCall
from conformance.model.search import Source, WebSearch
from conformance.upstream.provider import Scripted
from conformance.wires.base import Setup
from conformance.wires.upstream_request import UpstreamRequest

_SEARCH_MODEL = "gpt-5-search-api"
_SIDECAR_SETTINGS = {"provider": "{route}", "model": _SEARCH_MODEL, "maxSearchesPerTurn": 2}
_CONTRACT_SCOPE = {
    "level": PROFILE,
    "wires": ["openai-chat"],
    "dialects": ("responses", "messages"),
    "setup": Setup("own-sidecar", {"webSearchSidecar": _SIDECAR_SETTINGS}),
}
_SOURCE = Source("https://weather.example/oslo", "Oslo forecast")
_SEARCH_REPLY = Reply(CitedText(_SOURCE, "It is -3 degrees."), usage=Usage(200, 20))
_FINAL_REPLY = Reply(Text("Cold."), usage=Usage(3000, 300))


def _build_search_call(gateway: Gateway) -> ToolCall:
    # The token routes the sidecar's request to this case.
    return ToolCall("web_search", {"query": f"Oslo {gateway.registration.token}"})


@contract(
    "sidecar.search",
    why="A model without search can then serve a client that offers the tool.",
    catches=drop_steps(CitedText),
    **_CONTRACT_SCOPE,
)
@each(stream=STREAM_MODES)
async def check_sidecar_search(gateway: Gateway, stream: bool) -> None:
    """A search runs on the sidecar, the model and the client receive it, and usage adds up."""
    call = _build_search_call(gateway)
    replies = [Reply(call, usage=Usage(10, 1)), _SEARCH_REPLY, _FINAL_REPLY]

    turn = await gateway.ask(QUESTION, upstream=replies, web_search=WebSearch(), stream=stream)

    expect_completed(turn, "Cold.")
    expect_calls(turn, [])
    sidecar_prompt = turn.upstream[1].prompt
    expect_equal("the sidecar's model", sidecar_prompt.model, _SEARCH_MODEL)
    expect(QUESTION not in sidecar_prompt.all_text, "only the query", sidecar_prompt.all_text)
    result_text = turn.sent.results[0].text
    expect("-3 degrees" in result_text and _SOURCE.url in result_text, "the findings", result_text)
    urls = [source.url for search in turn.searches for source in search.sources]
    expect_equal("the sources", urls, [_SOURCE.url])
    expect_equal("the usage", turn.usage and (turn.usage.input, turn.usage.output), (3210, 321))


@contract(
    "sidecar.failure",
    why="The model can still answer without the search.",
    catches=replace_reply(Refusal(Fault.SERVER_ERROR)),
    **_CONTRACT_SCOPE
    | {
        "setup": Setup(
            "own-sidecar-timeout", {"webSearchSidecar": _SIDECAR_SETTINGS | {"timeoutMs": 300}}
        )
    },
)
@each(failure={"error": Refusal(Fault.SERVER_ERROR), "timeout": Reply(Text("It"), Ending.SILENCE)})
async def check_sidecar_failure(gateway: Gateway, failure: Refusal | Reply) -> None:
    """A search that fails or times out is an error result, and the turn completes."""

    def select_reply(upstream_request: UpstreamRequest) -> Refusal | Reply:
        return failure if upstream_request.prompt.model == _SEARCH_MODEL else _FINAL_REPLY

    replies: list[Scripted] = [Reply(_build_search_call(gateway)), select_reply]

    turn = await gateway.ask(QUESTION, upstream=replies, web_search=WebSearch())

    expect_completed(turn, "Cold.")
    expect_equal("the failed searches", [search.has_failed for search in turn.searches], [True])
    expect("failed" in turn.sent.results[0].text, "an error result", turn.sent.all_text)


@contract(
    "sidecar.limit",
    why="Each search is billed, and a model may never stop searching.",
    catches=override_prompt(web_search=WebSearch(max_uses=1)),
    **_CONTRACT_SCOPE,
)
async def check_sidecar_limit(gateway: Gateway) -> None:
    """At most `maxSearchesPerTurn` searches run, and then the model must answer."""

    def select_reply(upstream_request: UpstreamRequest) -> Reply:
        prompt = upstream_request.prompt
        if prompt.model == _SEARCH_MODEL:
            return _SEARCH_REPLY
        return _FINAL_REPLY if prompt.tool_choice == "none" else Reply(_build_search_call(gateway))

    turn = await gateway.ask(QUESTION, upstream=[select_reply], web_search=WebSearch(max_uses=8))

    expect_completed(turn, "Cold.")
    models = [upstream_request.prompt.model for upstream_request in turn.upstream]
    expect_equal("the number of searches", models.count(_SEARCH_MODEL), 2)


@contract(
    "sidecar.replay",
    why="The client executes its own call first, so the model reads the findings a turn later.",
    catches=drop_steps(CitedText),
    **_CONTRACT_SCOPE,
)
async def check_sidecar_replay(gateway: Gateway) -> None:
    """A search beside a client call ends the turn, and its findings are in the next request."""
    call = build_weather_call()
    replies = [Reply(_build_search_call(gateway), call), _SEARCH_REPLY]
    first_turn = await gateway.ask(QUESTION, upstream=replies, web_search=WebSearch(), tools=TOOLS)
    expect_calls(first_turn, [call])

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Windy."))

    text = second_turn.sent.all_text
    expect(text.count("-3 degrees") == 1, "the findings, once", text)


@contract(
    "sidecar.no-live-search",
    why="The user disabled web access, and this sidecar has only live search.",
    catches=SetKey(Leg.TO_GATEWAY, "external_web_access", True),
    **_CONTRACT_SCOPE | {"dialects": ("responses",)},
)
async def check_sidecar_offline_search(gateway: Gateway) -> None:
    """`web_search` without external access is not offered to the model."""
    tool = RawItem({"type": "web_search", "external_web_access": False})

    turn = await gateway.ask(QUESTION, tools=[*TOOLS, tool])

    expect_equal("the number of functions", len(turn.sent.functions), len(TOOLS))
