"""Cursor: detailed behaviour of the native and desktop executors."""

import asyncio
import os
import time
from contextlib import suppress
from typing import Any

import psutil

from conformance.contracts.profile.cursor.cursor_opt_ins import (
    OPT_IN_SCOPE,
    build_computer_use,
    decode_success,
    expect_success,
)
from conformance.contracts.wires._cursor import (
    DROP_EXEC_REQUESTS_FAULT,
    Canary,
    FakeExecSuccess,
    await_with_timeout,
    decode_client_messages,
    run_exec_requests,
)
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_in_order
from conformance.harness.contract import contract, each
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import Json
from conformance.model.script import DuplexStep, Reply, Text
from conformance.wires.base import Setup
from conformance.wires.cursor import agent_pb2 as pb
from conformance.wires.cursor.exec_requests import build_exec_request
from tests.reference_contracts.cursor._cursor import NATIVE_EXEC_SETUP
from tests.reference_contracts.cursor.cursor_opt_ins import expect_exec_result

_MIB = 1 << 20
_NATIVE_OPTIONS: dict[str, Any] = {
    "setup": NATIVE_EXEC_SETUP,
    "catches": DROP_EXEC_REQUESTS_FAULT,
    **OPT_IN_SCOPE,
}


@contract(
    "cursor.local-failures",
    why="The model would assume that a failed operation succeeded.",
    **_NATIVE_OPTIONS,
)
async def check_local_failures(gateway: Gateway) -> None:
    """An exec request that fails is replied to with the cause, and the turn continues."""
    canary = Canary(gateway)
    directory, missing_path, pipe_path = (
        str(canary.directory / name) for name in ("", "missing", "pipe")
    )
    os.mkfifo(pipe_path)
    exec_requests = [
        (build_exec_request(read=pb.Exec.Path(path=missing_path)), "No such file"),
        (build_exec_request(read=pb.Exec.Path(path=directory)), "regular file"),
        (build_exec_request(read=pb.Exec.Path(path=pipe_path)), "regular file"),
        (
            build_exec_request(grep=pb.Exec.Grep(pattern="canary", path=missing_path)),
            "No such file",
        ),
        (build_exec_request(grep=pb.Exec.Grep(pattern="(", path=directory)), "unterminated"),
        (build_exec_request(fetch=pb.Exec.Fetch(url=canary.file.as_uri())), "http"),
        (build_exec_request(fetch=pb.Exec.Fetch(url="http://[/")), "http"),
        (build_exec_request(shell_stdin=pb.Exec.Stdin(shell_id=9, text="Hello.")), "shell 9"),
        (build_computer_use(), "switched off"),
    ]

    turn = await run_exec_requests(gateway, *(exec_request for exec_request, _ in exec_requests))

    expect_completed(turn)
    for exec_request, cause in exec_requests:
        expect(
            cause in exec_request.error_text,
            f"a failure containing {cause!r}",
            exec_request.replies,
        )


@contract(
    "cursor.local-figures",
    why="The model uses these counts to determine whether it has read an entire file or directory.",
    **_NATIVE_OPTIONS,
)
async def check_result_metadata(gateway: Gateway) -> None:
    """`write` creates parent directories, and `ls` separates directories from files.

    Results include line, byte and file counts.
    """
    directory = Canary(gateway).directory / "work"
    text_path, binary_path = str(directory / "deep" / "note"), str(directory / "data")
    write_request, _, read_request, ls_request, delete_request = exec_requests = [
        build_exec_request(write=pb.Exec.Write(path=text_path, text="Sleet\nSnow")),
        build_exec_request(write=pb.Exec.Write(path=binary_path, data=b"\xff\0\xfe")),
        build_exec_request(read=pb.Exec.Path(path=text_path)),
        build_exec_request(ls=pb.Exec.Path(path=str(directory))),
        build_exec_request(delete=pb.Exec.Path(path=binary_path)),
    ]

    await run_exec_requests(gateway, *exec_requests)

    node = pb.ExecSuccess.Ls.Node
    children: Json = {
        "directories": [node(path=str(directory / "deep"))],
        "files": [pb.TextValue(text="data")],
    }
    expect_exec_result(write_request, pb.ExecSuccess.Write(lines=2, size=10))
    expect_exec_result(read_request, pb.ExecSuccess.Read(content="Sleet\nSnow", lines=2, size=10))
    expect_exec_result(
        ls_request,
        pb.ExecSuccess.Ls(root=node(path=str(directory), listed=True, file_count=1, **children)),
    )
    expect_exec_result(delete_request, pb.ExecSuccess.Delete(size=3))


