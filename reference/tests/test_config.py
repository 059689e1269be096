import json
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner

from reference.adapters import ADAPTERS
from reference.cli import main
from reference.config.loader import load_config
from reference.config.presets import BUILT_IN_PROVIDERS
from reference.model.errors import ConfigError, ProxyError

PROVIDER = {"adapter": "openai-chat", "baseUrl": "http://127.0.0.1:1/v1", "apiKey": "key"}
TOML_CONFIG = '[providers.p]\nadapter = "anthropic"\n\napiKey = "${TEST_KEY}"\nmodels = ["m"]\n'


@pytest.fixture
def config_loader(tmp_path):
    def load_test_config(provider=None, **config_fields):
        path = tmp_path / "config.json"
        path.write_text(
            json.dumps({"providers": {"p": PROVIDER | (provider or {})}, **config_fields})
        )
        return load_config(path)

    return load_test_config


@pytest.mark.parametrize("text", [TOML_CONFIG, "\ufeff" + TOML_CONFIG.replace("\n", "\r\n")])
def test_toml_loads_with_bom_and_crlf(tmp_path, monkeypatch, text):
    monkeypatch.setenv("TEST_KEY", "secret\n")
    (tmp_path / "config.toml").write_bytes(text.encode())

    settings = load_config(tmp_path / "config.toml").adapters["p"].settings

    assert (settings.api_key, settings.base_url) == ("secret", "https://api.anthropic.com")


@pytest.mark.parametrize(
    ("provider", "config_fields", "expected_message"),
    [
        ({"baseURL": "x"}, {}, "providers.p: unknown key `baseURL`. Did you mean `baseUrl`?"),
        ({"api_key": "x"}, {}, "Did you mean `apiKey`?"),
        ({"retryOn429": {"attemps": 2}}, {}, "p.retryOn429: unknown key `attemps`. Did you mean"),
        ({"retryOn429": {"attempts": 21}}, {}, "providers.p.retryOn429.attempts: Expected"),
        ({"models": "m"}, {}, "providers.p.models: Expected `array`, got `str`"),
        ({"adapter": "antropic"}, {}, "Did you mean `anthropic`?"),
        ({"baseUrl": "api.example.com"}, {}, "`baseUrl` must be an http"),
        ({"baseUrl": ""}, {}, "`baseUrl` is required"),
        ({"apiKey": "${NO_SUCH_KEY}"}, {}, "p.apiKey: the environment variable NO_SUCH_KEY is not"),
        ({"apiKey": "a\r\nb"}, {}, "`apiKey` has a character"),
        ({"headers": {"x-a": "b\r\nc"}}, {}, "`headers.x-a` is not a valid header"),
        ({"chatCompletionsPath": "//other.example/x"}, {}, "p.chatCompletionsPath"),
        ({}, {"clientkey": "x"}, "Did you mean `clientKey`?"),
        ({}, {"clientKey": ""}, "clientKey: the value must be"),
        ({}, {"defaultProvider": "pp"}, "Did you mean `p`?"),
        ({"disabled": True}, {}, "name at least one"),
    ],
)
def test_invalid_setting_is_rejected_with_key_path(
    config_loader, provider, config_fields, expected_message
):
    with pytest.raises(ConfigError) as exception_info:
        config_loader(provider, **config_fields)

    assert expected_message in str(exception_info.value)


@pytest.mark.parametrize(
    ("name", "data", "expected_message"),
    [
        ("c.json", b'{"providers": {,}}', "line 1 column 16"),
        ("c.json", b'{"providers": {"a": {}, "a": {}}}', "`a` appears twice"),
        ("c.json", b"[]", "Expected `object`"),
        ("c.json", b"[" * 1_000_000, "nested too deeply"),
        ("c.json", "{}".encode("utf-16"), "not UTF-8"),
        ("c.yaml", b"", "must end in .json or .toml"),
        ("c.toml", None, "No such file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unreadable_file_exits_with_cause(tmp_path, name, data, expected_message):
    if data is not None:
        (tmp_path / name).write_bytes(data)

    result = CliRunner().invoke(main, ["serve", "--config", str(tmp_path / name)])

    assert result.exit_code == 2
    assert expected_message in result.output


def test_opencodex_only_keys_produce_one_notice(config_loader):
    config = config_loader({"allowPrivateNetwork": True, "modelCosts": {}, "freeTier": True})

    assert config.notices == ["these provider keys have no effect: freeTier, modelCosts"]


def test_provider_overrides_inherited_settings(config_loader):
    settings = (
        config_loader({"stallTimeoutSec": 5}, stallTimeoutSec=9, headerTimeoutSec=7)
        .adapters["p"]
        .settings
    )

    assert (settings.stall_timeout_sec, settings.header_timeout_sec) == (5, 7)


def test_model_name_selects_provider(config_loader):
    config = config_loader({"models": ["listed"]})

    assert config.resolve_model("p/org/model")[1] == "org/model"
    assert config.resolve_model("listed")[1] == "listed"
    assert config_loader(defaultProvider="p").resolve_model("org/model")[1] == "org/model"
    with pytest.raises(ProxyError, match="provider/model; providers: p"):
        config.resolve_model("other/model")


def test_default_config_reads_providers_from_environment(monkeypatch):
    for _, _, variable in BUILT_IN_PROVIDERS.values():
        monkeypatch.setenv(variable, f"value-of-{variable}")
    monkeypatch.delenv("GROQ_API_KEY")
    monkeypatch.setenv("OLLAMA_HOST", "0.0.0.0:1234")

    adapters = load_config(None).adapters

    assert adapters.keys() == BUILT_IN_PROVIDERS.keys() - {"groq"} | {"ollama"}
    assert adapters["anthropic"].settings.api_key == "value-of-ANTHROPIC_API_KEY"
    assert adapters["ollama"].settings.base_url == "http://127.0.0.1:1234/v1"


def test_default_key_is_not_sent_to_other_host(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "real-key")
    path = tmp_path / "config.toml"
    path.write_text('[providers.anthropic]\nbaseUrl = "http://127.0.0.1:1"')

    assert load_config(path).adapters["anthropic"].settings.api_key == ""


def test_vertex_ignores_ai_studio_defaults(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "studio-key")
    path = tmp_path / "config.toml"
    path.write_text('[providers.google]\ngoogleMode = "vertex"\nproject = "p"\nlocation = "global"')

    settings = load_config(path).adapters["google"].settings

    assert (settings.api_key, settings.base_url) == ("", "")


def test_unused_adapters_are_not_imported(tmp_path):
    path = tmp_path / "config.json"
    path.write_text(json.dumps({"providers": {"p": PROVIDER}}))
    code = (
        "import sys, pathlib, reference.server.runner as server\n"
        "server.load_config(pathlib.Path(sys.argv[1]))\n"
        "print(*sys.modules)"
    )

    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()

    adapter_modules = {location.partition(":")[0] for location in ADAPTERS.values()}
    assert {name for name in adapter_modules if f"reference.adapters.{name}" in modules} == {"chat"}


def test_codex_config_is_toml_without_configured_key(config_loader, tmp_path):
    config_loader({"models": ['a"b']}, clientKey="client-secret", port=9000)

    output = (
        CliRunner().invoke(main, ["codex-config", "--config", str(tmp_path / "config.json")]).output
    )

    codex_config = tomllib.loads(output)
    assert codex_config["model"] == 'p/a"b'
    assert codex_config["model_providers"]["wireproof"]["base_url"] == "http://127.0.0.1:9000/v1"
    assert "client-secret" not in output
