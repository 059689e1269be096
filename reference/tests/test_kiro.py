"""Kiro adapter behaviour that the suite cannot observe, or only slowly."""

import json
import time

import pytest

from reference.adapters.kiro import KiroAdapter
from reference.adapters.kiro.accounts import Account
from reference.adapters.kiro.completion import TRANSITIONS, Signal, State
from reference.adapters.kiro.failures import Cause, KiroError, classify_error
from reference.adapters.kiro.models import normalize_model_id
from reference.adapters.kiro.settings import Credential
from reference.adapters.kiro.thinking import ThinkingSplitter
from reference.config.loader import build_config
from reference.model.commands import Fetch, Load, Once, Save
from reference.model.errors import ProxyError
from reference.model.limits import Budget, Limits
from reference.model.request import Assistant, Image, Origin, Request, Text, Tool, User
from reference.tests.flows import (
    FlowRunner,
    build_adapter,
    build_json_response,
    parse_body,
    parse_chunks,
)
from reference.tests.kiro_frames import encode_event

MODEL = "claude-opus-5"
TOOL = Tool("look", "Looks.", {"type": "object"}, Origin("look"))


def start_exchange(*messages, **fields):
    return FlowRunner().start_exchange(
        build_adapter(KiroAdapter, apiKey="token"), MODEL, *messages, **fields
    )


def get_user_turns(request):
    state = parse_body(request)["conversationState"]
    entries = [*state.get("history", ()), state["currentMessage"]]
    return [entry["userInputMessage"] for entry in entries[::2]]


def test_every_state_terminates_and_continues_at_most_once():
    assert set(TRANSITIONS) == set(State) - {State.FINISHED}
    assert all(transitions[Signal.HALT] is State.FINISHED for transitions in TRANSITIONS.values())
    active_states = {
        source_state: transitions[Signal.END]
        for source_state, transitions in TRANSITIONS.items()
        if transitions[Signal.END] is not State.FINISHED
    }
    assert active_states == {State.WAITING: State.CONTINUING}
    assert all(State.WAITING not in transitions.values() for transitions in TRANSITIONS.values())


def test_undeclared_private_tool_is_rejected():
    call = encode_event("toolUseEvent", toolUseId="a", name="codex_kiro_final_answer")
    with pytest.raises(ProxyError, match="without being offered"):
        parse_chunks(start_exchange(), call)


@pytest.mark.parametrize(
    "frames",
    [
        [],
        [encode_event("initial-response", conversationId="c")],
        [encode_event("toolUseEvent", toolUseId="a", name="look")],
        [encode_event("toolUseEvent", toolUseId="a", name="look", input=" ")],
    ],
)
def test_eof_without_stop_reason_or_content_is_truncation(frames):
    with pytest.raises(ProxyError, match="ended before"):
        parse_chunks(start_exchange(tools=[TOOL]), *frames)


def test_buffered_text_counts_against_budget():
    request = Request(model=MODEL, messages=[User([Text("Hi")])], tools=[TOOL])
    flow = build_adapter(KiroAdapter, apiKey="token").run_turn(
        request, Budget(Limits(turn_bytes=1000))
    )
    with pytest.raises(ProxyError, match="limit of 1000"):
        parse_chunks(
            FlowRunner().run_flow(flow),
            *[encode_event("assistantResponseEvent", content="x" * 99)] * 11,
        )


@pytest.mark.parametrize(
    ("text", "reasoning_text", "remainder"),
    [
        ("\n<thinking>a < b</think</thinking>\n\n  code", "a < b</think", "  code"),
        ("<think>never closed</thi", "never closed</thi", ""),
        ("<things> <think>a</think>", "", "<things> <think>a</think>"),
        (" <thin", "", " <thin"),
    ],
)
def test_thinking_block_is_independent_of_chunking(text, reasoning_text, remainder):
    for chunks in (
        [text],
        text,
        *([text[:split_index], text[split_index:]] for split_index in range(len(text))),
    ):
        splitter = ThinkingSplitter()
        output_pairs = [*map(splitter.split_text, chunks), splitter.flush()]
        assert tuple(map("".join, zip(*output_pairs, strict=True))) == (reasoning_text, remainder)


def test_oldest_images_become_markers():
    turns = [
        User([Image("image/png", f"{turn_index}-{image_index}") for image_index in range(21)])
        for turn_index in range(6)
    ]
    history = [message for turn in turns for message in (turn, Assistant([Text("Seen.")]))]

    user_turns = get_user_turns(start_exchange(*history[:-1]).request)

    assert [len(turn.get("images", ())) for turn in user_turns] == [0, 20, 20, 20, 20, 20]
    assert [turn["content"].count("[image]") for turn in user_turns] == [21, 1, 1, 1, 1, 1]
    assert user_turns[-1]["images"][0]["source"]["bytes"] == "5-1"


def test_long_description_moves_to_first_message():
    tool = Tool("look", "Looks. " * 2000, {"type": "object"}, Origin("look"))

    (turn,) = get_user_turns(start_exchange(tools=[tool]).request)

    assert tool.description in turn["content"]
    declaration = turn["userInputMessageContext"]["tools"][0]["toolSpecification"]
    assert len(declaration["description"]) < 100


def test_private_tool_name_is_reserved():
    name = "codex_kiro_final_answer"
    with pytest.raises(ProxyError, match="reserved"):
        start_exchange(tools=[Tool(name, "", {"type": "object"}, Origin(name))])