@contract(
    "cursor.local-details",
    why="The model's tool definitions specify these options, and it relies on the results.",
    **_NATIVE_OPTIONS,
)
async def check_grep_options(gateway: Gateway) -> None:
    """`grep` supports three output modes, `glob` and `ignore_case`.

    It skips hidden and binary files.
    """
    directory = Canary(gateway).directory / "work"
    (directory / ".hidden").mkdir(parents=True)
    files = {"a.txt": "Snow\nsnow\nSnow", "b.md": "Snow", "c.txt": "Snow\0", ".hidden/d": "Snow"}
    for name, text in files.items():
        (directory / name).write_text(text)
    text_path, markdown_path = str(directory / "a.txt"), str(directory / "b.md")

    def build_file_matches(file: str, *matches: tuple[int, str]) -> Json:
        return {
            "file": file,
            "lines": [{"number": number, "text": text} for number, text in matches],
        }

    text_matches = build_file_matches(text_path, (1, "Snow"), (3, "Snow"))
    counts = [{"file": text_path, "count": 2}, {"file": markdown_path, "count": 1}]
    searches: list[tuple[Json, Json]] = [
        (
            {},
            {"content": {"files": [text_matches, build_file_matches(markdown_path, (1, "Snow"))]}},
        ),
        ({"glob": "**/*.txt", "output_mode": "lines"}, {"content": {"files": [text_matches]}}),
        (
            {"path": markdown_path, "pattern": "sn", "ignore_case": True},
            {"content": {"files": [build_file_matches(markdown_path, (1, "Snow"))]}},
        ),
        ({"output_mode": "count"}, {"counts": {"counts": counts, "files": 2, "matches": 3}}),
        (
            {"output_mode": "files_with_matches"},
            {"files": {"files": [text_path, markdown_path], "total": 2}},
        ),
    ]
    default_options = {"pattern": "Sno+w", "path": str(directory)}
    exec_requests = [build_exec_request(grep=default_options | options) for options, _ in searches]

    await run_exec_requests(gateway, *exec_requests)

    for exec_request, (options, matches) in zip(exec_requests, searches, strict=True):
        grep_output = decode_success(exec_request, pb.ExecSuccess.Grep)
        expect_equal(
            "the matches", grep_output.workspace.result, pb.ExecSuccess.Grep.Result(**matches)
        )
        expect_equal("the mode", grep_output.output_mode, options.get("output_mode", "content"))


@contract(
    "cursor.local-bounds",
    why="One large request would exhaust the gateway's memory and the model's context.",
    is_resource_intensive=True,
    **_NATIVE_OPTIONS,
)
async def check_result_limits(gateway: Gateway) -> None:
    """Results are limited to 1 MiB per file and 2,000 directory entries.

    `grep` returns at most 500 lines of 2,000 characters.
    """
    canary = Canary(gateway)
    large_directory, max_size_file, oversized_file = (
        canary.directory / name for name in ("many", "whole", "cut")
    )
    canary.file.write_text("x" * 2001 + "\nx" * 500)
    max_size_file.write_bytes(b"x" * _MIB)
    oversized_file.write_bytes(b"x" * (_MIB + 1))
    large_directory.mkdir()
    for number in range(2001):
        os.link(canary.file, f"{large_directory}/{number}")
    grep_request, ls_request, *read_requests = exec_requests = [
        build_exec_request(grep=pb.Exec.Grep(pattern="x", path=str(canary.file))),
        build_exec_request(ls=pb.Exec.Path(path=str(large_directory))),
        *(
            build_exec_request(read=pb.Exec.Path(path=str(file)))
            for file in (max_size_file, oversized_file)
        ),
    ]

    await run_exec_requests(gateway, *exec_requests)

    files = decode_success(grep_request, pb.ExecSuccess.Grep).workspace.result.content.files
    lengths = [len(line.text) for file in files for line in file.lines]
    expect_equal(
        "the line count and maximum length", (len(lengths), max(lengths, default=0)), (500, 2000)
    )
    expect_equal(
        "the entry count", len(decode_success(ls_request, pb.ExecSuccess.Ls).root.files), 2000
    )
    read_sizes = [
        (len(read_result.content), read_result.truncated)
        for read_result in (
            decode_success(read_request, pb.ExecSuccess.Read) for read_request in read_requests
        )
    ]
    expect_equal("the byte counts and `truncated`", read_sizes, [(_MIB, False), (_MIB, True)])


