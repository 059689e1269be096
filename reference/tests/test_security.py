import json
import logging
import stat

import pytest
from click.testing import CliRunner

from reference.cli import main
from reference.model.events import Artifact
from reference.tests.inprocess import (
    PROVIDER_KEY,
    SIGNED_CALL,
    Proxy,
    ScriptedStream,
    build_chat_stream,
)
from reference.transport import http1

CLIENT_KEY = "client-0123456789"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8787"}, 200),
        ({"host": "[::1]:8787"}, 200),
        ({"host": "rebound.example:8787"}, 403),
        ({"host": "127.0.0.1.rebound.example"}, 403),
        ({"origin": "https://page.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
    ],
)
async def test_browser_request_is_rejected(tmp_path, headers, status):
    proxy = Proxy(tmp_path, build_chat_stream("Hi"), provider={"apiKey": ""})

    assert (await proxy.post_responses(headers)).status_code == status
    assert len(proxy.requests) == (status == 200)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"authorization": f"Bearer {CLIENT_KEY}", "host": "gateway.example"}, 200),
        ({"x-api-key": CLIENT_KEY}, 200),
        ({"authorization": f"Bearer {CLIENT_KEY}x"}, 401),
        ({"authorization": b"Bearer \xff"}, 401),
        ({}, 401),
    ],
)
async def test_client_key_is_verified(tmp_path, headers, status):
    proxy = Proxy(tmp_path, build_chat_stream("Hi"), clientKey=CLIENT_KEY)
    proxy.client.headers.clear()

    assert (await proxy.post_responses(headers)).status_code == status


async def test_only_health_check_needs_no_key(tmp_path):
    proxy = Proxy(tmp_path, clientKey=CLIENT_KEY)
    proxy.client.headers.clear()
    url_path = proxy.resources.artifacts.save_artifact(Artifact("image/png", b"image"))

    statuses = [
        (await proxy.client.get(path)).status_code for path in ("/healthz", "/v1/models", url_path)
    ]
    image = await proxy.client.get(url_path, headers={"x-api-key": CLIENT_KEY})

    assert statuses == [200, 401, 401]
    assert (image.content, image.headers["content-type"]) == (b"image", "image/png")


async def test_client_key_is_not_forwarded(tmp_path):
    provider = {"adapter": "openai-responses", "authMode": "forward", "apiKey": ""}
    provider["baseUrl"] = "https://chatgpt.com/backend-api/codex"
    proxy = Proxy(tmp_path, ScriptedStream(status=500), provider=provider, clientKey=CLIENT_KEY)

    await proxy.post_responses({"authorization": f"Bearer {CLIENT_KEY}"})

    assert CLIENT_KEY not in repr(proxy.requests)


@pytest.mark.parametrize("name", ["..%2Fstate.sqlite3", "..", "img-0.png"])
async def test_artifact_route_serves_only_artifacts(tmp_path, name):
    proxy = Proxy(tmp_path)
    proxy.resources.store.save_value("p", "key", b"value", 60)
    proxy.resources.artifacts.save_artifact(Artifact("image/png", b"image"))

    assert (await proxy.client.get(f"/v1/opencodex/artifacts/{name}")).status_code == 404


def test_non_loopback_address_requires_client_key(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('stateDir = "state"\n[providers.ollama]')

    result = CliRunner().invoke(main, ["serve", "--config", str(path), "--host", "0.0.0.0"])

    assert result.exit_code == 2
    assert "clientKey" in result.output


async def test_log_has_one_line_per_request_and_no_secret(tmp_path, caplog):
    error_body = json.dumps(
        {"error": {"message": f"{PROVIDER_KEY} sent my secret prompt", "code": PROVIDER_KEY}}
    )
    proxy = Proxy(
        tmp_path,
        build_chat_stream("private answer"),
        ScriptedStream(error_body.encode(), status=400),
    )

    with caplog.at_level(logging.INFO, "reference"):
        await proxy.post_responses(input="my secret prompt")
        error_response = await proxy.post_responses(
            input="my secret prompt", model="p/m\nforged line"
        )

    success_line, failure_line = caplog.messages
    assert success_line.startswith("responses model='p/m' outcome=completed input_tokens=0")
    assert "outcome=failed:400" in failure_line
    assert not any(
        text in success_line + failure_line for text in (PROVIDER_KEY, "secret", "private", "\n")
    )
    assert PROVIDER_KEY not in error_response.text


async def test_state_is_private_to_user(tmp_path):
    proxy = Proxy(tmp_path, SIGNED_CALL, provider={"adapter": "anthropic"})
    await proxy.post_chat({"role": "user", "content": "Hi"})
    proxy.resources.artifacts.save_artifact(Artifact("image/png", b"image"))

    paths = [proxy.config.state_directory, *proxy.config.state_directory.rglob("*")]

    assert "state.sqlite3" in [path.name for path in paths]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o700, 0o600}


@pytest.mark.parametrize(
    ("url", "configured_proxy", "expected_proxy"),
    [
        ("https://api.example/v1", None, "http://127.0.0.1:3128"),
        ("https://api.inside.example/v1", None, None),
        ("https://localhost:1/v1", None, None),
        ("https://api.example/v1", "direct", None),
        ("https://api.inside.example/v1", "http://127.0.0.1:1", "http://127.0.0.1:1"),
    ],
)
def test_outbound_proxy_follows_config_and_environment(
    monkeypatch, url, configured_proxy, expected_proxy
):
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", ".inside.example")
    http1._find_environment_proxy.cache_clear()

    assert http1.select_proxy(url, configured_proxy) == expected_proxy
    http1._find_environment_proxy.cache_clear()