@pytest.mark.parametrize(
    ("name", "expected_id"),
    [
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4.5"),
        ("claude-opus-5", "claude-opus-5"),
        ("kiro-auto", "auto"),
        ("qwen-3-30b-max", "qwen-3-30b-max"),
    ],
)
def test_model_ids_are_normalized(name, expected_id):
    assert normalize_model_id(name) == expected_id


@pytest.mark.parametrize("body", [b"", b"<html>", b"[]", b'{"message": 3}', b"[" * 100_000])
def test_unparseable_error_is_classified_by_status(body):
    assert classify_error(429, {}, body).cause is Cause.THROTTLED


@pytest.mark.parametrize(
    "text",
    [
        '{"accessToken": "tok", "expiresAt": "2100-01-01T00:00:00.000Z", "authMethod": "social"}',
        '\ufeff{\r\n"access_token": "tok", "expires_at": 4102444800000, "region": null}\r\n',
    ],
)
def test_token_file_is_parsed(tmp_path, text):
    (tmp_path / "token.json").write_text(text)

    adapter = build_adapter(KiroAdapter, credentialFiles=[str(tmp_path / "token.json")])

    (credential,) = adapter.settings.load_credentials()
    assert (credential.access_token, credential.expiry) == ("tok", 4102444800)


@pytest.mark.parametrize(
    ("text", "error_text"),
    [
        (None, "No such file"),
        ("", "not a token file"),
        ("[" * 100_000, "not a token file"),
        ("{}", "needs `accessToken`"),
        ('{"accessToken": "tok", "region": "example.com/"}', "region"),
    ],
)
def test_invalid_token_file_aborts_startup(tmp_path, text, error_text):
    if text is not None:
        (tmp_path / "token.json").write_text(text)
    with pytest.raises(ValueError, match=error_text):
        build_adapter(KiroAdapter, credentialFiles=[str(tmp_path / "token.json")])


def run_until_first_request(adapter, store, *responses):
    """Run a turn to its first request. Return that request and the preceding refreshes."""
    refreshes, responses = [], list(responses)

    def run_flow(flow):
        reply = None
        try:
            while True:
                match command := flow.send(reply):
                    case Once():
                        reply = run_flow(command.flow)
                    case Load():
                        reply = store.get(command.key)
                    case Save():
                        reply = store.update({command.key: command.value})
                    case Fetch():
                        refreshes.append(json.loads(command.request.body)["refreshToken"])
                        reply = responses.pop(0)
                    case _:
                        return command.request
        except StopIteration:
            return None

    request = Request(model=MODEL, messages=[User([Text("Hi")])])
    return run_flow(adapter.run_turn(request, Budget())), refreshes


EXPIRED_ACCOUNT = {"accessToken": "stale-token", "refreshToken": "first-refresh", "expiresAt": 1}


def test_expired_token_is_refreshed_and_persisted():
    store, adapter = {}, build_adapter(KiroAdapter, accounts=[EXPIRED_ACCOUNT])
    new_tokens = build_json_response({"accessToken": "new-token", "refreshToken": "second-refresh"})

    request, refreshes = run_until_first_request(adapter, store, new_tokens)
    assert (request.headers["authorization"], refreshes) == ("Bearer new-token", ["first-refresh"])
    assert {"new-token", "second-refresh"} <= adapter.secrets

    request, refreshes = run_until_first_request(
        build_adapter(KiroAdapter, accounts=[EXPIRED_ACCOUNT]), store
    )
    assert (request.headers["authorization"], refreshes) == ("Bearer new-token", [])


def test_rejected_refresh_requests_sign_in():
    rejection = build_json_response({"error": "invalid_grant"}, 400)
    with pytest.raises(ProxyError, match="Sign in"):
        run_until_first_request(
            build_adapter(KiroAdapter, accounts=[EXPIRED_ACCOUNT]), {}, rejection
        )


def test_quota_suspension_expires_or_is_cleared_by_later_turn(monkeypatch):
    account = Account(Credential(access_token="token"), "https://kiro.example", set())
    start_time = time.monotonic() - 1
    account.suspend_for_error(KiroError(Cause.QUOTA_EXHAUSTED))

    account.record_success(start_time)
    assert not account.is_available

    monkeypatch.setattr(time, "monotonic", lambda: start_time + 3700)
    assert account.is_available


@pytest.mark.parametrize(
    ("global_setting", "provider_setting", "token"),
    [
        (True, None, "second"),
        (True, False, "first"),
        (False, True, "second"),
        (False, None, "first"),
    ],
)
def test_provider_failover_overrides_global_setting(
    global_setting, provider_setting, token, tmp_path
):
    table = {"accounts": [{"accessToken": "first"}, {"accessToken": "second"}]}
    if provider_setting is not None:
        table["oauthAccountFailover"] = {"enabled": provider_setting}
    config = {"providers": {"kiro": table}, "oauthAccountFailover": {"enabled": global_setting}}
    adapter = build_config(config, tmp_path).adapters["kiro"]
    FlowRunner().get_retry_request(
        FlowRunner().start_exchange(adapter, MODEL), {"reason": "MONTHLY_REQUEST_COUNT"}, 429
    )

    assert (
        FlowRunner().start_exchange(adapter, MODEL).request.headers["authorization"]
        == f"Bearer {token}"
    )