@contract(
    "cursor.local-shell",
    why="The gateway's environment contains keys, and the model trusts a command's result.",
    is_resource_intensive=True,
    **_NATIVE_OPTIONS,
)
async def check_local_shell(gateway: Gateway) -> None:
    """A command runs in `directory` with a minimal environment, and returns at most 1 MiB."""
    canary = Canary(gateway)
    command = f'echo $(ls) "<$HOME|$HTTPS_PROXY>" >&2; printf x; head -c {_MIB} /dev/zero; exit 3'
    exec_request = build_exec_request(
        shell=pb.Exec.Shell(command=command, directory=str(canary.directory))
    )

    await run_exec_requests(gateway, exec_request)

    failure = b"".join(reply.exec.shell.failure for reply in exec_request.replies)
    outcome = pb.ExecSuccess.Shell.FromString(failure)
    expect_equal(
        "the exit code and output size", (outcome.exit_code, len(outcome.stdout)), (3, _MIB)
    )
    expect_in_order("the output", outcome.stderr, canary.file.name, f"<{gateway.home}|>")


@contract(
    "cursor.exit-codes",
    why="The model expects the shell's exit code conventions.",
    **_NATIVE_OPTIONS,
)
async def check_exit_codes(gateway: Gateway) -> None:
    """`shell_stream` returns the output and exit code (128 + N for signal N), and then closes."""
    commands = {"echo Sleet; exit 3": 3, "kill -TERM $$": 143, "kill -HUP $$": 129, "true": 0}
    exec_requests = [
        build_exec_request(shell_stream=pb.Exec.Shell(command=command)) for command in commands
    ]
    canary = Canary(gateway)

    await run_exec_requests(
        gateway,
        canary.build_exec_request("read"),
        canary.build_exec_request("write"),
        *exec_requests,
    )

    events = [
        [reply.exec.shell_stream for reply in exec_request.replies]
        for exec_request in exec_requests
    ]
    codes = [
        event.exit.code
        for shell_events in events
        for event in shell_events
        if event.HasField("exit")
    ]
    expect_equal("the exit codes", codes, list(commands.values()))
    expect_equal("the output", "".join(event.stdout.text for event in events[0]), "Sleet\n")
    messages = decode_client_messages(gateway.registration.script.streams[-1])
    closed_ids = [message.control.close.id for message in messages if message.HasField("control")]
    expect_equal(
        "the closed requests",
        closed_ids,
        [exec_request.request.id for exec_request in exec_requests],
    )


