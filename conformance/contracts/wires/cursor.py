"""Cursor: the run request, blobs, tool calls and exec requests."""

import asyncio
import hashlib
from contextlib import suppress
from dataclasses import replace

from conformance.contracts.wires._cursor import (
    CURSOR_SCOPE,
    DROP_EXEC_REQUESTS_FAULT,
    Canary,
    FakeExecSuccess,
    build_call_update,
    decode_client_messages,
    encode_call_exec,
    encode_call_started,
    encode_declared_call,
    get_run,
    run_exec_requests,
)
from conformance.harness.assertions import (
    expect,
    expect_calls,
    expect_completed,
    expect_equal,
    expect_in_order,
)
from conformance.harness.contract import MUST, SHOULD, contract, each
from conformance.harness.fault_injection import (
    Rewrite,
    SetHeader,
    SetKey,
    replace_reply,
    transform_items,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    TOOLS,
    build_clock_call,
    build_history_call,
    build_weather_call,
)
from conformance.model import sources
from conformance.model.answer import Usage
from conformance.model.conversation import assistant, result
from conformance.model.legs import Leg
from conformance.model.script import Ending, Pause, Reply, Step, Text
from conformance.wires.base import Setup
from conformance.wires.cursor import RUN_PATH, RUN_SSE
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import ExecRequest, build_exec_request
from conformance.wires.cursor.reply import TURN_ENDED, encode_server_message, encode_update
from conformance.wires.upstream_request import UpstreamRequest

_NO_CALL_FAULT = replace_reply(Reply(Text("No call.")))


