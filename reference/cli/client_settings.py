"""The settings that connect each supported client to the proxy."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass

_KEY_NOTICE = "This contains the proxy's client key: restrict the file with `chmod 600`."
# Most clients require a key, even if the proxy does not.
_PLACEHOLDER_KEY = "unused"


@dataclass(frozen=True)
class Connection:
    """The proxy's origin and client key, and the model to request.

    `is_key_configured` is true if the key is the config's `clientKey`, and not a generated one.
    """

    origin: str
    model: str
    client_key: str | None
    is_key_configured: bool

    @property
    def base_url(self) -> str:
        return f"{self.origin}/v1"

    @property
    def api_key(self) -> str:
        return self.client_key or _PLACEHOLDER_KEY


def _quote_string(text: str) -> str:
    """Return `text` as a string literal that is valid in TOML, Python and JavaScript."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _format_header(connection: Connection, usage: str, comment_prefix: str = "#") -> str:
    lines = [usage, _KEY_NOTICE] if connection.client_key else [usage]
    return "".join(f"{comment_prefix} {line}\n" for line in lines)


def _format_exports(connection: Connection, usage: str, variables: dict[str, str]) -> str:
    exports = (f"export {name}={shlex.quote(value)}" for name, value in variables.items())
    return _format_header(connection, usage) + "\n".join(exports)


def _format_python_arguments(connection: Connection) -> str:
    base_url, api_key = _quote_string(connection.base_url), _quote_string(connection.api_key)
    return f"\n    base_url={base_url},\n    api_key={api_key},\n"


def _render_codex(connection: Connection) -> str:
    lines = [
        f"model = {_quote_string(connection.model)}",
        'model_provider = "wireproof"\n\n[model_providers.wireproof]\nname = "wireproof"',
        f'base_url = {_quote_string(connection.base_url)}\nwire_api = "responses"',
    ]
    if connection.is_key_configured:
        lines.append('env_key = "WIREPROOF_CLIENT_KEY"  # set this variable to your clientKey')
    elif connection.client_key:
        lines.append(f"# {_KEY_NOTICE}")
        lines.append(f'http_headers = {{ "x-api-key" = {_quote_string(connection.client_key)} }}')
    return "\n".join(lines)


def _render_claude_code(connection: Connection) -> str:
    # Subagents and background requests select a model by its family's alias.
    alias_names = (f"ANTHROPIC_DEFAULT_{family}_MODEL" for family in ("OPUS", "SONNET", "HAIKU"))
    variables = {
        "ANTHROPIC_BASE_URL": connection.origin,
        "ANTHROPIC_AUTH_TOKEN": connection.api_key,
        **dict.fromkeys(("ANTHROPIC_MODEL", *alias_names), connection.model),
    }
    return _format_exports(connection, "Source this in a shell, then run `claude`.", variables)


def _render_gemini_cli(connection: Connection) -> str:
    variables = {
        "GOOGLE_GEMINI_BASE_URL": connection.origin,
        "GEMINI_API_KEY": connection.api_key,
        "GEMINI_MODEL": connection.model,
    }
    # With a base URL and no selected type, Gemini CLI exits with "Invalid auth method selected".
    settings = json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}})
    exports = _format_exports(connection, "Source this in a shell, then run `gemini`.", variables)
    return f"{exports}\n# Also merge this into ~/.gemini/settings.json:\n# {settings}"


def _render_opencode(connection: Connection) -> str:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "name": "wireproof",
        "options": {"baseURL": connection.base_url, "apiKey": connection.api_key},
        "models": {connection.model: {"reasoning": True}},
    }
    settings = {"model": f"wireproof/{connection.model}", "provider": {"wireproof": provider}}
    # opencode substitutes these placeholders in the file's text, before it parses the JSON.
    text = json.dumps(settings, indent=2)
    return text.replace("{env:", "\\u007benv:").replace("{file:", "\\u007bfile:")


def _render_ai_sdk(connection: Connection) -> str:
    return _format_header(connection, "Pass `model` to streamText or generateText.", "//") + (
        'import { createOpenAI } from "@ai-sdk/openai";\n\n'
        "const provider = createOpenAI({\n"
        f"  baseURL: {_quote_string(connection.base_url)},\n"
        f"  apiKey: {_quote_string(connection.api_key)},\n"
        "});\n"
        f"export const model = provider({_quote_string(connection.model)});"
    )


def _render_openai_agents(connection: Connection) -> str:
    return _format_header(connection, "Pass `model` to Agent.") + (
        "from agents import OpenAIResponsesModel, set_tracing_disabled\n"
        "from openai import AsyncOpenAI\n\n"
        "set_tracing_disabled(True)  # traces are uploaded to OpenAI, not to the proxy\n"
        f"client = AsyncOpenAI({_format_python_arguments(connection)})\n"
        f"model = OpenAIResponsesModel({_quote_string(connection.model)}, client)"
    )


def _render_pydantic_ai(connection: Connection) -> str:
    return _format_header(connection, "Pass `model` to Agent.") + (
        "from pydantic_ai.models.openai import OpenAIResponsesModel\n"
        "from pydantic_ai.providers.openai import OpenAIProvider\n\n"
        f"provider = OpenAIProvider({_format_python_arguments(connection)})\n"
        f"model = OpenAIResponsesModel({_quote_string(connection.model)}, provider=provider)"
    )


def _render_langchain(connection: Connection) -> str:
    return _format_header(connection, "Pass `model` to create_agent.") + (
        "from langchain_openai import ChatOpenAI\n\n"
        f"model = ChatOpenAI(\n    model={_quote_string(connection.model)},"
        f"{_format_python_arguments(connection)})"
    )


RENDERERS: dict[str, Callable[[Connection], str]] = {
    "codex": _render_codex,
    "claude-code": _render_claude_code,
    "gemini-cli": _render_gemini_cli,
    "opencode": _render_opencode,
    "ai-sdk": _render_ai_sdk,
    "openai-agents": _render_openai_agents,
    "pydantic-ai": _render_pydantic_ai,
    "langchain": _render_langchain,
}
