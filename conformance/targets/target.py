"""The target file."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import jinja2
import msgspec

from conformance.clients import DIALECTS
from conformance.model.errors import SetupError
from conformance.model.files import read_text
from conformance.model.suggestions import check_names, suggest_name
from conformance.targets.provider_address import ProviderAddress
from conformance.upstream.server import HOST
from conformance.wires import WIRE_NAMES

BUILT_IN_DIRECTORY = Path(__file__).parent / "built_in"
DEFAULT_CLIENT_KEY = "sk-wireproof-client-5d1f0c7e9a3b4862"
ATTACH_PORT = 9900
_JINJA_ENVIRONMENT = jinja2.Environment(
    undefined=jinja2.StrictUndefined, keep_trailing_newline=True
)
_compile_template = cache(_JINJA_ENVIRONMENT.from_string)
# Jinja's errors name an object's class, whereas users reference its template variable.
_CLASS_NAME_PATTERN = re.compile(r"'[\w.]*?_?(Route|Environ) object'")
_SECRET_HEADER_PATTERN = re.compile(
    r"(?<![a-z])(api)?(auth|cookie|key|secret|token)", re.IGNORECASE
)
_HeaderName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_.-]+\Z")]
_NonEmptyStrings = Annotated[list[str], msgspec.Meta(min_length=1)]
_Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
_EXAMPLE_VALUES = {
    "command": '["my-gateway", "--port", "{{ port }}"]',
    "wires": '["openai-chat", "anthropic"]',
    "dialects": '["responses", "chat", "messages", "gemini"]',
    "url": '"http://127.0.0.1:{{ port }}/v1"',
    "model": '"{{ route.name }}/{{ route.model }}"',
    "ready": '"/healthz"',
    "env": '{ WORKERS = "2" }',
    "headers": '{ x-provider-url = "{{ route.url }}" }',
    "wire_dialects": '{ anthropic = ["chat", "messages"] }',
    "request_fields": "{ max_tokens = 4096 }",
}


class TargetFile(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The keys of a target file, documented in docs/targets.md."""

    name: Annotated[str, msgspec.Meta(min_length=1)]
    url: str
    gemini_url: str | None = None
    model: str
    wires: _NonEmptyStrings
    command: _NonEmptyStrings | None = None
    config: str | None = None
    config_path: str | None = None
    directory: str | None = None
    env: dict[str, str] = {}
    route_env: dict[str, str] = {}
    client_key: str = DEFAULT_CLIENT_KEY
    headers: dict[_HeaderName, str] = {}
    request_fields: dict[str, Any] = {}
    ready: Annotated[str, msgspec.Meta(pattern=r"^/[!-~]*\Z")] | None = None
    version: str | _NonEmptyStrings | None = None
    dialects: _NonEmptyStrings = msgspec.field(default_factory=lambda: ["responses"])
    wire_dialects: dict[str, _NonEmptyStrings] = {}
    profile: list[str] = []
    baseline: str | None = None
    provider_host: Annotated[str, msgspec.Meta(min_length=1)] = HOST
    provider_url: str | None = None
    provider_port: Annotated[int, msgspec.Meta(ge=1, le=65535)] | None = None
    concurrency: Annotated[int, msgspec.Meta(ge=1, le=256)] = 32
    timeout: _Seconds = 10.0
    start_timeout: _Seconds = 60.0
    isolate: bool = True
    namespace_only: list[str] = []
    cannot_configure: list[str] = []


