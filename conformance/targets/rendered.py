"""A target with its templates rendered for one run."""

import os
import re
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from conformance.clients import DIALECTS
from conformance.model.errors import SetupError
from conformance.targets.routes import Route, RoutePlan
from conformance.targets.target import DEFAULT_CLIENT_KEY, Target, is_secret_header
from conformance.upstream.server import HOST

_MIN_SECRET_PREFIX_LENGTH = 16
# Redacting a shorter value, such as "true", would corrupt transcripts.
_MIN_SECRET_LENGTH = 8
_TOKEN_LIMIT_FIELDS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}
_ENVIRON_REFERENCE_PATTERN = re.compile(r"""environ(?:\.get\(\s*["']|\[\s*["']|\.)(\w+)""")


@dataclass(frozen=True)
class Endpoint:
    """The base URLs, key, headers and default body fields with which a client selects one route."""

    url: str
    gemini_url: str
    client_key: str
    headers: dict[str, str]
    request_fields: dict[str, Any]

    def get_request_fields(self, dialect_name: str) -> dict[str, Any]:
        """Return the default body fields that are common or in the table `dialect_name`."""
        dialect_tables = {
            name: value
            for name, value in self.request_fields.items()
            if name in DIALECTS and isinstance(value, dict)
        }
        common_fields = {
            name: value for name, value in self.request_fields.items() if name not in dialect_tables
        }
        return common_fields | dialect_tables.get(dialect_name, {})

    def add_request_fields(self, body: dict[str, Any], dialect_name: str) -> dict[str, Any]:
        """Return `body` with each default field that it lacks, under any name of that field."""
        omitted_names = _TOKEN_LIMIT_FIELDS if _TOKEN_LIMIT_FIELDS & body.keys() else set()
        default_fields = self.get_request_fields(dialect_name)
        return {name: default_fields[name] for name in default_fields.keys() - omitted_names} | body

    def get_base_url(self, dialect_name: str) -> str:
        """Return the URL to which a client of the dialect `dialect_name` appends its paths."""
        return self.gemini_url if dialect_name == "gemini" else self.url


