import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest

from reference.adapters.base import Model
from reference.adapters.google import GoogleAdapter
from reference.model.errors import ProxyError
from reference.model.request import Assistant, Text, User
from reference.tests.flows import FlowRunner, build_adapter, build_json_response, parse_body

OAUTH_CLIENT = {"clientId": "id", "clientSecret": "client-secret", "refreshToken": "refresh-token"}
ERROR_BODY = {"error": {"message": "Busy."}}


@pytest.fixture(autouse=True)
def isolated_credentials(monkeypatch, tmp_path):
    for name in ("CLOUD_API_KEY", "CLOUD_PROJECT", "CLOUD_LOCATION"):
        monkeypatch.delenv(f"GOOGLE_{name}", raising=False)
    # If a file is configured, even a missing one, google-auth tries no other source.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "missing.json"))
    monkeypatch.setenv("NO_GCE_CHECK", "true")


def build_vertex_adapter(**settings):
    return build_adapter(GoogleAdapter, googleMode="vertex", **settings)


def build_code_assist_adapter(**settings):
    return build_adapter(GoogleAdapter, googleMode="cloud-code-assist", **settings)


def build_token_response(value):
    return build_json_response({"access_token": value, "expires_in": 3600})


@pytest.mark.parametrize(
    ("location", "host"),
    [("", "aiplatform.googleapis.com"), ("eu", "aiplatform.eu.rep.googleapis.com")],
)
def test_location_selects_host(location, host):
    url = (
        FlowRunner()
        .start_exchange(build_vertex_adapter(apiKey="key", project="p", location=location), "m")
        .request.url
    )

    assert url.startswith(f"https://{host}/v1/projects/p/locations/{location or 'global'}/")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"project": "p"}, "needs `project` and `location`"),
        ({"apiKey": "k", "location": "europe-west4"}, "`location` needs `project`"),
        ({"project": "p", "location": "other.example/"}, "character"),
        ({"project": "p/../q", "location": "us"}, "character"),
    ],
)
def test_invalid_location_aborts_startup(settings, cause):
    with pytest.raises(ValueError, match=cause):
        build_vertex_adapter(**settings)


def test_missing_default_credentials_are_reported():
    with pytest.raises(ProxyError, match=r"missing\.json") as exception_info:
        FlowRunner().start_exchange(build_vertex_adapter(project="p", location="global"), "m")

    assert exception_info.value.status == 401


@pytest.mark.parametrize(
    ("proxy", "expected_proxy"),
    [("direct", None), ("http://127.0.0.1:2", "http://127.0.0.1:2"), (None, "http://127.0.0.1:1")],
)
def test_default_credentials_use_proxy_setting(monkeypatch, proxy, expected_proxy):
    import requests

    selected_proxies = []

    def send_request(_, request, *, proxies, **options):
        selected_proxies.append(requests.utils.select_proxy(request.url, proxies) or None)
        raise requests.ConnectionError

    credentials = SimpleNamespace(
        refresh=lambda send_request: send_request("https://tokens.example/")
    )
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setattr("google.auth.default", lambda scopes: (credentials, None))
    monkeypatch.setattr(requests.Session, "send", send_request)

    with pytest.raises(ProxyError):
        FlowRunner().start_exchange(
            build_vertex_adapter(project="p", location="global", proxy=proxy), "m"
        )

    assert selected_proxies == [expected_proxy]


@pytest.mark.parametrize("missing_module", ["google.auth", "requests"])
def test_missing_extra_error_names_extra(missing_module):
    # A lazy import is resolved once per process, so this needs a new interpreter.
    script = f"""
import sys
sys.modules[{missing_module!r}] = None
from reference.tests.test_google_services import FlowRunner, build_vertex_adapter
FlowRunner().start_exchange(build_vertex_adapter(project="p", location="global"), "m")
"""

    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    last_line = process.stderr.splitlines()[-1]
    assert "ProxyError" in last_line
    assert "wireproof[vertex]" in last_line


def test_vertex_retries_only_short_delays():
    first_exchange = FlowRunner().start_exchange(build_vertex_adapter(apiKey="key"), "m")
    long_delay_error = {"error": {"details": [{"retryDelay": "30s"}]}}

    assert FlowRunner().get_retry_request(first_exchange, long_delay_error, 429) is None
    assert FlowRunner().get_retry_request(first_exchange, ERROR_BODY, 400) is None
    assert [
        bool(FlowRunner().get_retry_request(first_exchange, ERROR_BODY, 503)) for _ in range(3)
    ] == [
        True,
        True,
        False,
    ]


def test_token_is_cached_until_rejected():
    adapter, runner = (
        build_code_assist_adapter(oauth=OAUTH_CLIENT, project="p"),
        FlowRunner(build_token_response("one"), build_token_response("two")),
    )
    first_exchange, second_exchange = (
        runner.start_exchange(adapter, "m"),
        runner.start_exchange(adapter, "m"),
    )
    assert second_exchange.request.headers["authorization"] == "Bearer one"
    assert parse_qs(runner.auxiliary_requests[0].body.decode())["refresh_token"] == [
        "refresh-token"
    ]

    retry_requests = [
        runner.get_retry_request(exchange, ERROR_BODY, 401)
        for exchange in (first_exchange, second_exchange)
    ]

    assert [request.headers["authorization"] for request in retry_requests] == ["Bearer two"] * 2
    assert runner.get_retry_request(first_exchange, ERROR_BODY, 401) is None
    assert {"one", "two", "client-secret", "refresh-token"} <= adapter.secrets


def test_revoked_grant_returns_401():
    runner = FlowRunner(build_json_response({"error": "invalid_grant"}, 400))

    with pytest.raises(ProxyError, match="invalid_grant") as exception_info:
        runner.start_exchange(build_code_assist_adapter(oauth=OAUTH_CLIENT, project="p"), "m")

    assert exception_info.value.status == 401


def test_onboarding_runs_once_and_session_id_is_stable():
    tiers = {"allowedTiers": [{"id": "legacy"}, {"id": "standard", "isDefault": True}]}
    completed_operation = {"done": True, "response": {"cloudaicompanionProject": {"id": "found"}}}
    adapter, runner = (
        build_code_assist_adapter(apiKey="key"),
        FlowRunner(build_json_response(tiers), build_json_response(completed_operation)),
    )
    history = [User([Text("One")]), Assistant([Text("Yes")]), User([Text("Two")])]

    bodies = [
        parse_body(runner.start_exchange(adapter, "m", *history[:end]).request) for end in (1, 3)
    ]

    assert parse_body(runner.auxiliary_requests[1])["tierId"] == "standard"
    assert [body["project"] for body in bodies] == ["found", "found"]
    assert bodies[0]["request"]["sessionId"] == bodies[1]["request"]["sessionId"]


def test_ai_studio_lists_only_chat_models():
    chat_model = {
        "name": "models/a",
        "inputTokenLimit": 9,
        "supportedGenerationMethods": ["generateContent"],
    }
    runner = FlowRunner(build_json_response({"models": [chat_model, {"name": "models/embedding"}]}))

    assert runner.run_flow(build_adapter(GoogleAdapter, apiKey="key").list_models()) == [
        Model("a", 9)
    ]