class Target(TargetFile, kw_only=True):
    """A target file and its path, which is None for a target built from command-line options."""

    path: Path | None

    @property
    def source(self) -> str:
        """The origin of the target's keys, for error messages."""
        return _describe_source(self.path)

    @property
    def base_directory(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    @property
    def provider_address(self) -> ProviderAddress:
        return ProviderAddress(self.provider_host, self.provider_url)

    @property
    def request_templates(self) -> list[str]:
        """The templates that are rendered with the route of each request."""
        fields = str(self.request_fields)
        return [self.url, self.model, self.client_key, fields, *self.headers.values()]

    @property
    def has_many_routes(self) -> bool:
        """Whether a wire can have several routes, through a config template or each request."""
        return self.config is not None or any(
            "route.url" in template for template in self.request_templates
        )

    @property
    def effective_provider_port(self) -> int:
        """The provider's port, or 0 for any. An attached gateway requires a fixed port."""
        fixed_port = self.provider_port or self.provider_address.url_port
        return fixed_port or (0 if self.command else ATTACH_PORT)

    @property
    def files(self) -> list[Path]:
        return [
            *([self.path] if self.path else []),
            *(self.resolve_path(name) for name in (self.config, self.baseline) if name),
        ]

    def has_pair(self, wire_name: str, dialect_name: str) -> bool:
        """Return whether the gateway serves clients of `dialect_name` from `wire_name`."""
        dialect_names = self.wire_dialects.get(wire_name, self.dialects)
        return wire_name in self.wires and dialect_name in dialect_names

    def resolve_path(self, name: str) -> Path:
        """Resolve `name` relative to the target file's directory."""
        return self.base_directory / name

    def render_template(self, label: str, template: str, variables: dict[str, Any]) -> str:
        """Render `template` with `variables`. Raise `SetupError`, naming `label`, on failure."""
        try:
            return _compile_template(template).render(variables)
        except Exception as error:  # a template is the user's code, and can raise anything
            line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            message = _CLASS_NAME_PATTERN.sub(lambda match: match[1].lower(), str(error))
            raise SetupError(f"{self.source}: in {label}{line}: {message}") from None

    def read_config_template(self) -> str:
        """Return the text of the gateway's config template."""
        return read_text(self.resolve_path(self.config or ""))

    def read_template_text(self) -> str:
        """Return the concatenated templates through which the gateway can receive a route."""
        config = self.read_config_template() if self.config else ""
        launch_templates = [config, *(self.command or ()), *self.env.values()]
        launch_templates += self.route_env.values()
        return "\n".join([*launch_templates, *self.request_templates])


def is_secret_header(name: str) -> bool:
    """Return whether the header `name` conventionally contains a credential."""
    return bool(_SECRET_HEADER_PATTERN.search(name))


def list_built_in_names() -> list[str]:
    """Return the names of the built-in targets, sorted."""
    return sorted(path.stem for path in BUILT_IN_DIRECTORY.glob("*.toml"))


def load_target(name_or_path: str, overrides: Mapping[str, Any] = {}) -> Target:
    """Load the built-in target or file `name_or_path`, and replace the keys in `overrides`.

    Raise `SetupError` if the result is invalid.
    """
    is_built_in = name_or_path in list_built_in_names()
    path = (
        BUILT_IN_DIRECTORY / f"{name_or_path}.toml"
        if is_built_in
        else Path(name_or_path).absolute()
    )
    if not path.exists():
        names = ", ".join(list_built_in_names())
        raise SetupError(
            f"{name_or_path} is neither a file nor a built-in target ({names}). "
            "`wireproof init` writes a target file."
        )
    try:
        document = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from None
    merged_document = document | dict(overrides)
    if isinstance(file_headers := document.get("headers"), dict):
        merged_document["headers"] = file_headers | overrides.get("headers", {})
    return build_target(merged_document, path)


def build_target(document: Mapping[str, Any], path: Path | None) -> Target:
    """Build a target from the keys in `document`. Raise `SetupError` if they are invalid."""
    source = _describe_source(path)
    try:
        fields = msgspec.convert(document, TargetFile)
    except msgspec.ValidationError as error:
        raise SetupError(f"{source}: {error}.{_build_hint(str(error))}") from None
    check_names(f"{source}: the wire", fields.wires, WIRE_NAMES)
    check_names(f"{source}: the dialect", fields.dialects, DIALECTS)
    check_names(f"{source}: in wire_dialects, the wire", fields.wire_dialects, fields.wires)
    for dialect_names in fields.wire_dialects.values():
        check_names(f"{source}: in wire_dialects, the dialect", dialect_names, fields.dialects)
    target = Target(**msgspec.structs.asdict(fields), path=path)
    target.provider_address.validate_address()
    if target.config:
        target.read_config_template()
    config_path = Path(target.config_path or "")
    if config_path.is_absolute() or ".." in config_path.parts:
        raise SetupError(f"{source}: config_path is {config_path}, which is outside `home`.")
    if not target.command and re.search(r"{{\s*port\b", target.url):
        raise SetupError(f"{source} has no `command`, so `url` must give the gateway's own port.")
    for table_name in ("env", "headers"):
        table = getattr(target, table_name)
        if misplaced_keys := sorted(table.keys() & set(TargetFile.__struct_fields__)):
            raise SetupError(
                f"{source}: `{misplaced_keys[0]}` is inside the [{table_name}] table. "
                "Move it above that table."
            )
    return target


def _describe_source(path: Path | None) -> str:
    return str(path) if path else "The command line"


def _build_hint(error: str) -> str:
    if unknown_match := re.search(r"unknown field `(.*?)`", error):
        return suggest_name(unknown_match[1], TargetFile.__struct_fields__)
    key_match = re.search(r"(?:`\$\.|required field `)(\w+)", error)
    return (
        f" Write it like this: {key_match[1]} = {_EXAMPLE_VALUES[key_match[1]]}"
        if key_match and key_match[1] in _EXAMPLE_VALUES
        else ""
    )
