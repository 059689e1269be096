"""Parsing and validation of the config file."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args
from urllib.parse import urlsplit
lazy from difflib import get_close_matches

import msgspec

from reference import adapters
from reference.adapters.base import Adapter
from reference.config import presets
from reference.model.errors import ConfigError, ProxyError
from reference.model.limits import Limits, Seconds
from reference.model.request import Json, Request, WebSearch
from reference.model.settings import Section, Settings, SidecarSettings

INHERITED_KEYS = (
    "proxy",
    "headerTimeoutSec",
    "stallTimeoutSec",
    "oauthAccountFailover",
    "webSearchSidecar",
)
# These opencodex keys are redundant: any address is allowed, and the provider checks its own key.
IGNORED_KEYS = ("allowPrivateNetwork", "keyOptional", "note")
CLIENT_KEY_PATTERN = "[!-~]+"
_VARIABLE_PATTERN = re.compile(r"\$\{(\w+)\}|\A\$([A-Z_][A-Z0-9_]*)\Z")


class _ConfigFile(Section, frozen=True, kw_only=True):
    providers: dict[str, Any]
    default_provider: str | None = None
    client_key: str | None = None
    state_dir: str | None = None
    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8787
    limits: Limits = Limits()
    proxy: str | None = None
    header_timeout_sec: Seconds | None = None
    stall_timeout_sec: Seconds | None = None
    oauth_account_failover: Json | None = None
    web_search_sidecar: SidecarSettings | None = None


@dataclass(frozen=True)
class Config:
    """A validated config, with one adapter instance for each provider."""

    adapters: dict[str, Adapter[Any]]
    default_provider: str | None
    client_key: str | None
    has_credentials: bool
    state_directory: Path
    host: str
    port: int
    limits: Limits
    notices: list[str]

    def resolve_model(self, model: str) -> tuple[Adapter[Any], str]:
        """Return the adapter and upstream model name for `model`, or raise a 400 `ProxyError`."""
        provider, _, provider_model = model.partition("/")
        if provider_model and provider in self.adapters:
            return self.adapters[provider], provider_model
        for adapter in self.adapters.values():
            if model in adapter.settings.models:
                return adapter, model
        if model and self.default_provider:
            return self.adapters[self.default_provider], model
        names = list(self.adapters)
        summary = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
        message = f"Unknown model `{model[:200]}`. Use provider/model; providers: {summary}."
        raise ProxyError(message, 400, code="model_not_found", param="model")


def load_config(path: Path | None) -> Config:
    """Load the config file at `path`, or the environment if it is None. Raise `ConfigError`."""
    if path is None:
        return build_config({"providers": presets.find_environment_providers()}, Path())
    try:
        return build_config(_parse_file(path), path.parent)
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None
    except RecursionError:
        raise ConfigError(f"{path}: the file is nested too deeply") from None


def build_config(document: Any, base_directory: Path) -> Config:
    """Validate `document`, resolving `stateDir` against `base_directory`. Raise `ConfigError`."""
    document = _expand_variables(_remove_disabled_providers(document), "")
    file = _convert_value(document, _ConfigFile, "")
    inherited_settings = {
        key: document[key] for key in INHERITED_KEYS if document.get(key) is not None
    }
    unused_keys: set[str] = set()
    adapters_by_name = {
        name: _build_adapter(name, table, inherited_settings, unused_keys)
        for name, table in file.providers.items()
    }
    if not adapters_by_name:
        raise ConfigError("providers: name at least one")
    if file.default_provider is not None and file.default_provider not in adapters_by_name:
        problem = _describe_unknown_name("provider", file.default_provider, adapters_by_name)
        raise ConfigError(f"defaultProvider: {problem}")
    _validate_sidecars(adapters_by_name)
    if file.client_key is not None and not re.fullmatch(CLIENT_KEY_PATTERN, file.client_key):
        raise ConfigError(
            "clientKey: the value must be printable ASCII with no spaces, and not empty"
        )
    state_home = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state")
    state_dir = base_directory / Path(file.state_dir).expanduser() if file.state_dir else None
    notice = f"these provider keys have no effect: {', '.join(sorted(unused_keys))}"
    return Config(
        adapters=adapters_by_name,
        default_provider=file.default_provider,
        client_key=file.client_key,
        has_credentials=any(
            _has_credentials(adapter, file.providers[name])
            for name, adapter in adapters_by_name.items()
        ),
        state_directory=(state_dir or state_home.expanduser() / "wireproof").absolute(),
        host=file.host,
        port=file.port,
        limits=file.limits,
        notices=[notice] if unused_keys else [],
    )


def _validate_sidecars(adapters_by_name: dict[str, Adapter[Any]]) -> None:
    for adapter in adapters_by_name.values():
        sidecar = adapter.settings.web_search_sidecar
        if sidecar is None or not sidecar.enabled:
            continue
        if sidecar.provider not in adapters_by_name:
            problem = _describe_unknown_name("provider", sidecar.provider, adapters_by_name)
            raise ConfigError(f"webSearchSidecar.provider: {problem}")
        request = Request(model=sidecar.model, dialect="", web_search=WebSearch())
        if adapters_by_name[sidecar.provider].find_unsupported_search_option(request):
            name = f"{sidecar.provider}/{sidecar.model}"
            raise ConfigError(f"webSearchSidecar.model: `{name}` has no web search")


def _parse_file(path: Path) -> Any:
    suffix = path.suffix.lower()
    if suffix not in (".json", ".toml"):
        raise ConfigError("the name must end in .json or .toml")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if suffix == ".toml":
            return tomllib.loads(text)
        return json.loads(text, object_pairs_hook=_reject_duplicate_keys)
    except OSError as error:
        raise ConfigError(error.strerror) from None
    except UnicodeError:
        raise ConfigError("the file is not UTF-8 text") from None
    except ValueError as error:
        raise ConfigError(f"the file is not valid {suffix[1:].upper()}: {error}") from None


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> Json:
    table: Json = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key `{key}` appears twice")
        table[key] = value
    return table


def _remove_disabled_providers(document: Any) -> Any:
    """Filter `document` before expansion, so that disabled providers' variables may be unset."""
    if not isinstance(document, dict) or not isinstance(document.get("providers"), dict):
        return document
    enabled_providers = {
        name: table
        for name, table in document["providers"].items()
        if not (isinstance(table, dict) and table.get("disabled") is True)
    }
    return document | {"providers": enabled_providers}


