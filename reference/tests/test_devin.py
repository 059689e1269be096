"""Devin's login and aliases, and adapter behaviour that the suite cannot observe."""

import os
import subprocess

import httpx
import pytest
from click.testing import CliRunner

from reference.adapters.devin import DevinAdapter
from reference.adapters.devin import devin_pb2 as pb
from reference.adapters.devin.catalog import resolve_model_uid
from reference.adapters.devin.failures import classify_status
from reference.cli import devin_login, main
from reference.config.loader import build_config, load_config
from reference.framing.connect import Status, encode_frame
from reference.model.commands import Failure
from reference.model.errors import ProxyError
from reference.model.events import ProviderState, ReasoningDelta, TextDelta
from reference.model.limits import Budget
from reference.model.request import Assistant, Reasoning, Request, State, Text, User
from reference.storage.store import Store
from reference.tests.flows import FlowRunner, build_adapter, parse_chunks

KEY = "devin-session-token$abc.def"
SERVER_URL = "https://eu.windsurf.com/_route/api_server"
CREDENTIALS_TEXT = f'windsurf_api_key = "{KEY}"\napi_server_url = "{SERVER_URL}"\n'
USER_MESSAGE = User([Text("Hi")])


class LoginEnvironment:
    """A temporary home directory, with `RegisterUser` mocked in the process."""

    def __init__(self, directory, monkeypatch):
        self.registrations = []
        self.response = httpx.Response(200, json={"api_key": "permanent-key", "api_server_url": ""})
        self.config = directory / "proxy.toml"
        self.config.write_text('stateDir = "state"\n[providers.devin]\nliveModels = false\n')
        monkeypatch.setenv("XDG_DATA_HOME", str(directory))
        monkeypatch.setattr(httpx, "post", self._mock_post)
        devin_login.get_credentials_path().parent.mkdir()

    def _mock_post(self, url, json, **options):
        self.registrations.append((url, json))
        return self.response

    def log_in(self, pasted_token=None, name="devin"):
        arguments = ["login", name, "--provider", name, "--config", str(self.config)]
        return CliRunner().invoke(main, arguments, input=pasted_token)

    def get_next_url_and_key(self, provider="devin"):
        """Return the URL and the key of the next turn."""
        config = load_config(self.config)
        store = Store(config.state_directory)
        flow = config.adapters[provider].run_turn(
            Request(model="m", messages=[USER_MESSAGE]), Budget()
        )
        load = next(flow)
        stored_login = store.load_values(provider, [load.key]).get(load.key)
        store.close()
        request = flow.send(stored_login).request
        return request.url.partition("/exa.")[0], parse_request_message(request).metadata.api_key


@pytest.fixture
def login_environment(tmp_path, monkeypatch):
    return LoginEnvironment(tmp_path, monkeypatch)


def parse_request_message(request):
    return pb.ChatRequest.FromString(request.body[5:])


def start_exchange(*messages, **settings):
    adapter = build_adapter(DevinAdapter, apiKey=KEY, liveModels=False, **settings)
    return FlowRunner().start_exchange(adapter, "m", *messages)


@pytest.mark.requirement("DEVIN-4")
@pytest.mark.parametrize(
    "text", [CREDENTIALS_TEXT, "\ufeff\r\n" + CREDENTIALS_TEXT.replace("\n", "\r\n")]
)
def test_login_imports_cli_key(login_environment, text):
    devin_login.get_credentials_path().write_bytes(text.encode())

    result = login_environment.log_in()

    assert result.exit_code == 0
    assert KEY not in result.output
    assert login_environment.registrations == []
    assert login_environment.get_next_url_and_key() == (SERVER_URL, KEY)


@pytest.mark.requirement("DEVIN-4")
@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "not toml",
        "windsurf_api_key = 3",
        CREDENTIALS_TEXT.replace(".com", ".com.example"),
        "#" * 70_000,
    ],
    ids=["missing", "empty", "broken", "number", "foreign-server", "huge"],
)
def test_login_exchanges_token_without_credentials_file(login_environment, text):
    if text is not None:
        devin_login.get_credentials_path().write_text(text)

    result = login_environment.log_in(" pasted-token \n")

    assert result.exit_code == 0
    assert devin_login.SIGN_IN_URL in result.output
    assert ("Cannot use" in result.output) == (text is not None)
    assert "pasted-token" not in result.output and "permanent-key" not in result.output
    assert login_environment.registrations == [
        (devin_login.REGISTER_URL, {"firebase_id_token": "pasted-token"})
    ]
    assert login_environment.get_next_url_and_key() == (
        "https://server.codeium.com",
        "permanent-key",
    )


