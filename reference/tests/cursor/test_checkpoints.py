import subprocess
import sys

import msgspec
import pytest

from reference.adapters.cursor import checkpoints
from reference.model.errors import CONTEXT_OVERFLOW, ProxyError
from reference.model.request import Request
from reference.tests.cursor.runs import (
    TURN_ENDED,
    build_cursor_adapter,
    build_messages,
    complete_turn,
    encode_checkpoint,
    encode_text,
    is_resumed,
    start_turn,
)

THREAD_HEADERS = {"thread-id": "thread-4711", "session-id": "session-4711"}
FOLLOW_UP_MESSAGES = build_messages("Hi", "Hello.", "Well?")


def run_first_turn(response_frames=None, headers=THREAD_HEADERS, adapter=None):
    adapter = adapter or build_cursor_adapter()
    complete_turn(
        *start_turn(adapter, headers=headers),
        response_frames or encode_text("Hello.") + encode_checkpoint(),
    )
    return adapter


def test_next_turn_resumes_checkpoint():
    assert is_resumed(start_turn(run_first_turn(), FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)[1])


@pytest.mark.requirement("CURSOR-8")
def test_stored_state_omits_thread_and_token():
    entries = run_first_turn().checkpoints._entries

    stored_state = msgspec.msgpack.encode(entries)

    assert len(entries) == 1
    for secret in ("secret-token", *THREAD_HEADERS.values()):
        assert secret.encode() not in stored_state


def compute_thread_owner_key():
    return checkpoints.compute_owner_key(Request(model="m", headers=THREAD_HEADERS), "token")


@pytest.mark.requirement("CURSOR-8")
def test_owner_key_is_process_specific():
    script = (
        "from reference.tests.cursor.test_checkpoints import compute_thread_owner_key\n"
        "print(compute_thread_owner_key().hex())"
    )
    subprocess_key = subprocess.check_output([sys.executable, "-c", script], text=True).strip()

    local_keys = {compute_thread_owner_key() for _ in range(2)}

    assert [len(owner_key.hex()) for owner_key in local_keys] == [len(subprocess_key)]
    assert bytes.fromhex(subprocess_key) not in local_keys


@pytest.mark.parametrize(
    "response_frames",
    [
        encode_text("Hel") + encode_checkpoint() + encode_text("lo."),
        encode_text("Hello.") + TURN_ENDED + encode_checkpoint(),
    ],
    ids=["text-follows", "after-the-end"],
)
def test_stale_checkpoint_is_not_stored(response_frames):
    assert not is_resumed(
        start_turn(run_first_turn(response_frames), FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)[1]
    )


def test_auxiliary_turn_bypasses_checkpoint():
    adapter = run_first_turn()
    flow, exchange = start_turn(
        adapter, FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS | {"x-openai-subagent": "review"}
    )
    complete_turn(flow, exchange, encode_text("Fine.") + encode_checkpoint())

    assert not is_resumed(exchange)
    assert is_resumed(start_turn(adapter, FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)[1])


def test_overflowing_checkpoint_falls_back_to_replay():
    flow, _ = start_turn(run_first_turn(), FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)

    assert not is_resumed(flow.throw(ProxyError("", 400, code=CONTEXT_OVERFLOW)))


def test_run_with_output_is_not_replayed():
    flow, exchange = start_turn(run_first_turn(), FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)
    list(exchange.parser().feed(encode_text("So")))

    with pytest.raises(ProxyError):
        flow.throw(ProxyError("", 400))


@pytest.mark.parametrize(("limit_name", "value"), [("MAX_ENTRY_COUNT", 1), ("MAX_TOTAL_BYTES", 12)])
def test_oldest_checkpoint_is_evicted_first(monkeypatch, limit_name, value):
    monkeypatch.setattr(checkpoints, limit_name, value)
    other_headers = {"thread-id": "another"}

    adapter = run_first_turn(headers=other_headers, adapter=run_first_turn())

    assert not is_resumed(start_turn(adapter, FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)[1])
    assert is_resumed(start_turn(adapter, FOLLOW_UP_MESSAGES, headers=other_headers)[1])


def test_checkpoint_expires(monkeypatch):
    adapter = run_first_turn()
    future_time = checkpoints.time.monotonic() + checkpoints.TTL_SECONDS + 1
    monkeypatch.setattr(checkpoints.time, "monotonic", lambda: future_time)

    assert not is_resumed(start_turn(adapter, FOLLOW_UP_MESSAGES, headers=THREAD_HEADERS)[1])