@contract(
    "cursor.run-request",
    level=MUST,
    why="The service rejects a request with a different method, protocol or credential.",
    source=sources.CURSOR_TRANSPORT,
    requirements=["CURSOR-1"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", None),
    **CURSOR_SCOPE,
)
async def check_run_request(gateway: Gateway) -> None:
    """A turn calls `AgentService/Run` on HTTP/2, or `RunSSE`, with the provider key as Bearer."""
    upstream_request = (await gateway.ask(QUESTION)).upstream_request

    expect_equal(
        "the path",
        upstream_request.request.path,
        RUN_PATH if upstream_request.request.http_version == "2" else RUN_SSE,
    )
    expect_equal("the Bearer token", upstream_request.key, gateway.route.key)


@contract(
    "cursor.blobs-by-content",
    level=SHOULD,
    why="The service identifies a blob only by its id, so different contents need different ids.",
    source=sources.CURSOR_REQUEST,
    requirements=["CURSOR-3"],
    catches=Rewrite(Leg.TO_PROVIDER, "Bergen", "Bergan"),
    **CURSOR_SCOPE,
)
async def check_blob_ids(gateway: Gateway) -> None:
    """Earlier messages are sent as blobs whose ids are the SHA-256 of their content."""
    turn = await gateway.ask("And Bergen?", assistant("Rain."), QUESTION)

    expect_in_order("the history", turn.sent.all_text, "And Berg", "Rain.", QUESTION)
    for blob_id, data in get_run(turn).blobs.items():
        expect_equal("a blob's id", blob_id.hex(), hashlib.sha256(data or b"").hexdigest())


@contract(
    "cursor.blob-comes-back",
    level=MUST,
    why="The service stores its working state on the client, and fails the run if it is lost.",
    source=sources.CURSOR_SCHEMA,
    requirements=["CURSOR-3"],
    catches=DROP_EXEC_REQUESTS_FAULT,
    **CURSOR_SCOPE,
)
async def check_blob_round_trip(gateway: Gateway) -> None:
    """A blob that the service sets during a run is returned when the service requests it."""
    data = bytes(range(256)) + gateway.registration.token.encode()
    blob_id = hashlib.sha256(data).digest()
    set_request = ExecRequest(pb.Kv(set=pb.Blob(id=blob_id, data=data)))
    get_request = ExecRequest(pb.Kv(get=pb.Blob(id=blob_id)))

    await run_exec_requests(gateway, set_request, get_request)

    expect_equal("the blob", [reply.kv.get_result.data for reply in get_request.replies], [data])


@contract(
    "cursor.context-has-the-tools",
    level=MUST,
    why="The service waits for this reply, and may take its tool list from it.",
    source=sources.CURSOR_SCHEMA,
    requirements=["CURSOR-3"],
    catches=DROP_EXEC_REQUESTS_FAULT,
    **CURSOR_SCOPE,
)
async def check_context_tools(gateway: Gateway) -> None:
    """The reply to a context request lists the client's tools."""
    exec_request = build_exec_request(context=pb.Empty())

    turn = await gateway.ask(
        QUESTION, upstream=Reply(exec_request.step, Text("Cold.")), tools=TOOLS
    )

    contexts = (reply.exec.context.success.context for reply in exec_request.replies)
    names = [tool.tool_name or tool.name for context in contexts for tool in context.tools]
    expect_equal("the tools", sorted(names), sorted(tool.name for tool in turn.sent.functions))


@contract(
    "cursor.results-for-every-model",
    level=MUST,
    why="Only Cursor's models read structured turns. Other models would repeat the tool call.",
    source=sources.CURSOR_REQUEST,
    requirements=["CURSOR-3"],
    catches=transform_items(lambda items: items[:1]),
    **CURSOR_SCOPE,
)
@each(setup=[Setup(model, model=model) for model in ("auto", "composer-2.5", "grok-4.5")])
async def check_result_placement(gateway: Gateway, setup: Setup) -> None:
    """A tool result is in the part of the history that the selected model reads."""
    call = build_history_call()

    turn = await gateway.ask(QUESTION, call, result(call, "Minus nine."), tools=TOOLS)

    expect("Minus nine." in turn.sent.all_text, "the result upstream", turn.sent.all_text)


@contract(
    "cursor.call-arrives-once",
    level=MUST,
    why=(
        "The service reports a call in up to three messages. The client must execute it exactly "
        "once."
    ),
    source=sources.CURSOR_EVENTS,
    requirements=["CURSOR-3"],
    catches=_NO_CALL_FAULT,
    **CURSOR_SCOPE,
)
@each(variant=["exec-only", "completed-and-exec", "qualified-name", "json-text"])
async def check_call_deduplication(gateway: Gateway, variant: str) -> None:
    """A call reaches the client once, with its declared name, however the service reports it."""
    call = build_weather_call()

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        args, preceding_frames = encode_declared_call(upstream_request, call), []
        if variant == "completed-and-exec":
            preceding_frames = [
                encode_call_started(args),
                encode_update(call_completed=build_call_update(call.id, args)),
            ]
        elif variant == "qualified-name":
            args.name = args.tool_name = f"mcp_{args.provider}_{args.tool_name}"
        elif variant == "json-text":
            args.arguments[0].value = b'"Oslo"'
        return Reply(*preceding_frames, encode_call_exec(args), Ending.SILENCE)

    expect_calls(await gateway.ask(QUESTION, upstream=build_reply, tools=TOOLS), [call])


@contract(
    "cursor.late-sibling",
    level=SHOULD,
    why="Parallel calls have no end marker. Ending the turn at the first call loses the others.",
    requirements=["CURSOR-3"],
    catches=replace_reply(Reply(build_weather_call())),
    is_mostly_idle=True,
    **CURSOR_SCOPE,
)
async def check_delayed_parallel_call(gateway: Gateway) -> None:
    """The turn stays open for a call that has `call_started` and whose exec request is delayed."""
    calls = [build_weather_call(), build_clock_call()]

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        first_args, second_args = (encode_declared_call(upstream_request, call) for call in calls)
        initial_frames = (
            encode_call_started(first_args)
            + encode_call_started(second_args)
            + encode_call_exec(first_args)
        )
        return Reply(initial_frames, Pause(0.3), encode_call_exec(second_args, 101), Ending.SILENCE)

    expect_calls(await gateway.ask(QUESTION, upstream=build_reply, tools=TOOLS), calls)


@contract(
    "cursor.unfinished-call",
    level=MUST,
    why="The client would execute a tool without its arguments.",
    source=sources.CURSOR_EVENTS,
    requirements=["CURSOR-3", "CORE-7"],
    catches=replace_reply(Reply(build_weather_call())),
    own_route=True,
    **CURSOR_SCOPE,
)
async def check_unfinished_call(gateway: Gateway) -> None:
    """A call with `call_started` but no exec request is not executable, even on success."""
    truncated_call = replace(build_weather_call(), truncated=True)

    turn = await gateway.ask(QUESTION, upstream=Reply(truncated_call), tools=TOOLS)

    expect(not turn.executable_calls, "no executable call", turn.executable_calls)


@contract(
    "cursor.own-tools-stay-inside",
    level=MUST,
    why="The client would repeat a tool call that the service has already executed.",
    source=sources.CURSOR_EVENTS,
    requirements=["CURSOR-3"],
    catches=replace_reply(Reply(build_weather_call())),
    **CURSOR_SCOPE,
)
async def check_foreign_tool_updates(gateway: Gateway) -> None:
    """Updates for another `provider`'s tool produce no call, even if a client tool has its name."""

    def build_reply(upstream_request: UpstreamRequest) -> Reply:
        args = encode_declared_call(upstream_request, build_weather_call())
        args.provider = "someone-else"
        return Reply(
            encode_call_started(args),
            encode_update(call_completed=build_call_update(args.call_id, args)),
            Text("Cold."),
        )

    turn = await gateway.ask(QUESTION, upstream=build_reply, tools=TOOLS)

    expect_calls(turn, [])


@contract(
    "cursor.call-id-round-trip",
    level=SHOULD,
    why="Cursor's call ids can contain a line break, which clients and other providers reject.",
    requirements=["CURSOR-3"],
    catches=Rewrite(Leg.TO_CLIENT, '"call_id": ?"', r"\g<0>\\n"),
    **CURSOR_SCOPE,
)
async def check_call_id_round_trip(gateway: Gateway) -> None:
    """The client gets a call id without line breaks, and the service gets the original id back."""
    call = build_weather_call()
    call = replace(call, id=f"{call.id}\nfc_1")
    first_turn = await gateway.ask(QUESTION, upstream=Reply(call), tools=TOOLS)
    expect_calls(first_turn, [call])
    expect("\n" not in first_turn.calls[0].id, "an id on one line", [first_turn.calls[0].id])

    second_turn = await gateway.follow_up(first_turn, result(first_turn.calls[0], "Minus nine."))

    expect_equal(
        "the replayed ids", [history_item.id for history_item in second_turn.sent.calls], [call.id]
    )


@contract(
    "cursor.waiting-run-is-released",
    level=SHOULD,
    why=(
        "The model would treat a placeholder result as real, and an open run uses upstream "
        "capacity."
    ),
    requirements=["CURSOR-3"],
    catches=replace_reply(Reply(build_weather_call(), Text("Cold."), Ending.CLEAN_EOF)),
    **CURSOR_SCOPE,
)
async def check_run_closure_after_call(gateway: Gateway) -> None:
    """After a client tool call, the gateway closes the run without sending a result."""
    await gateway.ask(QUESTION, upstream=Reply(build_weather_call()), tools=TOOLS)

    stream = gateway.registration.script.streams[-1]
    with suppress(TimeoutError):
        await asyncio.wait_for(stream.disconnected.wait(), 3)
    results = [
        message.exec.mcp
        for message in decode_client_messages(stream)
        if message.exec.mcp.HasField("success")
    ]
    expect(stream.disconnected.is_set(), "the run to be closed", "that it stays open")
    expect(not results, "no result", results)


@contract(
    "cursor.run-left-open",
    level=SHOULD,
    why="The service can leave a finished run open, which would hang the turn.",
    requirements=["CURSOR-1"],
    catches=replace_reply(Reply(Text("Cold."), Ending.RESET)),
    is_mostly_idle=True,
    **CURSOR_SCOPE,
)
async def check_completion_at_turn_ended(gateway: Gateway) -> None:
    """After `turn_ended` the turn completes, even if the stream stays open."""
    reply = Reply(Text("Cold."), TURN_ENDED, Ending.SILENCE)

    expect_completed(await gateway.ask(QUESTION, upstream=reply), "Cold.")


@contract(
    "cursor.usage-from-checkpoint",
    level=SHOULD,
    why=(
        "Clients use these counts to trigger compaction. A checkpoint's count is a total, not a "
        "delta."
    ),
    source=sources.CURSOR_EVENTS,
    requirements=["CURSOR-3"],
    catches=SetKey(Leg.TO_CLIENT, "cached_tokens", 5000),
    **CURSOR_SCOPE,
)
async def check_usage_from_checkpoint(gateway: Gateway) -> None:
    """If `turn_ended` has no counts, the last checkpoint gives the total tokens, none cached."""
    steps: list[Step] = [Text("Cold."), encode_update(tokens=pb.Update.Count(tokens=40))]
    steps += (
        encode_server_message(checkpoint=pb.State(tokens=pb.Tokens(used=used_tokens)))
        for used_tokens in (5000, 5040)
    )

    turn = await gateway.ask(QUESTION, upstream=Reply(*steps, usage=None))

    usage = turn.usage or Usage(0, 0)
    expect_equal(
        "the input, output and cached tokens",
        (usage.input, usage.output, usage.cached),
        (5000, 40, 0),
    )


@contract(
    "cursor.local-work-is-refused",
    level=MUST,
    why="The service, or a prompt injection, could bypass the client's approval checks.",
    source=sources.CURSOR_EXEC_POLICY,
    requirements=["CURSOR-11"],
    catches=FakeExecSuccess(),
    needs_launch=True,
    **CURSOR_SCOPE,
)
@each(exec_type=Canary.EXEC_TYPES)
async def check_local_exec_rejection(gateway: Gateway, exec_type: str) -> None:
    """By default, the service cannot read or modify a file, run a command or fetch a URL."""
    canary = Canary(gateway)
    exec_request = canary.build_exec_request(exec_type)

    await run_exec_requests(gateway, exec_request)

    effect = canary.detect_effect(exec_request)
    expect(effect is None, "a rejection", f"that {effect}")


@contract(
    "cursor.every-request-is-answered",
    level=SHOULD,
    why="The service waits for each reply, so a missing one hangs the turn.",
    requirements=["CURSOR-11"],
    catches=DROP_EXEC_REQUESTS_FAULT,
    **CURSOR_SCOPE,
)
@each(exec_type=["read", "shell_stream", "unknown", "question", "web_search", "switch_mode"])
async def check_exec_request_replies(gateway: Gateway, exec_type: str) -> None:
    """Every exec request or query, even if rejected or unknown, gets a reply; the turn resumes."""
    exec_request = {
        "read": build_exec_request(read=pb.Exec.Path(path=f"{gateway.registration.token}.missing")),
        "shell_stream": build_exec_request(shell_stream=pb.Exec.Shell(command="true")),
        "unknown": build_exec_request(unknown_variant=pb.Empty()),
        "question": ExecRequest(pb.Query(question=pb.Empty())),
        "web_search": ExecRequest(pb.Query(web_search=pb.Empty())),
        "switch_mode": ExecRequest(pb.Query(switch_mode=pb.Empty())),
    }[exec_type]

    turn = await run_exec_requests(gateway, exec_request)

    expect(exec_request.has_final_reply, "a reply to the request", "none")
    expect_completed(turn, "All is well.")
