import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from reference.model.errors import ConfigError
from reference.model.events import Artifact
from reference.storage import store as store_module
from reference.storage.artifacts import MAX_ARTIFACTS, ArtifactStore
from reference.storage.store import EVICTABLE_PREFIX, Store
from reference.tests.inprocess import (
    SIGNED_CALL,
    THINKING,
    TOOL_USE,
    Proxy,
    build_anthropic_stream,
    build_call_chunk,
    build_chat_chunk,
    build_chat_stream,
)

ANTHROPIC_PROVIDER = {"adapter": "anthropic"}
USER_MESSAGE = {"role": "user", "content": "What is here?"}
TEXT_RESPONSE = build_anthropic_stream({"type": "text", "text": "Fine."})


def build_replay_messages(response):
    """Return the next messages of a client that replays only standard fields of `response`."""
    message = response.json()["choices"][0]["message"]
    standard_fields = {field: message[field] for field in ("role", "content", "tool_calls")}
    calls = message["tool_calls"]
    return [
        standard_fields,
        *({"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in calls),
    ]


async def test_signatures_are_restored_in_position_after_restart(tmp_path):
    redacted_block = {"type": "redacted_thinking", "data": "aGlkZGVu"}
    blocks = [THINKING, {"type": "text", "text": "Well."}, redacted_block, TOOL_USE]
    first_proxy = Proxy(
        tmp_path, build_anthropic_stream(*blocks, stop="tool_use"), provider=ANTHROPIC_PROVIDER
    )
    response = await first_proxy.post_chat(USER_MESSAGE)
    await first_proxy.resources.aclose()
    second_proxy = Proxy(tmp_path, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)

    await second_proxy.post_chat(USER_MESSAGE, *build_replay_messages(response))

    assert second_proxy.last_upstream_body["messages"][1]["content"] == blocks


async def test_common_call_id_does_not_restore_other_conversation(tmp_path):
    proxy = Proxy(tmp_path, SIGNED_CALL, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)
    response = await proxy.post_chat(USER_MESSAGE)

    await proxy.post_chat(
        {"role": "user", "content": "Another question"}, *build_replay_messages(response)
    )

    assert proxy.last_upstream_body["messages"][1]["content"] == [TOOL_USE]


@pytest.mark.parametrize(("host", "is_returned"), [("127.0.0.1", True), ("localhost", False)])
async def test_chat_signatures_return_only_to_issuing_host(tmp_path, host, is_returned):
    extra = {"google": {"thought_signature": "c2ln"}}
    detail = {"type": "reasoning.text", "index": 0}
    stream = build_chat_chunk(reasoning_details=[detail | {"text": "Look "}])
    stream += build_chat_chunk(reasoning_details=[detail | {"text": "first.", "signature": "c2ln"}])
    stream += build_call_chunk("{}", extra_content=extra) + build_chat_chunk("tool_calls")
    response = await Proxy(tmp_path, stream).post_chat(USER_MESSAGE)
    proxy = Proxy(tmp_path, build_chat_stream("Fine."), provider={"baseUrl": f"http://{host}:1"})

    await proxy.post_chat(USER_MESSAGE, *build_replay_messages(response))

    assistant_message = proxy.last_upstream_body["messages"][1]
    merged_details = [detail | {"text": "Look first.", "signature": "c2ln"}]
    assert assistant_message.get("reasoning_details") == (merged_details if is_returned else None)
    assert assistant_message["tool_calls"][0].get("extra_content") == (
        extra if is_returned else None
    )


async def test_full_disk_delivers_response_and_fails_health_check(tmp_path, caplog):
    large_response = build_anthropic_stream(
        THINKING | {"thinking": "x" * 100_000}, TOOL_USE, stop="tool_use"
    )
    proxy = Proxy(tmp_path, large_response, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)
    store = proxy.resources.store
    store.save_value("p", "key", b"value", 60)
    store._connection.execute("PRAGMA max_page_count = 1")  # SQLite clamps it to the current size

    response = await proxy.post_chat(USER_MESSAGE)

    assert response.status_code == 200
    assert (await proxy.client.get("/healthz")).status_code == 503
    assert "state.sqlite3: database or disk is full" in caplog.text
    assert store.load_values("p", ["key"]) == {"key": b"value"}


def test_kill_during_writes_preserves_saved_values(tmp_path):
    code = (
        "import itertools, pathlib, sys; from reference.storage.store import Store\n"
        "store = Store(pathlib.Path(sys.argv[1]))\n"
        "for index in itertools.count():\n"
        "    store.save_value('p', str(index % 500), bytes([index % 500 % 256]) * 50_000, 600)\n"
        "    print(index, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], stdout=subprocess.PIPE) as writer:
        saved_indexes = [int(writer.stdout.readline()) for _ in range(50)]
        writer.kill()
    store = Store(tmp_path)
    store.validate_file()

    values = store.load_values("p", [str(index) for index in range(500)])

    assert {str(index) for index in saved_indexes} <= values.keys()
    assert all(value == bytes([int(key) % 256]) * 50_000 for key, value in values.items())


def test_values_expire_and_belong_to_one_provider(tmp_path):
    store = Store(tmp_path)
    store.save_value("p", "old", b"1", -1)
    store.save_value("p", "new", b"2", 60)

    assert store.load_values("p", ["old", "new"]) == {"new": b"2"}
    assert store.load_values("q", ["new"]) == {}


def test_unknown_format_is_rejected_and_unmodified(tmp_path):
    connection = sqlite3.connect(tmp_path / "state.sqlite3")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    original_bytes = (tmp_path / "state.sqlite3").read_bytes()

    with pytest.raises(ConfigError, match="format 99"):
        Store(tmp_path).validate_file()
    assert (tmp_path / "state.sqlite3").read_bytes() == original_bytes


def test_oldest_artifacts_are_removed(tmp_path):
    artifacts = ArtifactStore(tmp_path)

    url_paths = [
        artifacts.save_artifact(Artifact("image/png", b"x")) for _ in range(MAX_ARTIFACTS + 2)
    ]

    existence_flags = [
        artifacts.find_path(url_path.rpartition("/")[2]) is not None for url_path in url_paths
    ]
    assert existence_flags == [False] * 2 + [True] * MAX_ARTIFACTS


def build_tool(name, description=""):
    return {"type": "function", "function": {"name": name, "description": description}}


def build_prefix(system_text="Tenant A.", first_text="Hello."):
    return [
        {"role": "system", "content": system_text},
        {"role": "user", "content": first_text},
        {"role": "assistant", "content": "Hi."},
        USER_MESSAGE,
    ]


@pytest.mark.parametrize(
    ("prefix", "tools", "is_restored"),
    [
        (build_prefix(), [build_tool("shell")], True),
        (build_prefix(), [build_tool("shell"), build_tool("loaded_later")], True),
        (build_prefix("x-anthropic-billing-header: cch=1a2b3;Tenant A."), [], True),
        (build_prefix("Tenant B."), [build_tool("shell")], False),
        (build_prefix(first_text="Good day."), [build_tool("shell")], False),
        (build_prefix(), [build_tool("shell", "Runs on tenant B's host.")], False),
    ],
)
async def test_reasoning_is_restored_only_for_same_prefix(tmp_path, prefix, tools, is_restored):
    proxy = Proxy(tmp_path, SIGNED_CALL, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)
    response = await proxy.post_chat(*build_prefix(), tools=[build_tool("shell")])

    await proxy.post_chat(*prefix, *build_replay_messages(response), tools=tools)

    assert (THINKING in proxy.last_upstream_body["messages"][3]["content"]) is is_restored


async def test_tool_loop_restores_reasoning_of_every_step(tmp_path):
    blocks = [THINKING | {"thinking": f"Step {index}."} for index in range(3)]
    responses = [build_anthropic_stream(block, TOOL_USE, stop="tool_use") for block in blocks]
    proxy = Proxy(tmp_path, *responses, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)
    messages = [USER_MESSAGE]
    for _ in blocks:
        messages += build_replay_messages(await proxy.post_chat(*messages))

    await proxy.post_chat(*messages)

    assert [
        message["content"][0] for message in proxy.last_upstream_body["messages"][1::2]
    ] == blocks


async def test_previous_release_state_preserves_credentials_only(tmp_path):
    """Release 0.1.0 wrote the file, with unscoped reasoning for the conversation below."""
    path = tmp_path / "state/state.sqlite3"
    path.parent.mkdir()
    shutil.copy(Path(__file__).parent / "data/state-0.1.0.sqlite3", path)
    proxy = Proxy(tmp_path, TEXT_RESPONSE, provider=ANTHROPIC_PROVIDER)
    store = proxy.resources.store
    call = {"id": "toolu_1", "function": {"name": "shell", "arguments": '{"cmd":"ls"}'}}

    await proxy.post_chat(USER_MESSAGE, {"role": "assistant", "tool_calls": [call]})
    store.validate_file()

    assert proxy.last_upstream_body["messages"][1]["content"] == [TOOL_USE]
    assert b"dummy-login" in store.load_values("devin", ["login"])["login"]
    assert b"dummy-refresh" in store.load_values("kiro", ["tokens:account"])["tokens:account"]
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT count(*) FROM entries").fetchone() == (2,)


async def test_write_lock_delays_only_writing_turn(tmp_path):
    proxy = Proxy(tmp_path, SIGNED_CALL, *[TEXT_RESPONSE] * 2, provider=ANTHROPIC_PROVIDER)
    proxy.resources.store.validate_file()
    with closing(sqlite3.connect(tmp_path / "state/state.sqlite3")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        writing_task = asyncio.create_task(proxy.post_chat(USER_MESSAGE))
        await asyncio.sleep(0.1)

        assert (await proxy.client.get("/healthz")).status_code == 200
        assert (await proxy.post_chat(*build_prefix())).status_code == 200
        assert not writing_task.done()
    await proxy.post_chat(USER_MESSAGE, *build_replay_messages(await writing_task))

    assert proxy.last_upstream_body["messages"][1]["content"][0] == THINKING


def write_corrupt_file(directory):
    with closing(Store(directory)) as store:
        for index in range(50):
            store.save_value("p", str(index), bytes(3000), 600)
    with (directory / "state.sqlite3").open("r+b") as file:
        file.seek(4096)
        file.write(bytes(4 * 4096))


def test_corrupt_file_is_rejected_at_startup(tmp_path):
    write_corrupt_file(tmp_path)

    with pytest.raises(ConfigError, match=r"state\.sqlite3: .*malformed.*delete it"):
        Store(tmp_path).validate_file()


async def test_corrupt_file_fails_health_check_until_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "_RECHECK_INTERVAL_SECONDS", 0)
    proxy = Proxy(tmp_path)
    write_corrupt_file(tmp_path / "state")

    response = await proxy.post_chat(*build_prefix())

    assert (response.json()["error"]["code"], proxy.requests) == ("state_error", [])
    assert (await proxy.client.get("/healthz")).status_code == 503
    (tmp_path / "state/state.sqlite3").unlink()
    assert (await proxy.client.get("/healthz")).status_code == 200


def test_read_only_file_is_rejected_at_startup():
    user_id = os.geteuid()
    with tempfile.TemporaryDirectory() as directory:
        Store(Path(directory)).validate_file()
        Path(directory).chmod(0o755)
        Path(directory, "state.sqlite3").chmod(0o444)
        os.seteuid(user_id or 65534)  # file modes do not apply to root
        try:
            with pytest.raises(
                ConfigError, match=r"state\.sqlite3: the file is read-only.*writable"
            ):
                Store(Path(directory)).validate_file()
        finally:
            os.seteuid(user_id)


def test_size_limit_evicts_oldest_cache_entries_only(tmp_path):
    keys = [f"{EVICTABLE_PREFIX}{index}" for index in range(500)]
    with closing(Store(tmp_path, max_bytes=1_000_000)) as store:
        store.save_value("p", "login", b"value", 60)
        for key in keys:
            store.save_value("p", key, bytes(20_000), 600)

        assert store.load_values("p", ["login", keys[0], keys[-1]]).keys() == {"login", keys[-1]}
    assert (tmp_path / "state.sqlite3").stat().st_size < 1_100_000
