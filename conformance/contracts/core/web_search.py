"""Web search that the provider executes, citations, and other provider-executed tools."""

from conformance.harness.assertions import (
    downgrade_if,
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import Rewrite, drop_steps, override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    STREAM_MODES,
    TOOLS,
    build_results,
    build_weather_call,
)
from conformance.harness.turn import Turn
from conformance.model.capabilities import Can
from conformance.model.conversation import RawItem
from conformance.model.json_data import dumps
from conformance.model.legs import Leg
from conformance.model.script import CitedText, Frame, Reply, Text
from conformance.model.search import Search, Source, WebSearch
from conformance.wires.anthropic.reply import build_block_events
from conformance.wires.base import Setup
from conformance.wires.google.reply import build_chunk
from conformance.wires.openai_responses.reply import build_item_events

_OPENAI_TYPES = "https://github.com/openai/openai-python/blob/main/src/openai/types"
_ANTHROPIC_TYPES = (
    "https://github.com/anthropics/anthropic-sdk-python/blob/main/src/anthropic/types"
)
_TOOL_TYPES = (
    f"{_OPENAI_TYPES}/responses/web_search_tool_param.py",
    f"{_ANTHROPIC_TYPES}/web_search_tool_20250305_param.py",
)
_CITATION_REPORT = "https://github.com/agentgateway/agentgateway/pull/3515"
_SEARCH_REPORT = "https://github.com/router-for-me/CLIProxyAPI/issues/364"

# The dialects with a search tool and search items. Chat Completions has only options and citations.
_TOOL_DIALECTS = ("responses", "messages")
_FORECAST_SOURCE = Source("https://weather.example/oslo", "Oslo forecast")
_ARCHIVE_SOURCE = Source("https://archive.example/oslo", "Oslo climate")
_SEARCH = Search("weather in Oslo", (_FORECAST_SOURCE, _ARCHIVE_SOURCE))
_CITED_SPAN = "it is -3 °C"
# The non-ASCII prefix makes byte, UTF-16 and code point offsets differ.
_CITED_STEPS = (
    Text("Blåbær 🫐: "),
    CitedText(_FORECAST_SOURCE, "it is ", "-3 °C"),
    Text(" today."),
)
_FULL_TEXT = "".join(step.text for step in _CITED_STEPS)
_DROP_SEARCH_TOOL_FAULT = override_prompt(web_search=None)
_SEARCH_OPTIONS = {
    "allowed_domains": WebSearch(allowed_domains=("weather.example",)),
    "blocked_domains": WebSearch(blocked_domains=("archive.example",)),
    "user_location": WebSearch(city="Tromsø"),
    "max_uses": WebSearch(max_uses=2),
}


def _expect_named_rejection(turn: Turn, *names: str) -> None:
    message = turn.error.message if turn.error else ""
    is_named = not turn.upstream and any(name in message for name in names)
    expect(is_named, f"a rejection that names {' or '.join(names)}", turn.outcome)


@contract(
    "web-search.declared",
    level=SHOULD,
    why="The model would answer from memory, although the provider can search.",
    source=(*_TOOL_TYPES, _SEARCH_REPORT),
    needs=Can.WEB_SEARCH,
    catches=_DROP_SEARCH_TOOL_FAULT,
)
async def check_search_declaration(gateway: Gateway) -> None:
    """The client's web search reaches the provider as its own search tool, beside any functions."""
    turn = await gateway.ask(QUESTION, web_search=WebSearch(), tools=TOOLS)

    expect(turn.sent.web_search, "the provider's search tool", "a request without it")
    expect_equal("the number of functions", len(turn.sent.functions), len(TOOLS))


