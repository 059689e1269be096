"""A route is one provider entry in the gateway's config: a wire, a URL, a key and a model.

Names and keys are derived from case ids only, so an attached gateway is configured once.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from conformance.wires.base import Setup, Wire

_DEFAULT_SETUP = Setup("")


@dataclass(frozen=True)
class Route:
    """A route with all placeholders substituted."""

    name: str
    wire: str
    url: str
    key: str
    model: str
    settings: Mapping[str, Any]
    rules: str


@dataclass(frozen=True)
class RoutePlan:
    """A route, before the provider's port and the gateway's home are known."""

    wire: Wire
    setup: Setup | None = None
    # The id of the case that uses this route exclusively.
    owner: str | None = None

    @property
    def kind(self) -> str:
        return f"{self.wire.name}-{self.setup.name}" if self.setup else self.wire.name

    @property
    def name(self) -> str:
        # The prefix avoids collisions with a gateway's built-in providers, such as "anthropic".
        owner_suffix = f"-{_hash_text(self.owner)[:8]}" if self.owner else ""
        return (self.setup or _DEFAULT_SETUP).route_name or f"wp-{self.kind}{owner_suffix}"

    def build_route(self, provider: str, home: str, key: str | None = None) -> Route:
        """Build the route for the origin `provider` and the gateway's `home` directory.

        `key` replaces the key that is derived from the route name.
        """
        wire, setup = self.wire, self.setup or _DEFAULT_SETUP
        key = key or wire.key_prefix + _hash_text(f"key of {self.name}")[:40]
        substitutions = {"{provider}": provider, "{key}": key, "{home}": home, "{route}": self.name}
        substitutions["{address}"] = provider.partition("://")[2]
        return Route(
            name=self.name,
            wire=wire.name,
            url=_substitute_placeholders(setup.url or wire.url, substitutions),
            key=key,
            model=setup.model or wire.model,
            settings=_substitute_placeholders(dict(setup.settings), substitutions),
            rules=setup.rules,
        )


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _substitute_placeholders(value: Any, substitutions: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {
            name: _substitute_placeholders(member, substitutions) for name, member in value.items()
        }
    if isinstance(value, list):
        return [_substitute_placeholders(member, substitutions) for member in value]
    if isinstance(value, str):
        for placeholder, text in substitutions.items():
            value = value.replace(placeholder, text)
    return value
