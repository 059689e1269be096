"""The Responses wire, at OpenAI and at Azure: translation requirements and stream variants."""

from dataclasses import replace

from conformance.codecs import sse
from conformance.contracts._downgrades import (
    select_dialects,
    select_wires,
)
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_failed,
    expect_in_order,
    expect_no_success,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    Rewrite,
    RewriteUrl,
    SetKey,
    drop_steps,
    replace_reply,
)
from conformance.harness.gateway import Gateway, MissingFeature
from conformance.harness.helpers import QUESTION, RESPONSES_WIRES, TOOLS, build_weather_call
from conformance.model import sources
from conformance.model.conversation import RawItem, result
from conformance.model.json_data import Json, as_list
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Frame, Reply, Text, Thinking
from conformance.model.signing import sign_text
from conformance.wires.openai_responses.items import (
    build_call_item,
    build_message_item,
    build_reasoning_item,
    build_text_part,
)
from conformance.wires.openai_responses.reply import (
    build_event,
    build_item_events,
    build_message_events,
)
from conformance.wires.upstream_request import UpstreamRequest

TRANSLATED_DIALECTS = ("chat", "messages", "gemini")


@contract(
    "responses.endpoint",
    level=MUST,
    why="Any other path is a 404, and a key in any other header a 401.",
    source=(sources.RESPONSES_ENDPOINT, sources.OPENAI_CLIENT),
    requirements=["RESP-2"],
    catches=RewriteUrl("/v1/", "/v1/v1/"),
    wires=["openai-responses"],
    dialects=RESPONSES,
)
async def check_endpoint(gateway: Gateway) -> None:
    """With a base URL that ends in `/v1`, a request goes to `/v1/responses` with a Bearer key."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the path", request.path, "/v1/responses")
    expect_equal("the Bearer token", request.bearer_token, gateway.route.key)


@contract(
    "responses.tiny-limit",
    level=SHOULD,
    why="Clients probe a model with a limit of one token, and the provider rejects any below 16.",
    catches=SetKey(Leg.TO_PROVIDER, "max_output_tokens", 1),
    wires=RESPONSES_WIRES,
    dialects=TRANSLATED_DIALECTS,
    expected_violations=["OR9"],
)
async def check_minimum_token_limit(gateway: Gateway) -> None:
    """A token limit below the provider's minimum is raised to it, or explicitly rejected."""
    turn = await gateway.ask(QUESTION, max_tokens=1, may_reject=True)

    expect_equal("the limit", turn.sent.max_tokens, 16)


@contract(
    "responses.stateless",
    level=MUST,
    why="The provider would store a conversation despite `store: false`, or omit its reasoning.",
    source=sources.RESPONSES_REQUEST,
    catches=DropKey(Leg.TO_PROVIDER, "store"),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
)
async def check_stateless_request(gateway: Gateway) -> None:
    """`store: false`, and the request for encrypted reasoning, reach the provider."""
    body = (await gateway.ask(QUESTION, effort="low")).upstream_request.body

    expect_equal("`store`", body.get("store"), False)
    include_values = as_list(body.get("include"))
    expect(
        "reasoning.encrypted_content" in include_values,
        "encrypted reasoning included",
        include_values,
    )


@contract(
    "responses.final-seal",
    level=MUST,
    why="An added item's content is incomplete. Replayed, it lacks the reasoning or is rejected.",
    source=sources.RESPONSES_REASONING_ITEM,
    catches=SetKey(Leg.TO_CLIENT, "encrypted_content", sign_text()),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
    expected_violations=["OR8"],
)
async def check_final_encrypted_content(gateway: Gateway) -> None:
    """The encrypted content that returns is the done item's, and not the added item's."""
    thinking = Thinking("A tool will know.")
    added_event, done_event = build_item_events(build_reasoning_item(thinking))
    added_event.payload["item"]["encrypted_content"] = sign_text()
    first_turn = await gateway.ask(
        QUESTION, upstream=Reply(added_event, done_event, build_weather_call()), tools=TOOLS
    )

    second_turn = await gateway.follow_up(
        first_turn, *(result(call, "Frost.") for call in first_turn.calls)
    )

    signatures = [reasoning.signature for reasoning in second_turn.sent.reasoning_blocks]
    expect_equal("the encrypted content", signatures, [thinking.signature])