@contract(
    "web-search.chat-model",
    level=SHOULD,
    why="A Chat Completions search model takes the user's location in `web_search_options`.",
    source=f"{_OPENAI_TYPES}/chat/completion_create_params.py",
    wires=["openai-chat"],
    setup=Setup("search-model", model="gpt-5-search-api"),
    catches=_DROP_SEARCH_TOOL_FAULT,
)
async def check_chat_search_model(gateway: Gateway) -> None:
    """Web search reaches a Chat Completions search model as `web_search_options`."""
    # Gemini's search tool has no location.
    search = WebSearch() if gateway.dialect.name == "gemini" else _SEARCH_OPTIONS["user_location"]

    turn = await gateway.ask(QUESTION, web_search=search)

    expect_equal("the search options", turn.sent.web_search, search)


@contract(
    "web-search.options",
    level=MUST,
    why="A dropped option searches excluded sites, or exceeds the client's cost limit.",
    source=_TOOL_TYPES,
    needs=Can.WEB_SEARCH,
    dialects=_TOOL_DIALECTS,
    after=["web-search.declared"],
    catches=override_prompt(web_search=WebSearch()),
)
@each(option=list(_SEARCH_OPTIONS))
async def check_search_options(gateway: Gateway, option: str) -> None:
    """A search option reaches the provider, or the request is rejected with the option's name."""
    search = _SEARCH_OPTIONS[option]

    turn = await gateway.attempt(QUESTION, web_search=search)

    if turn.upstream:
        # Omitting the tool loses the search, but does not violate the restriction.
        # Only Anthropic has an exact equivalent of `max_uses`.
        with downgrade_if(turn.sent.web_search is None or option == "max_uses"):
            expect_equal("the search options", turn.sent.web_search, search)
    else:
        _expect_named_rejection(turn, option, option.replace("max_uses", "max_tool_calls"))


@contract(
    "web-search.required",
    level=SHOULD,
    why="The client would present an answer from memory as the result of a search.",
    source=_TOOL_TYPES,
    lacks=Can.WEB_SEARCH,
    dialects=_TOOL_DIALECTS,
    catches=_DROP_SEARCH_TOOL_FAULT,
)
async def check_required_search(gateway: Gateway) -> None:
    """On a wire without search, a required search is forwarded or is rejected by name."""
    turn = await gateway.attempt(QUESTION, web_search=WebSearch(is_forced=True), tools=TOOLS)

    # A gateway may run the search itself, through a function that it declares.
    if not (turn.upstream and (turn.sent.web_search or len(turn.sent.functions) > len(TOOLS))):
        _expect_named_rejection(turn, "web_search")


@contract(
    "web-search.results",
    level=SHOULD,
    why="Clients display each query and its sources. Claude Code reads only the result block.",
    source=_SEARCH_REPORT,
    needs=Can.WEB_SEARCH,
    dialects=(*_TOOL_DIALECTS, "gemini"),
    after=["web-search.declared"],
    catches=drop_steps(Search),
)
@each(stream=STREAM_MODES)
async def check_search_results(gateway: Gateway, stream: bool) -> None:
    """A search reaches the client as a search item with its query and sources, not as a call."""
    reply = Reply(_SEARCH, *_CITED_STEPS)

    turn = await gateway.ask(QUESTION, upstream=reply, web_search=WebSearch(), stream=stream)

    expect_completed(turn, _FULL_TEXT)
    expect_calls(turn, [])
    searches = [(entry.query, [source.url for source in entry.sources]) for entry in turn.searches]
    expect_equal(
        "the searches", searches, [(_SEARCH.query, [_FORECAST_SOURCE.url, _ARCHIVE_SOURCE.url])]
    )