@pytest.mark.requirement("DEVIN-4")
@pytest.mark.parametrize(
    "response",
    [
        httpx.Response(401, json={"code": "unauthenticated", "message": "pasted-token is invalid"}),
        httpx.Response(200, json={"api_key": ""}),
        httpx.Response(200, json={"api_key": "key", "api_server_url": "http://windsurf.com"}),
        httpx.Response(200, text="<html>"),
    ],
)
def test_failed_token_exchange_stores_nothing(login_environment, response):
    login_environment.response = response

    result = login_environment.log_in("pasted-token\n")

    assert result.exit_code == 2
    assert "pasted-token" not in result.output
    with pytest.raises(ProxyError, match="login devin"):
        login_environment.get_next_url_and_key()


@pytest.mark.requirement("DEVIN-6")
@pytest.mark.parametrize(
    ("name", "table"),
    [("devin-cli", {}), ("devin-cli", {"adapter": "openai-chat"}), ("d", {"adapter": "devin-cli"})],
)
def test_devin_cli_alias_starts_no_process(name, table, tmp_path, monkeypatch):
    for module, function_name in ((subprocess, "Popen"), (os, "posix_spawn"), (os, "fork")):
        monkeypatch.setattr(module, function_name, lambda *_, **__: pytest.fail("a child process"))
    table = {"apiKey": KEY, "liveModels": False, **table}
    adapter = build_config({"providers": {name: table}}, tmp_path).adapters[name]

    request = FlowRunner().start_exchange(adapter, "m").request

    assert type(adapter) is DevinAdapter
    assert request.url.startswith("https://server.codeium.com/exa.api_server_pb.")


@pytest.mark.requirement("DEVIN-6")
def test_alias_login_serves_matching_provider(login_environment):
    login_environment.config.write_text(
        login_environment.config.read_text().replace(".devin", ".devin-cli")
    )
    devin_login.get_credentials_path().write_text(CREDENTIALS_TEXT)

    assert login_environment.log_in(name="devin-cli").exit_code == 0
    assert login_environment.get_next_url_and_key("devin-cli") == (SERVER_URL, KEY)


def test_metadata_identifies_proxy():
    metadata = parse_request_message(start_exchange().request).metadata
    assert {metadata.ide_name, metadata.extension_name} == {"wireproof-proxy"}


def test_client_token_is_not_forwarded_by_default():
    request = Request(model="m", messages=[USER_MESSAGE], headers={"authorization": "Bearer other"})
    flow = build_adapter(DevinAdapter).run_turn(request, Budget())
    next(flow)
    with pytest.raises(ProxyError, match="needs a key"):
        flow.send(None)


def test_signature_fragments_are_joined():
    fields = [{"thinking": "Hm."}, {"signature": "ab"}, {"signature": "cd", "signature_type": "t"}]
    frames = (
        encode_frame(pb.ChatResponse(**entry).SerializeToString())
        for entry in [*fields, {"text": "Hi"}]
    )

    events = parse_chunks(start_exchange(), *frames)

    assert events == [ReasoningDelta("Hm."), ProviderState("t\nabcd"), TextDelta("Hi")]


def retry_after_invalid_argument(exchange, request):
    (rule,) = exchange.rules
    return rule(Failure(classify_status(Status("invalid_argument")), request, None, True))


def test_rejected_signature_is_dropped_once():
    signed_message = Assistant([Reasoning("Hm.", State("devin", "t\nabcd")), Text("Hello")])
    exchange = start_exchange(USER_MESSAGE, signed_message, USER_MESSAGE)
    assert parse_request_message(exchange.request).prompts[1].signature == "abcd"

    retry = retry_after_invalid_argument(exchange, exchange.request).request

    assert not parse_request_message(retry).prompts[1].signature
    assert retry_after_invalid_argument(exchange, retry) is None


def test_invalid_argument_with_full_context_is_overflow():
    exchange = start_exchange(User([Text("word " * 1000)]), contextWindow=1000)
    with pytest.raises(ProxyError) as exception_info:
        retry_after_invalid_argument(exchange, exchange.request)
    assert exception_info.value.code == "context_length_exceeded"


def test_error_forwards_only_delay_and_trace_id():
    message_text = f"Rate limit for {KEY}. Your limit will reset in 1h 5m. (trace ID: 0123abcd)"

    error = classify_status(Status("permission_denied", message_text))

    assert (error.status, error.retry_after_seconds) == (429, 3900)
    assert error.message.endswith("(trace ID: 0123abcd)") and KEY not in error.message


@pytest.mark.parametrize(
    ("model", "effort", "listed_models", "uid"),
    [
        ("gpt-5.5", "high", [], "gpt-5-5-high"),
        ("gpt-5-5-low", "high", [], "gpt-5-5-low"),
        ("swe-1-6", "high", ["swe-1-6"], "swe-1-6"),
        ("a", "max", ["a-low", "a-high"], "a-high"),
        ("a", None, ["a", "a-high"], "a"),
        ("a", "none", ["a-none", "a-high"], "a-none"),
    ],
)
def test_model_uid_resolves_from_catalog(model, effort, listed_models, uid):
    assert resolve_model_uid(model, effort, dict.fromkeys(listed_models, pb.ModelConfig())) == uid