@contract(
    "responses.phase",
    level=MUST,
    why="Codex selects the final text by its phase, and newer models stop early without theirs.",
    source=sources.RESPONSES_OUTPUT_MESSAGE,
    catches=DropKey(Leg.TO_PROVIDER, "phase"),
    wires=RESPONSES_WIRES,
    dialects=RESPONSES,
)
async def check_phase_round_trip(gateway: Gateway) -> None:
    """Each message's `phase` reaches the client, and returns to the provider in the next turn."""
    phases = ["final_answer", "commentary"]
    items = [build_message_item(build_text_part("Cold."), phase=phase) for phase in phases]
    frames = [
        frame
        for index, item in enumerate(items)
        for frame in build_message_events(item, index=index)
    ]
    first_turn = await gateway.ask(QUESTION, upstream=Reply(*frames))

    second_turn = await gateway.follow_up(first_turn, "And tomorrow?")

    replayed_phases = [
        message.phase for message in second_turn.sent.messages if message.role == "assistant"
    ]
    expect_equal("the phases", replayed_phases, phases)


@contract(
    "responses.stream-only-provider",
    level=SHOULD,
    why="The Codex backend omits the final output, so the client would get an empty success.",
    requirements=["CORE-4"],
    catches=replace_reply(Reply()),
    wires=RESPONSES_WIRES,
)
async def check_stream_only_provider(gateway: Gateway) -> None:
    """A stream labelled as JSON, whose last event lists no output, gives a complete response."""
    call = build_weather_call()
    terminal_event = build_event(
        "response.completed", response={"status": "completed", "output": []}
    )
    headers = {"content-type": "application/json"}
    reply = Reply(Text("One moment."), call, terminal_event, Ending.CLEAN_EOF, headers=headers)

    turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS, stream=False)

    expect_calls(turn, [call])
    expect_equal("the text", turn.text, "One moment.")


@contract(
    "responses.items-without-deltas",
    level=SHOULD,
    why="Deltas are optional, and some servers send a short item only when it is done.",
    catches=drop_steps(Frame),
    wires=RESPONSES_WIRES,
)
async def check_items_without_deltas(gateway: Gateway) -> None:
    """Text and arguments that appear only in done items reach the client."""
    call = build_weather_call()
    message = build_item_events(build_message_item(build_text_part("One moment.")))
    reply = Reply(*message, *build_item_events(build_call_item(call), index=1))

    turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS)

    expect_calls(turn, [call])
    expect_equal("the text", turn.text, "One moment.")


@contract(
    "responses.hosted-tool",
    level=MUST,
    why="The provider has executed the tool. A client would fail on it, or execute it again.",
    source=sources.RESPONSES_OUTPUT_ITEM,
    downgrade=Downgrade(
        "Only a Responses client can declare the MCP server.", select_dialects(*TRANSLATED_DIALECTS)
    ),
    catches=Rewrite(Leg.TO_CLIENT, '"mcp_call",', '"function_call","call_id":"call_1",'),
    wires=RESPONSES_WIRES,
)
async def check_hosted_tool(gateway: Gateway) -> None:
    """A provider-executed tool is not delivered as a client call, and corrupts no client call."""
    call, arguments = build_weather_call(), '{"month":"January"}'
    item_fields = {
        "id": "mcp_1",
        "type": "mcp_call",
        "status": "completed",
        "server_label": "almanac",
    }
    hosted_item = item_fields | {"name": "look_up", "arguments": arguments, "output": "Frost."}
    frames = build_item_events(
        hosted_item, build_event("response.mcp_call_arguments.delta", delta=arguments)
    )

    server = {"type": "mcp", "server_label": "almanac", "server_url": "https://mcp.wireproof.test"}
    server_tools = [RawItem(server)] if gateway.dialect.name == "responses" else []
    turn = await gateway.ask(
        QUESTION, upstream=Reply(*frames, call), tools=[*TOOLS, *server_tools], may_reject=True
    )
    if server_tools and not turn.upstream_request.request.contains_text("mcp.wireproof.test"):
        raise MissingFeature("the gateway does not forward the MCP server")

    expect_calls(turn, [call])