class RenderedTarget:
    """A target with its templates rendered.

    `provider` is the scripted provider's origin. `routes` and `endpoints` are keyed by route name.
    `url` and `client_key` are those of `default_route`.
    """

    def __init__(
        self, target: Target, plans: Iterable[RoutePlan], home: Path, provider: str
    ) -> None:
        self.target = target
        self.home = home
        plans_by_name = {plan.name: plan for plan in plans}
        self.routes = {
            name: plan.build_route(provider, str(home)) for name, plan in plans_by_name.items()
        }
        config_name = Path(target.config or "config").name.removesuffix(".j2")
        self.config_file = home / (target.config_path or config_name)
        self._variables: dict[str, Any] = {
            "routes": list(self.routes.values()),
            "route": self.default_route,
            "port": find_free_port(),
            "home": home,
            "here": target.base_directory,
            "config": self.config_file,
            "python": sys.executable,
            "environ": os.environ,
        }
        self.client_key = self._variables["client_key"] = self._render_client_key(
            self.default_route
        )
        # If clients supply the provider's key as their own, it is the key of every route.
        if self.client_key == self.default_route.key:
            self.routes = {
                name: plan.build_route(provider, str(home), self.client_key)
                for name, plan in plans_by_name.items()
            }
            self._variables["routes"] = list(self.routes.values())
        self.url = self.render_template("url", target.url).rstrip("/")
        self.address = self._parse_address(self.url)
        # A template error is a setup error, so it must be raised before any case runs.
        self.endpoints = {name: self._render_endpoint(route) for name, route in self.routes.items()}
        self.render_model_name(self.default_route)
        self.is_client_key_forwarded = self.default_route.key in repr(
            self.endpoints[self.default_route.name]
        )
        self._secrets = self._collect_secrets()
        self.directory = target.resolve_path(
            self.render_template("directory", target.directory or ".")
        )
        if not self.directory.is_dir():
            raise SetupError(f"{target.source}: the directory {self.directory} does not exist.")

    @property
    def default_route(self) -> Route:
        """The first wire's route."""
        return next(iter(self.routes.values()))

    def render_template(self, label: str, template: str, **variables: Any) -> str:
        """Render `template`, with `variables` overriding the run's. `label` names it in errors."""
        return self.target.render_template(label, template, self._variables | variables)

    def render_config(self) -> str:
        """Render the gateway's config file."""
        return self.render_template(self.target.config or "", self.target.read_config_template())

    def render_environment(self) -> dict[str, str]:
        """Render `env`, and the names and values of `route_env` once for each route."""
        variables = {
            name: self.render_template(f"env.{name}", value)
            for name, value in self.target.env.items()
        }
        for route in self.routes.values():
            render = partial(self.render_template, "route_env", route=route)
            variables |= {
                render(name): render(value) for name, value in self.target.route_env.items()
            }
        return variables

    def render_model_name(self, route: Route) -> str:
        """Return the model name that a client sends to select `route`."""
        return self.render_template("model", self.target.model, route=route)

    def redact_secrets(self, text: str) -> str:
        """Return `text` without user-supplied client keys and header secrets, which can be real."""
        # Lone surrogates, which a gateway can send as escapes, cannot be encoded as UTF-8.
        text = text.encode(errors="backslashreplace").decode()
        for secret, placeholder in self._secrets.items():
            if secret[:_MIN_SECRET_PREFIX_LENGTH] in text:
                # Truncated text may contain only a prefix of the secret.
                min_length = min(len(secret), _MIN_SECRET_PREFIX_LENGTH)
                for length in range(len(secret), min_length - 1, -1):
                    text = text.replace(secret[:length], placeholder)
        return text

    def _collect_secrets(self) -> dict[str, str]:
        """Map each client key and each secret in a header to its placeholder."""
        environment_values = (
            os.environ.get(name, "")
            for template in self.target.request_templates
            for name in _ENVIRON_REFERENCE_PATTERN.findall(template)
            if is_secret_header(name) or template in self.target.headers.values()
        )
        header_values = (
            value.rpartition(" ")[2]
            for endpoint in self.endpoints.values()
            for name, value in endpoint.headers.items()
            if is_secret_header(name)
        )
        secrets = {
            value: "[secret]"
            for value in (*environment_values, *header_values)
            if len(value) >= _MIN_SECRET_LENGTH
        }
        secrets |= {endpoint.client_key: "[client key]" for endpoint in self.endpoints.values()}
        secrets.pop(DEFAULT_CLIENT_KEY, None)
        return dict(sorted(secrets.items(), key=lambda entry: -len(entry[0])))

    def _render_client_key(self, route: Route) -> str:
        key = self.render_template("client_key", self.target.client_key, route=route)
        self._check_header_value("client_key", key)
        if not key or key != key.strip():
            raise SetupError(
                f"{self.target.source}: client_key is empty, or has a space at one end. "
                "Omit it for a gateway that requires no key."
            )
        return key

    def _render_endpoint(self, route: Route) -> Endpoint:
        target, client_key = self.target, self._render_client_key(route)
        render = partial(self.render_template, route=route, client_key=client_key)
        url = render("url", target.url).rstrip("/")
        if self._parse_address(url) != self.address:
            raise SetupError(
                f"{target.source}: url is {url} for the route {route.name}, and {self.url} for "
                "the first route. Only its path may depend on the route."
            )
        headers = {
            name.lower(): render(f"headers.{name}", template).strip()
            for name, template in target.headers.items()
        }
        for name, value in headers.items():
            self._check_header_value(f"headers.{name}", value)
        request_fields = _render_strings(target.request_fields, partial(render, "request_fields"))
        gemini_url = self._render_gemini_url(url, render)
        return Endpoint(url, gemini_url, client_key, headers, request_fields)

    def _render_gemini_url(self, url: str, render: Callable[[str, str], str]) -> str:
        if self.target.gemini_url is None:
            return f"{url.removesuffix('/v1')}/v1beta"
        gemini_url = render("gemini_url", self.target.gemini_url).rstrip("/")
        origin = url.removesuffix(urlsplit(url).path)
        if not f"{gemini_url}/".startswith(f"{origin}/"):
            raise SetupError(
                f"{self.target.source}: gemini_url is {gemini_url!r}, but must start with {origin}."
            )
        return gemini_url

    def _check_header_value(self, label: str, value: str) -> None:
        if not (value.isascii() and value.isprintable()):
            raise SetupError(f"{self.target.source}: {label} has a character invalid in a header.")

    def _parse_address(self, url: str) -> tuple[str, int]:
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and parts.hostname:
                return parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
        raise SetupError(
            f"{self.target.source}: url is {url!r}, which is not like http://127.0.0.1:8000/v1."
        )


def _render_strings(value: Any, render: Callable[[str], str]) -> Any:
    """Apply `render` to each string in the TOML `value`, and convert dates to strings."""
    if isinstance(value, dict):
        return {name: _render_strings(member, render) for name, member in value.items()}
    if isinstance(value, list):
        return [_render_strings(member, render) for member in value]
    return value if isinstance(value, int | float) else render(str(value))


def find_free_port() -> int:
    """Return an unused loopback TCP port."""
    with socket.create_server((HOST, 0)) as probe_socket:
        return int(probe_socket.getsockname()[1])