def _expand_variables(value: Any, path: str) -> Any:
    def get_variable(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name not in os.environ:
            raise ConfigError(f"{path[1:]}: the environment variable {name} is not set")
        return os.environ[name].strip()

    if isinstance(value, str):
        return _VARIABLE_PATTERN.sub(get_variable, value) if "$" in value else value
    if isinstance(value, dict):
        return {key: _expand_variables(item, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_expand_variables(item, f"{path}[{index}]") for index, item in enumerate(value)]
    return value


def _build_adapter(
    name: str, table: Any, inherited_settings: Json, unused_keys: set[str]
) -> Adapter[Any]:
    path = f"providers.{name}"
    if not name or "/" in name:
        raise ConfigError(f"{path}: a provider's name cannot be empty or contain `/`")
    table = _apply_defaults(name, _convert_value(table, Json, path))
    adapter_name = table.pop("adapter", None)
    known_names = [*adapters.ADAPTERS, *adapters.ALIASES]
    if adapter_name not in known_names:
        for key in table.keys() - presets.OPENCODEX_KEYS if adapter_name is None else ():
            raise ConfigError(
                f"{path}: {_describe_unknown_name('key', key, presets.OPENCODEX_KEYS)}"
            )
        problem = (
            "the key is missing."
            if adapter_name is None
            else _describe_unknown_name("adapter", str(adapter_name), known_names)
        )
        raise ConfigError(f"{path}.adapter: {problem} Choose from {', '.join(adapters.ADAPTERS)}.")
    adapter_type = adapters.load_adapter_class(adapter_name)
    keys = adapter_type.settings_type.__struct_encode_fields__
    for key in (table.keys() & presets.OPENCODEX_KEYS).difference(keys):
        del table[key]
        if key not in (*IGNORED_KEYS, "disabled"):
            unused_keys.add(key)
    table = {key: value for key, value in inherited_settings.items() if key in keys} | table
    table.setdefault("baseUrl", adapter_type.default_base_url)
    settings = _convert_value(table, adapter_type.settings_type, path)
    try:
        _validate_settings(settings)
        adapter = adapter_type(name, settings)
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None
    adapter.secrets.pin_values()
    return adapter


def _has_credentials(adapter: Adapter[Any], table: Json) -> bool:
    url = urlsplit(adapter.settings.base_url)
    adapter_name = _apply_defaults(adapter.name, table)["adapter"]
    return (
        any(adapter.secrets)
        or bool(url.username or url.password or url.query)
        or adapter_name in presets.AMBIENT_CREDENTIAL_ADAPTERS
    )


def _apply_defaults(name: str, table: Json) -> Json:
    """Merge the defaults for `name` into `table`. The default key is used only on its own host."""
    if name in presets.CLOUD_PROVIDERS:
        return presets.get_cloud_defaults(name, table) | table
    defaults = presets.get_provider_defaults(name)
    if not defaults:
        return dict(table)
    url, default_url = str(table.get("baseUrl", "")), defaults.get("baseUrl", "")
    is_other_host = url and default_url and url.split("/")[:3] != default_url.split("/")[:3]
    if is_other_host or table.get("googleMode", "ai-studio") != "ai-studio":
        return {"adapter": defaults["adapter"]} | table
    merged_table = defaults | table
    if name in ("ollama-cloud", "devin-cli"):
        merged_table["adapter"] = defaults["adapter"]
    return merged_table


def _validate_settings(settings: Settings) -> None:
    if settings.base_url and not _is_http_url(settings.base_url):
        raise ValueError("`baseUrl` must be an http:// or https:// address")
    if settings.proxy not in (None, "", "direct") and not _is_http_url(settings.proxy or ""):
        raise ValueError('`proxy` must be an http:// or https:// address, or "direct"')
    if not (settings.api_key.isascii() and settings.api_key.isprintable()):
        raise ValueError("`apiKey` has a character that is invalid in a header")
    for name, value in settings.headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not value.isprintable():
            raise ValueError(f"`headers.{name}` is not a valid header")


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _convert_value[T](value: Any, value_type: type[T], path: str) -> T:
    try:
        return msgspec.convert(value, value_type)
    except msgspec.ValidationError as error:
        problem, _, location = str(error).partition(" - at `$")
        if match := re.fullmatch("Object contains unknown field `(.*)`", problem, re.DOTALL):
            problem = _describe_unknown_name(
                "key", match[1], ["adapter", *IGNORED_KEYS, *_iterate_keys(value_type)]
            )
        key_path = (path + location.rstrip("`")).lstrip(".")
        raise ConfigError(f"{key_path}: {problem}" if key_path else problem) from None


def _iterate_keys(value_type: Any) -> Iterator[str]:
    if isinstance(value_type, type) and issubclass(value_type, msgspec.Struct):
        for field in msgspec.structs.fields(value_type):
            yield field.encode_name
            yield from _iterate_keys(field.type)
    for argument in get_args(value_type):
        yield from _iterate_keys(argument)


def _describe_unknown_name(category: str, name: str, known_names: Iterable[str]) -> str:
    names_by_lowercase = {option.lower(): option for option in known_names if option != name}
    matches = get_close_matches(name.lower(), names_by_lowercase, n=1)
    return f"unknown {category} `{name}`." + (
        f" Did you mean `{names_by_lowercase[matches[0]]}`?" if matches else ""
    )
