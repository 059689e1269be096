"""The Chat Completions wire: its endpoint, and the stream variants of real services."""

from dataclasses import replace

from conformance.codecs import sse
from conformance.harness.assertions import (
    downgrade_if,
    expect,
    expect_completed,
    expect_equal,
    expect_failed,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    RewriteUrl,
    SetKey,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import Gateway, PermittedRejection
from conformance.harness.helpers import (
    BLUE_IMAGE,
    QUESTION,
    RED_IMAGE,
    TOOLS,
    build_history_call,
    build_weather_call,
    expect_images,
    expect_token_counts,
)
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.capabilities import Can
from conformance.model.conversation import Media, Message, result
from conformance.model.legs import Leg
from conformance.model.script import (
    Canned,
    Ending,
    Frame,
    Reply,
    Stop,
    Text,
    Thinking,
    build_json_response,
)
from conformance.wires import include_envelopes
from conformance.wires.base import Setup
from conformance.wires.openai_chat.reply import build_chunk
from conformance.wires.upstream_request import UpstreamRequest

CHAT_WIRES = ["openai-chat"]
TRANSLATED_DIALECTS = ("responses", "messages", "gemini")
ERROR_MESSAGE = "The model host ran out of memory."
_ERROR = {"message": ERROR_MESSAGE, "type": "server_error", "code": 502}
_TOKEN_COUNTS = {"prompt_tokens": 40, "completion_tokens": 9, "total_tokens": 49}
_TRUNCATED_TEXT_FAULT = replace_reply(Reply(Text("Cold")))


def allow_explicit_failure(turn: Turn) -> None:
    """Accept a failed `turn`: a stream that violates OpenAI's schema may fail, if not misparsed."""
    if turn.status == "failed" and not turn.executable_calls:
        raise PermittedRejection(turn.outcome)


@contract(
    "chat.endpoint",
    level=MUST,
    why="Any other path is a 404, and a key in any other header a 401.",
    source=(sources.CHAT_ENDPOINT, sources.OPENAI_CLIENT),
    requirements=["CHAT-1"],
    catches=RewriteUrl("/v1/", "/v1//"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
@each(base_setup={"plain": None, "slash": Setup("slash", url="{provider}/v1/")})
async def check_endpoint(gateway: Gateway, base_setup: Setup | None) -> None:
    """A request goes to `chat/completions` under the base URL, with the key as a Bearer token."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the path", request.path, "/v1/chat/completions")
    expect_equal("the Bearer token", request.bearer_token, gateway.route.key)


@contract(
    "chat.pasted-endpoint",
    level=SHOULD,
    why="Vendor documentation shows the full endpoint, and users paste it as the base URL.",
    requirements=["CHAT-1"],
    catches=RewriteUrl("/chat/completions", "/chat/completions/chat/completions"),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
    setup=Setup("pasted", url="{provider}/v1/chat/completions"),
)
async def check_base_url_with_endpoint(gateway: Gateway) -> None:
    """A base URL that already ends in `/chat/completions` does not get that path twice."""
    turn = await gateway.ask(QUESTION)

    expect_equal("the path", turn.upstream_request.request.path, "/v1/chat/completions")


@contract(
    "chat.result-images",
    level=MUST,
    why="Only a user message can contain an image, and none may separate a round's results.",
    source=(sources.IMAGE_AS_TEXT, sources.IMAGE_IN_TOOL_MESSAGE),
    after=["images.in-result"],
    requirements=["CHAT-3"],
    catches=DropKey(Leg.TO_PROVIDER, "image_url"),
    needs=Can.RESULT_IMAGES,
    wires=include_envelopes(*CHAT_WIRES),
    expected_violations=["OC1", "OC2", "OC8"],
)
async def check_result_images(gateway: Gateway) -> None:
    """Images from a round of tool results come in user content after all of that round."""
    first_call, second_call = (build_history_call(city) for city in ("Oslo", "Bergen"))
    results = (
        result(first_call, "Oslo's map:", RED_IMAGE),
        result(second_call, "Bergen's map:", BLUE_IMAGE),
    )

    turn = await gateway.ask(
        QUESTION, first_call, second_call, *results, tools=TOOLS, may_reject=True
    )

    expect(turn.sent.results, "the results upstream", turn.sent.items)
    # The provider's rules verify the position of each image.
    parts = [part for item in turn.sent.items if isinstance(item, Message) for part in item.parts]
    images = [part for part in parts if isinstance(part, Media)]
    expect_images(images, RED_IMAGE, BLUE_IMAGE)


@contract(
    "chat.blank-fields",
    level=MUST,
    why="vLLM and others send every field in every chunk. Interpreting a blank value loses text.",
    source=(sources.EMPTY_TOOL_CALLS, sources.EMPTY_FINISH_REASON),
    requirements=["CHAT-7"],
    catches=_TRUNCATED_TEXT_FAULT,
    wires=CHAT_WIRES,
)
@each(
    blank_fields={
        "empty-calls": ({"tool_calls": []}, None),
        "empty-finish": ({}, ""),
        "empty-reasoning": ({"reasoning_content": "", "role": "assistant"}, None),
        "nulls": (dict.fromkeys(["role", "tool_calls", "function_call", "refusal"]), None),
    }
)
async def check_blank_fields(
    gateway: Gateway, blank_fields: tuple[dict[str, object], str | None]
) -> None:
    """An empty or null field beside the text means no call, no reasoning and no ending."""
    fields, finish_reason = blank_fields
    chunks = [
        build_chunk({**fields, "content": text}, finish_reason)
        for text in ("Cold", " and ", "clear.")
    ]

    turn = await gateway.ask(QUESTION, upstream=Reply(*chunks), tools=TOOLS)

    if finish_reason == "":
        allow_explicit_failure(turn)
    expect_completed(turn, "Cold and clear.")
    expect_equal("the calls", turn.calls, [])


@contract(
    "chat.opens-without-choices",
    level=MUST,
    why="Every Azure stream opens with such a chunk, for its content filter.",
    source=sources.EMPTY_CHOICES,
    requirements=["CHAT-7"],
    catches=replace_reply(
        build_json_response({"error": {"message": "list index out of range"}}, 500)
    ),
    wires=CHAT_WIRES,
)
async def check_first_chunk_without_choices(gateway: Gateway) -> None:
    """A first chunk with no choices, and a blank id and model, is ignored."""
    blank_fields = {"id": "", "object": "", "created": 0, "model": "", "choices": []}
    preamble = sse.encode_event(blank_fields | {"prompt_filter_results": [{"prompt_index": 0}]})

    def render_with_preamble(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text("Cold", " and clear.")))
        return replace(response, steps=[preamble, *response.steps])

    expect_completed(await gateway.ask(QUESTION, upstream=render_with_preamble), "Cold and clear.")


@contract(
    "chat.crowded-chunk",
    level=MUST,
    why="A gateway that reads one field per chunk drops the first or the last text.",
    source=sources.CHAT_CHUNK,
    requirements=["CHAT-7"],
    catches=_TRUNCATED_TEXT_FAULT,
    wires=CHAT_WIRES,
)
async def check_combined_chunk(gateway: Gateway) -> None:
    """Text is kept when it shares a chunk with reasoning, or with the finish reason and usage."""
    first_chunk = build_chunk({"reasoning_content": "Winter.", "content": "Cold"})
    last_chunk = build_chunk({"content": " and clear."}, "stop", usage=_TOKEN_COUNTS)

    turn = await gateway.ask(
        QUESTION, upstream=Reply(first_chunk, last_chunk, sse.DONE, Ending.CLEAN_EOF)
    )

    expect_completed(turn, "Cold and clear.")


@contract(
    "chat.content-as-list",
    level=SHOULD,
    why="Mistral's reasoning models stream this way, so all of their responses depend on it.",
    requirements=["CHAT-7"],
    catches=drop_steps(Frame),
    wires=CHAT_WIRES,
)
async def check_list_content(gateway: Gateway) -> None:
    """Where `content` alternates between part lists and strings, exactly the text arrives."""
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "It is winter."}]}
    part_lists = [thinking], [{"type": "text", "text": "Cold"}]
    reply = Reply(*(build_chunk({"content": parts}) for parts in part_lists), Text(" and clear."))

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold and clear.")


@contract(
    "chat.refusal",
    level=MUST,
    why="The refusal is the model's only output. Without it, the user gets an empty success.",
    source=sources.CHAT_CHUNK,
    requirements=["CHAT-7"],
    catches=drop_steps(Frame),
    wires=include_envelopes(*CHAT_WIRES),
)
async def check_refusal(gateway: Gateway) -> None:
    """Text in `refusal` reaches the client, as a refusal or as text, unless the turn fails."""
    reply = Reply(
        build_chunk({"refusal": "I cannot "}), build_chunk({"refusal": "help with that."})
    )

    turn = await gateway.ask(QUESTION, upstream=reply)

    has_refusal = "I cannot help with that." in turn.text + turn.refusal
    expect(has_refusal or turn.status != "completed", "the refusal", turn.outcome)


@contract(
    "chat.one-end-marker",
    level=SHOULD,
    why="Snowflake sends no finish reason, and Hugging Face no `[DONE]`, on complete responses.",
    requirements=["CHAT-7"],
    catches=replace_reply(Reply(Text("Cold and clear."), Ending.EARLY_CLOSE)),
    wires=CHAT_WIRES,
)
@each(marker={"no-done": build_chunk({}, "stop"), "no-finish-reason": sse.DONE})
async def check_single_terminator(gateway: Gateway, marker: Frame | bytes) -> None:
    """A stream that ends normally with only a finish reason, or only `[DONE]`, is complete."""
    reply = Reply(Text("Cold", " and clear."), marker, Ending.CLEAN_EOF)

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold and clear.")


@contract(
    "chat.error-in-a-chunk",
    level=MUST,
    why="Parsed as a usage chunk or a normal ending, the error becomes an empty success.",
    source=(sources.ERROR_CHUNK_AS_SUCCESS, sources.ERROR_BODY_AS_SUCCESS),
    after=["completion.error-first"],
    requirements=["CORE-7"],
    catches=replace_reply(Reply()),
    wires=CHAT_WIRES,
    own_route=True,
)
@each(
    steps={
        "no-choices": [Frame({"choices": [], "error": _ERROR})],
        "named-event": [Frame({"error": _ERROR}, "error")],
        "beside-a-choice": [build_chunk({"content": ""}, "error", error=_ERROR), sse.DONE],
        "after-the-finish": [
            build_chunk({}, "length"),
            build_chunk({"content": ""}, error=_ERROR),
            sse.DONE,
        ],
    }
)
async def check_error_chunk(gateway: Gateway, steps: list[Frame | bytes]) -> None:
    """An error inside a status-200 stream is no success, in any of the forms that services use."""
    turn = await gateway.ask(QUESTION, upstream=Reply(*steps, Ending.CLEAN_EOF))

    if steps[0] == build_chunk({}, "length") and turn.status == "incomplete":
        return
    with downgrade_if(turn.status != "completed"):
        expect_failed(turn)


@contract(
    "chat.error-in-a-document",
    level=MUST,
    why="OpenRouter sends its status before the model responds, so errors have status 200.",
    source=sources.ERROR_BODY_AS_SUCCESS,
    requirements=["CORE-4", "CORE-7"],
    catches=replace_reply(Reply()),
    wires=CHAT_WIRES,
    own_route=True,
)
async def check_error_document(gateway: Gateway) -> None:
    """A status-200 body that contains only an error is no success."""
    turn = await gateway.ask(
        QUESTION, upstream=build_json_response({"error": _ERROR}), stream=False
    )

    expect_failed(turn)


@contract(
    "chat.running-usage",
    level=MUST,
    why="Each count is cumulative. Summing them overbills and triggers early compaction.",
    source=sources.CHAT_ACCUMULATOR,
    requirements=["CHAT-7"],
    catches=Rewrite(Leg.FROM_PROVIDER, '"prompt_tokens":40', '"prompt_tokens":120'),
    wires=CHAT_WIRES,
)
async def check_cumulative_usage(gateway: Gateway) -> None:
    """When several chunks carry usage, the last one is the turn's usage."""
    partial_usages = [
        _TOKEN_COUNTS | {"completion_tokens": token_count, "total_tokens": 40 + token_count}
        for token_count in (1, 4)
    ]
    chunks = [build_chunk({"content": "Cold. "}, usage=usage) for usage in partial_usages]
    reply = Reply(*chunks, build_chunk({}, "stop", usage=_TOKEN_COUNTS), sse.DONE, Ending.CLEAN_EOF)

    expect_token_counts(await gateway.ask(QUESTION, upstream=reply), (40, 9))


@contract(
    "chat.chunk-after-usage",
    level=SHOULD,
    why="OpenAI sends moderation results after the usage, with a null `usage` of their own.",
    source=sources.CHAT_CHUNK,
    requirements=["CHAT-7"],
    catches=DropKey(Leg.FROM_PROVIDER, "usage"),
    wires=CHAT_WIRES,
)
async def check_chunk_after_usage(gateway: Gateway) -> None:
    """Usage in a chunk with no choices is kept, even when another chunk follows it."""
    usage_chunk = Frame({"choices": [], "usage": _TOKEN_COUNTS})
    later_chunk = Frame({"choices": [], "usage": None, "moderation": {"flagged": False}})
    reply = Reply(
        Text("Cold."), build_chunk({}, "stop"), usage_chunk, later_chunk, sse.DONE, Ending.CLEAN_EOF
    )

    expect_token_counts(await gateway.ask(QUESTION, upstream=reply), (40, 9))


@contract(
    "chat.vendor-usage",
    level=SHOULD,
    why="Clients compact by usage, so a wrong count causes a context overflow.",
    requirements=["CHAT-7"],
    catches=replace_reply(Reply(Text("Cold."), Stop.END)),
    wires=CHAT_WIRES,
    dialects=TRANSLATED_DIALECTS,
)
@each(
    fields={
        "x-groq": {"x_groq": {"usage": _TOKEN_COUNTS}},
        "reasoning-apart": {
            "usage": _TOKEN_COUNTS
            | {"completion_tokens": 2, "completion_tokens_details": {"reasoning_tokens": 7}}
        },
    }
)
async def check_vendor_usage(gateway: Gateway, fields: dict[str, object]) -> None:
    """Usage counts if it is under `x_groq`, or has reasoning outside the completion, as at xAI."""
    reply = Reply(Text("Cold."), build_chunk({}, "stop", **fields), sse.DONE, Ending.CLEAN_EOF)

    expect_token_counts(await gateway.ask(QUESTION, upstream=reply), (40, 9))


@contract(
    "chat.reasoning-returns",
    level=SHOULD,
    why="DeepSeek and Kimi reject the next request of a tool loop that has lost its reasoning.",
    requirements=["CHAT-7"],
    catches=SetKey(Leg.TO_PROVIDER, "reasoning_content", ""),
    wires=CHAT_WIRES,
)
async def check_reasoning_replay(gateway: Gateway) -> None:
    """The `reasoning_content` that led to a call is sent back with that call."""
    reply = Reply(Thinking("A tool ", "will know."), build_weather_call())
    first_turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS, effort="low")

    second_turn = await gateway.follow_up(
        first_turn, *(result(call, "Frost.") for call in first_turn.calls)
    )

    replayed_texts = [reasoning.text for reasoning in second_turn.sent.reasoning_blocks]
    expect_equal("the reasoning", replayed_texts, ["A tool will know."])


@contract(
    "chat.closing-summary",
    level=SHOULD,
    why="The user would see the text twice.",
    catches=replace_reply(Reply(Text("Cold.", "Cold."))),
    wires=CHAT_WIRES,
    dialects=RESPONSES,
)
async def check_repeated_final_message(gateway: Gateway) -> None:
    """A closing `message` that repeats the streamed text adds nothing."""
    summary = Frame({"choices": [{"index": 0, "message": {"content": "Cold."}}]})
    reply = Reply(Text("Cold."), build_chunk({}, "stop"), summary, sse.DONE, Ending.CLEAN_EOF)

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold.")
