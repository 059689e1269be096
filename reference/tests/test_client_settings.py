"""`wireproof-proxy client-config`."""

import ast
import json
import shlex
import tomllib

import pytest
from click.testing import CliRunner

from reference.cli import main
from reference.cli.client_settings import RENDERERS

CLIENT_KEY = "sk-client-0123456789abcdef"
MODEL = "local/a'b\"c\\d $(e) `f` {env:HOME} 🙂\x7f\ng"


@pytest.fixture
def command_runner(tmp_path):
    path = tmp_path / "config.json"
    provider = {"adapter": "openai-chat", "baseUrl": "http://127.0.0.1:1/v1", "apiKey": "dummy"}
    path.write_text(json.dumps({"clientKey": CLIENT_KEY, "providers": {"local": provider}}))

    def invoke_command(*args):
        result = CliRunner().invoke(main, [*args, "--config", str(path), "--model", MODEL])
        assert result.exit_code == 0, result.output
        return result.output

    return invoke_command


@pytest.mark.parametrize("client", RENDERERS)
def test_settings_have_origin_and_key(command_runner, client):
    output = command_runner("client-config", client, "--port", "9000")

    assert "http://127.0.0.1:9000" in output
    assert ("WIREPROOF_CLIENT_KEY" if client == "codex" else CLIENT_KEY) in output


def test_codex_config_equals_client_config(command_runner):
    output = command_runner("codex-config")

    assert output == command_runner("client-config", "codex")
    assert tomllib.loads(output)["model"] == MODEL


@pytest.mark.parametrize(
    ("client", "variable"), [("claude-code", "ANTHROPIC_MODEL"), ("gemini-cli", "GEMINI_MODEL")]
)
def test_shell_settings_quote_model(command_runner, client, variable):
    assert f"export {variable}={shlex.quote(MODEL)}\n" in command_runner("client-config", client)


@pytest.mark.parametrize("client", ["openai-agents", "pydantic-ai", "langchain"])
def test_python_settings_quote_model(command_runner, client):
    nodes = ast.walk(ast.parse(command_runner("client-config", client)))

    assert MODEL in [node.value for node in nodes if isinstance(node, ast.Constant)]


def test_opencode_settings_have_no_placeholder(command_runner):
    output = command_runner("client-config", "opencode")

    assert json.loads(output)["model"] == f"wireproof/{MODEL}"
    assert "{env:" not in output
