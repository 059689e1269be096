"""The URL of an Ollama server, and the API key that it may receive."""

import re
from enum import Enum, auto
from urllib.parse import urlsplit

from msgspec import Struct

from reference.model.addresses import is_loopback
from reference.model.settings import Settings

_NATIVE_PATH_PATTERN = re.compile(r"(/api(/chat)?)?/*$")
_COMPATIBLE_PATH_PATTERN = re.compile(r"/v1(/chat/completions)?/*$")


class Host(Enum):
    """The deployment type of an Ollama server."""

    LOCAL = auto()
    CLOUD = auto()
    CUSTOM = auto()


class Endpoint(Struct, frozen=True):
    """The deployment type, root URL and API key of an Ollama server."""

    host: Host
    root: str
    key: str


def resolve_endpoint(settings: Settings) -> Endpoint:
    """Return the endpoint for `settings`. Raises `ValueError` for an unsafe configuration."""
    url = urlsplit(settings.base_url)
    if url.username or url.query or url.fragment:
        raise ValueError("An Ollama `baseUrl` takes no user name, query or fragment")
    if settings.auth_mode == "forward":
        raise ValueError("Ollama is never sent a client's credentials: `authMode` is `forward`")
    host = _classify_host(settings.host)
    if host is Host.CLOUD and (url.scheme, url.netloc.lower()) != ("https", "ollama.com"):
        raise ValueError("The `baseUrl` of Ollama Cloud is https://ollama.com")
    if host is Host.CUSTOM and _COMPATIBLE_PATH_PATTERN.search(url.path):
        raise ValueError("`baseUrl` is not Ollama's native API: drop `/v1`, or use `openai-chat`")
    key = "" if host is Host.LOCAL or settings.auth_mode == "local" else settings.api_key
    if key and url.scheme != "https":
        raise ValueError("`apiKey` would be sent in clear text: use https, or `authMode` `local`")
    prefix = _NATIVE_PATH_PATTERN.sub("", _COMPATIBLE_PATH_PATTERN.sub("", url.path))
    return Endpoint(host, f"{url.scheme}://{url.netloc}{prefix}", key)


def _classify_host(host: str) -> Host:
    if is_loopback(host):
        return Host.LOCAL
    return Host.CLOUD if host.removeprefix("www.").rstrip(".") == "ollama.com" else Host.CUSTOM
