import json
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from reference.cli import main
from reference.config.client_key import resolve_client_key
from reference.config.loader import build_config, load_config
from reference.model.errors import ConfigError
from reference.tests.inprocess import Proxy

KEYLESS_PROVIDER = {"adapter": "openai-chat", "baseUrl": "http://127.0.0.1:1/v1"}
KEYED_DOCUMENT = {"providers": {"p": KEYLESS_PROVIDER | {"apiKey": "key"}}, "stateDir": "state"}


@pytest.mark.parametrize(
    ("provider", "is_required"),
    [
        (KEYLESS_PROVIDER, False),
        ({"adapter": "ollama-native", "baseUrl": "http://127.0.0.1:1"}, False),
        (KEYLESS_PROVIDER | {"apiKey": "key"}, True),
        (KEYLESS_PROVIDER | {"headers": {"x-token": "token"}}, True),
        (KEYLESS_PROVIDER | {"baseUrl": "http://user:password@127.0.0.1:1/v1"}, True),
        ({"adapter": "kiro", "accounts": [{"refreshToken": "token"}]}, True),
        ({"adapter": "devin"}, True),
        ({"adapter": "google", "googleMode": "vertex", "project": "p", "location": "global"}, True),
    ],
)
def test_key_is_required_if_provider_has_credentials(tmp_path, provider, is_required):
    config = build_config({"providers": {"p": provider}, "stateDir": "state"}, tmp_path)

    assert bool(resolve_client_key(config)) is is_required


async def test_missing_key_returns_401_with_key_path(tmp_path):
    proxy = Proxy(tmp_path)
    client_key = proxy.client.headers.pop("x-api-key")

    response = await proxy.post_responses()

    assert (response.status_code, proxy.requests) == (401, [])
    assert str(tmp_path / "state/client-key") in response.text
    assert client_key not in response.text


def test_concurrent_first_starts_share_one_key(tmp_path):
    config = build_config(KEYED_DOCUMENT, tmp_path)

    with ThreadPoolExecutor(8) as executor:
        keys = set(executor.map(resolve_client_key, [config] * 8))

    assert keys == {(tmp_path / "state/client-key").read_text().strip()}
    assert [path.name for path in config.state_directory.iterdir()] == ["client-key"]


def test_codex_config_generates_key_before_first_start(tmp_path):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(KEYED_DOCUMENT))

    output = CliRunner().invoke(main, ["codex-config", "--config", str(path)]).output

    headers = tomllib.loads(output)["model_providers"]["wireproof"]["http_headers"]
    assert headers == {"x-api-key": resolve_client_key(load_config(path))}


@pytest.mark.parametrize(
    ("text", "mode", "expected_message"), [("key", 0o644, "Other users"), ("", 0o600, "no valid")]
)
def test_exposed_or_empty_key_file_is_rejected(tmp_path, text, mode, expected_message):
    config = build_config(KEYED_DOCUMENT, tmp_path)
    config.state_directory.mkdir()
    (config.state_directory / "client-key").write_text(text)
    (config.state_directory / "client-key").chmod(mode)

    with pytest.raises(ConfigError, match=expected_message):
        resolve_client_key(config)
