"""The address on which the scripted provider listens, and the origin that the gateway calls."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

from conformance.model.errors import SetupError
from conformance.upstream.server import HOST, WILDCARD_HOSTS, format_origin


@dataclass(frozen=True)
class ProviderAddress:
    """The target keys `provider_host` and `provider_url`."""

    host: str = HOST
    url: str | None = None

    def validate_address(self) -> None:
        """Raise `SetupError` if `url` is malformed, or is missing for a wildcard `host`."""
        if self.url is not None:
            _parse_provider_url(self.url)
        elif self.host in WILDCARD_HOSTS:
            raise SetupError(
                f"provider_host is {self.host}, which a gateway cannot connect to. Also set "
                "provider_url (--provider-url), as in http://host.docker.internal:9900."
            )

    @property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    @property
    def url_port(self) -> int | None:
        return _parse_provider_url(self.url).port if self.url else None

    def build_origin(self, port: int) -> str:
        """Return the origin that the gateway calls, if the provider listens on `port`."""
        if self.url is None:
            return format_origin(self.host, port)
        return format_origin(_parse_provider_url(self.url).hostname or "", self.url_port or port)


def _parse_provider_url(url: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_origin = url.removesuffix("/") == f"http://{parts.netloc}" and not parts.username
        if is_origin and parts.hostname and parts.port != 0:
            return parts
    raise SetupError(
        f"provider_url is {url!r}, which is not an HTTP origin like http://wireproof:9900."
    )