@contract(
    "responses.refusal",
    level=MUST,
    why="The refusal is the model's only output. Without it, the user gets an empty success.",
    source=sources.RESPONSES_OUTPUT_MESSAGE,
    catches=drop_steps(Frame),
    wires=RESPONSES_WIRES,
)
async def check_refusal(gateway: Gateway) -> None:
    """A `refusal` part reaches the client, as a refusal or as text, unless the turn fails."""
    refusal_text = "I cannot help with that."
    reply = Reply(
        *build_message_events(build_message_item({"type": "refusal", "refusal": refusal_text}))
    )

    turn = await gateway.ask(QUESTION, upstream=reply)

    has_refusal = refusal_text in turn.text + turn.refusal
    expect(has_refusal or turn.status != "completed", "the refusal", turn.outcome)


@contract(
    "responses.overlapping-items",
    level=SHOULD,
    why="OpenRouter streams raw reasoning, and closes its item only after the next message.",
    catches=Rewrite(Leg.FROM_PROVIDER, r"reasoning_text\.delta", "output_text.delta"),
    wires=RESPONSES_WIRES,
)
async def check_overlapping_items(gateway: Gateway) -> None:
    """Raw reasoning that stays open across a message arrives as reasoning, apart from the text."""
    part = {"type": "reasoning_text", "text": "It is winter."}
    item = {"id": "rs_tmp_1", "type": "reasoning", "summary": [], "content": [part]}
    delta = build_event("response.reasoning_text.delta", content_index=0, delta=part["text"])
    *leading_events, done_event = build_item_events(item, delta)
    message = build_message_events(build_message_item(build_text_part("Cold.")), index=1)

    turn = await gateway.ask(
        QUESTION, upstream=Reply(*leading_events, *message, done_event), effort="low"
    )

    expect_completed(turn, "Cold.")
    expect_in_order("the reasoning", turn.reasoning, part["text"])


@contract(
    "responses.nameless-events",
    level=MUST,
    why="OpenRouter sends no `event:` lines and ends with `[DONE]`. The type is in the data.",
    source=sources.RECORDED_NAMELESS_EVENTS,
    downgrade=Downgrade("Azure is not known to omit event names.", select_wires("azure-openai")),
    catches=replace_reply(Reply()),
    wires=RESPONSES_WIRES,
)
async def check_events_without_names(gateway: Gateway) -> None:
    """A stream of `data:` lines alone, with `[DONE]` after its terminal event, is read in full."""

    def render_without_event_names(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text("Cold", " and clear.")))
        frames = [step.partition(b"\n")[2] for step in response.steps if isinstance(step, bytes)]
        return replace(response, steps=[*frames, sse.DONE])

    expect_completed(
        await gateway.ask(QUESTION, upstream=render_without_event_names), "Cold and clear."
    )


@contract(
    "responses.error-event",
    level=MUST,
    why="The stream may end after the event, and truncated output would be treated as complete.",
    source=sources.RESPONSES_ERROR_EVENT,
    after=["completion.stream-error"],
    requirements=["CORE-7"],
    catches=replace_reply(Reply(Text("Cold"))),
    wires=RESPONSES_WIRES,
    own_route=True,
)
@each(is_nested={"nested": True, "flat": False})
async def check_error_event(gateway: Gateway, is_nested: bool) -> None:
    """An `error` event fails the turn, whether its fields are nested or flat."""
    fields = {"code": "server_error", "message": "The model host ran out of memory.", "param": None}
    error = build_event("error", error=fields) if is_nested else build_event("error", **fields)

    turn = await gateway.ask(QUESTION, upstream=Reply(Text("Cold"), error, Ending.CLEAN_EOF))

    expect_failed(turn)