@contract(
    "cursor.local-time-limit",
    why="A hung command would hang the turn, and one that is stopped early loses its work.",
    is_mostly_idle=True,
    **_NATIVE_OPTIONS,
)
async def check_shell_timeout(gateway: Gateway) -> None:
    """A command is stopped after a positive `timeout_ms`, and its duration is reported."""
    commands_by_timeout = {1: "sleep 9", 200: "sleep 9", -1: "sleep 0.1"}
    *timeout_requests, untimed_request = exec_requests = [
        build_exec_request(shell=pb.Exec.Shell(command=command, timeout_ms=timeout_ms))
        for timeout_ms, command in commands_by_timeout.items()
    ]
    start_time = time.monotonic()

    await run_exec_requests(gateway, *exec_requests)

    elapsed_ms, reported_ms = (
        1000 * (time.monotonic() - start_time),
        decode_success(untimed_request, pb.ExecSuccess.Shell).milliseconds,
    )
    for exec_request in timeout_requests:
        expect("stopped" in exec_request.error_text, "a stopped command", exec_request.replies)
    expect(reported_ms >= 100, "a duration of 100 ms at least", reported_ms)
    expect(elapsed_ms > reported_ms + 195, f"a delay of 200 ms plus {reported_ms} ms", elapsed_ms)


async def _wait_for_exit(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@contract(
    "cursor.background-shells",
    why="A command that outlives its run has no owner to terminate it.",
    **_NATIVE_OPTIONS,
)
async def check_background_shells(gateway: Gateway) -> None:
    """Background shells are numbered from 1, accept stdin while running, and exit with the turn."""
    commands = "true", "exec sleep 9"
    shells = [build_exec_request(background_shell={"command": command}) for command in commands]
    exited_stdin, running_stdin = (
        build_exec_request(shell_stdin={"shell_id": number, "text": "Hello."}) for number in (1, 2)
    )

    async def wait_for_first_shell(stream: HttpStream) -> None:
        if shells[0].success_payload:
            await _wait_for_exit(decode_success(shells[0], pb.ExecSuccess.Spawn).pid)

    steps = (
        shells[0].step,
        DuplexStep(wait_for_first_shell),
        shells[1].step,
        running_stdin.step,
        exited_stdin.step,
    )
    turn = await gateway.ask(QUESTION, upstream=Reply(*steps, Text("Cold.")))

    expect_completed(turn)
    spawn_results = [decode_success(shell, pb.ExecSuccess.Spawn) for shell in shells]
    expect_equal("the shells", [shell.shell_id for shell in spawn_results], [1, 2])
    expect_success(running_stdin)
    expect(exited_stdin.error_text, "a failure for the shell that has exited", exited_stdin.replies)
    await await_with_timeout(_wait_for_exit(spawn_results[1].pid), "the command to exit")


def _build_desktop_setup(name: str, command: str, **settings: int) -> Setup:
    commands = dict.fromkeys(("computerUseCommand", "recordScreenCommand"), command)
    return Setup(f"own-desktop-{name}", {"desktopExecutor": commands | settings})


@contract(
    "cursor.desktop-failures",
    why="The model would continue to send input without a valid screenshot.",
    catches=FakeExecSuccess(),
    **OPT_IN_SCOPE,
)
@each(
    setup={
        "exit-status": _build_desktop_setup("exit", """echo '{"startSuccess":{}}'; exit 1"""),
        "error": _build_desktop_setup(
            "error", """echo '{"error":"No screen.","startSuccess":{}}'"""
        ),
        "too-slow": _build_desktop_setup(
            "slow", """sleep 9; echo '{"startSuccess":{}}'""", timeoutMs=50
        ),
        "wrong-type": _build_desktop_setup("type", """echo '{"screenshot":5}'"""),
        "large-with-new-field": _build_desktop_setup(
            "fine", """printf '{"mood":"fine",%1100000s"startSuccess":{}}' ''"""
        ),
    }
)
async def check_desktop_failures(gateway: Gateway, setup: Setup) -> None:
    """A desktop request fails on a nonzero exit, a timeout or an invalid result.

    Unknown fields are ignored.
    """
    exec_requests = build_computer_use(), build_exec_request(record_screen=pb.Exec.Record(mode=1))

    await run_exec_requests(gateway, *exec_requests)

    outcomes = [
        (exec_request.has_final_reply, exec_request.success_payload is not None)
        for exec_request in exec_requests
    ]
    expect_equal("the reply and success flags", outcomes, [(True, setup.name.endswith("fine"))] * 2)