@contract(
    "web-search.replay",
    level=SHOULD,
    why="Anthropic reads earlier search results only from their `encrypted_content`.",
    source=f"{_ANTHROPIC_TYPES}/web_search_result_block.py",
    needs=Can.WEB_SEARCH,
    dialects=_TOOL_DIALECTS,
    after=["web-search.results"],
    catches=drop_steps(Search),
)
async def check_search_replay(gateway: Gateway) -> None:
    """A turn with a search can be replayed, and the provider receives the search again."""
    reply = Reply(_SEARCH, *_CITED_STEPS, build_weather_call())
    first_turn = await gateway.ask(QUESTION, upstream=reply, web_search=WebSearch(), tools=TOOLS)

    second_turn = await gateway.follow_up(first_turn, *build_results(first_turn, "Cold."))

    expect_completed(second_turn)
    body = dumps(second_turn.upstream_request.body)
    is_encrypted = gateway.wire.protocol == "anthropic"
    marker = _SEARCH.encrypted_content if is_encrypted else _SEARCH.query
    expect(marker in body, "the earlier search in the provider's request", body)


@contract(
    "web-search.citations",
    level=SHOULD,
    why="Without its source, the user cannot verify a claim, and providers require its display.",
    source=_CITATION_REPORT,
    needs=Can.CITATIONS,
    catches=Rewrite(Leg.TO_CLIENT, r"weather\.example", "other.example"),
)
@each(stream=STREAM_MODES)
async def check_citations(gateway: Gateway, stream: bool) -> None:
    """A citation reaches the client with its URL and title, and covers the text that cites it."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*_CITED_STEPS), stream=stream)

    expect_completed(turn, _FULL_TEXT)
    expect_equal(
        "the cited sources", [entry.source for entry in turn.citations], [_FORECAST_SOURCE]
    )
    cited_text = turn.citations[0].text
    expect(_CITED_SPAN in cited_text, f"a citation that covers {_CITED_SPAN!r}", cited_text)


@contract(
    "web-search.other-hosted-tools",
    level=SHOULD,
    why="The model would answer without the files or the sandbox that the client specified.",
    source=f"{_OPENAI_TYPES}/responses/tool_param.py",
    dialects=RESPONSES,
    catches=override_prompt(tools=()),
)
async def check_other_hosted_tools(gateway: Gateway) -> None:
    """A provider-executed tool other than search is forwarded, or is rejected by name."""
    tool = RawItem({"type": "file_search", "vector_store_ids": ["vs_0123456789abcdef"]})

    turn = await gateway.attempt(QUESTION, tools=[tool])

    if not (turn.upstream and b"vs_0123456789abcdef" in turn.upstream_request.request.body):
        _expect_named_rejection(turn, "file_search")


def _build_execution_frames(wire_name: str, output: str) -> list[Frame]:
    if wire_name == "google":
        return [build_chunk({"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": output}})]
    if wire_name == "openai-responses":
        item = {"id": "ci_1", "type": "code_interpreter_call", "status": "completed", "code": "f()"}
        outputs = [{"type": "logs", "logs": output}]
        return build_item_events(item | {"container_id": "cntr_1", "outputs": outputs})
    call = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "code_execution", "input": {}}
    content = {"type": "code_execution_result", "stdout": output, "stderr": "", "return_code": 0}
    result = {"type": "code_execution_tool_result", "tool_use_id": call["id"]}
    result_block = {**result, "content": content | {"content": []}}
    return [*build_block_events(0, call), *build_block_events(1, result_block)]


@contract(
    "web-search.hosted-output",
    level=SHOULD,
    why="The provider billed the tool's work, and its output may be the only answer.",
    source=f"{_ANTHROPIC_TYPES}/server_tool_use_block.py",
    wires=["anthropic", "google", "openai-responses"],
    catches=Rewrite(Leg.TO_CLIENT, "taxicab", ""),
)
async def check_hosted_output(gateway: Gateway) -> None:
    """The output of provider-executed code reaches the client in some form, or the turn fails."""
    reply = Reply(*_build_execution_frames(gateway.wire.name, "taxicab"))

    turn = await gateway.ask(QUESTION, upstream=reply)

    has_output = b"taxicab" in turn.response.body
    expect(has_output or turn.status == "failed", "the tool's output", turn.outcome)
