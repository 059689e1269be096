"""Selection of the key and URL for a Devin request."""

import re

from msgspec import Struct

from reference import __version__
from reference.adapters.devin import devin_pb2 as pb
from reference.model.commands import Flow, Load
from reference.model.errors import ProxyError
from reference.model.json_codec import decode_provider_json
from reference.model.settings import Settings

DEFAULT_URL = "https://server.codeium.com"
STORED_LOGIN = "login"
LOG_IN_AGAIN = "Log in again with `wireproof-proxy login devin`."
JWT_PATTERN = re.compile(r"eyJ[\w-]*\.[\w-]+\.[\w-]*", re.ASCII)
_CLIENT_NAME = "wireproof-proxy"


class Account(Struct, frozen=True):
    """An API key, and the base URL that accepts it."""

    key: str
    url: str

    def build_url(self, method: str) -> str:
        """Return the URL of the RPC `method`."""
        return f"{self.url.rstrip('/')}/{method}"

    def build_metadata(self) -> pb.Metadata:
        """Return the client metadata that every request carries."""
        return pb.Metadata(
            ide_name=_CLIENT_NAME,
            ide_version=__version__,
            extension_name=_CLIENT_NAME,
            extension_version=__version__,
            locale="en",
            api_key=self.key,
        )


def find_account(settings: Settings, authorization: str = "") -> Flow[Account]:
    """Return the account. `authorization` may be another service's: only forward mode uses it."""
    url = settings.base_url or DEFAULT_URL
    key = settings.api_key
    if settings.auth_mode == "forward":
        scheme, _, token = authorization.strip().partition(" ")
        key = token.strip() if scheme.lower() == "bearer" else key
        if not key:
            raise ProxyError("This provider needs the client's Devin key as a Bearer token.", 401)
    if key:
        return Account(f"devin-session-token${key}" if JWT_PATTERN.fullmatch(key) else key, url)
    if (stored_login := (yield Load(STORED_LOGIN))) is None:
        raise ProxyError(
            "Devin needs a key: set `apiKey`, or run `wireproof-proxy login devin`.", 401
        )
    account = decode_provider_json(stored_login, Account)
    return account if url == DEFAULT_URL else Account(account.key, url)