@contract(
    "responses.status-outranks-the-name",
    level=SHOULD,
    why="Codex reads only the event's name, and would treat a truncated response as complete.",
    requirements=["CORE-7"],
    catches=Rewrite(Leg.FROM_PROVIDER, '"status":"incomplete"', '"status":"completed"'),
    wires=RESPONSES_WIRES,
)
async def check_status_overrides_event_name(gateway: Gateway) -> None:
    """A `response.completed` whose response has the status `incomplete` is no success."""
    item = build_message_item(build_text_part("Cold and"))
    incomplete_fields = {
        "status": "incomplete",
        "incomplete_details": {"reason": "max_output_tokens"},
    }
    terminal_event = build_event(
        "response.completed", response=incomplete_fields | {"output": [item]}
    )
    reply = Reply(*build_message_events(item), terminal_event, Ending.CLEAN_EOF)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "responses.summary-parts",
    level=SHOULD,
    why="Each part starts with a heading, which would be joined to the preceding sentence.",
    catches=SetKey(Leg.FROM_PROVIDER, "summary_index", 0),
    wires=["openai-responses"],
    dialects=["chat"],
)
async def check_summary_parts(gateway: Gateway) -> None:
    """The parts of a reasoning summary arrive with a break between them, and none inside one."""
    parts = [["It is ", "winter."], ["So: ", "cold."]]
    summary = [{"type": "summary_text", "text": "".join(part)} for part in parts]
    deltas = (
        build_event("response.reasoning_summary_text.delta", summary_index=index, delta=fragment)
        for index, part in enumerate(parts)
        for fragment in part
    )
    reasoning = build_item_events({"id": "rs_1", "type": "reasoning", "summary": summary}, *deltas)

    turn = await gateway.ask(QUESTION, effort="low", upstream=Reply(*reasoning, Text("Cold.")))

    lines = [line for line in turn.reasoning.splitlines() if line]
    expect_equal("the lines of the reasoning", lines, ["It is winter.", "So: cold."])


@contract(
    "responses.items-only-at-the-end",
    level=SHOULD,
    why="Codex takes items from their done events alone, and would get an empty success.",
    catches=replace_reply(Reply()),
    wires=["openai-responses"],
)
async def check_items_only_in_final_output(gateway: Gateway) -> None:
    """An item that only the terminal event lists reaches the client, and the others come once."""
    call, first_item = build_weather_call(), build_message_item(build_text_part("One "))
    output = [first_item, build_message_item(build_text_part("moment.")), build_call_item(call)]
    terminal_event = build_event(
        "response.completed", response={"status": "completed", "output": output}
    )
    reply = Reply(*build_message_events(first_item), terminal_event, Ending.CLEAN_EOF)

    turn = await gateway.ask(QUESTION, upstream=reply, tools=TOOLS)

    expect_calls(turn, [call])
    expect_equal("the text", turn.text.split(), ["One", "moment."])


@contract(
    "responses.thought-without-deltas",
    level=SHOULD,
    why="Deltas are optional, and some servers send a short item only when it is done.",
    catches=drop_steps(Frame),
    wires=["openai-responses"],
    dialects=["chat"],
)
@each(location={"summary": ("summary", "summary_text"), "raw": ("content", "reasoning_text")})
async def check_reasoning_without_deltas(gateway: Gateway, location: tuple[str, str]) -> None:
    """Reasoning and a refusal that appear only in done items reach the client."""
    field, part_type = location
    reasoning: Json = {"id": "rs_1", "type": "reasoning", "summary": []}
    reasoning[field] = [{"type": part_type, "text": "It is rude."}]
    refusal = build_message_item({"type": "refusal", "refusal": "I will not."})
    reply = Reply(*build_item_events(reasoning), *build_item_events(refusal, index=1))

    turn = await gateway.ask(QUESTION, effort="low", upstream=reply)

    actual = turn.reasoning, turn.refusal or turn.text
    expect_equal("the reasoning and the refusal", actual, ("It is rude.", "I will not."))
