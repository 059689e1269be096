"""`wireproof-proxy login devin`: import the Devin CLI's key, or sign in interactively."""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

import click
import httpx
from msgspec import Struct, convert

from reference.adapters.devin.account import DEFAULT_URL, STORED_LOGIN, Account
from reference.model.errors import ConfigError, ProxyError
from reference.model.json_codec import decode_provider_json, encode
from reference.transport.http1 import USER_AGENT

SIGN_IN_URL = (
    "https://windsurf.com/windsurf/signin?response_type=token&redirect_uri=show-auth-token"
)
REGISTER_URL = (
    "https://register.windsurf.com/exa.seat_management_pb.SeatManagementService/RegisterUser"
)
# The key is sent to the server that a file or response names, so only these hosts are allowed.
_VENDOR_URL_PATTERN = re.compile(
    r"https://(server(-staging|-beta)?\.codeium\.com|([a-z0-9-]+\.)*windsurf\.com"
    r"|windsurf\.fedstart\.com)(:443)?(/[\w/.-]*)?",
    re.ASCII,
)
_MAX_FILE_BYTES = 64 * 1024


class _Registration(Struct):
    api_key: str = ""
    api_server_url: str = ""


class _CliCredentials(Struct):
    windsurf_api_key: str
    api_server_url: str = ""


def run_login(save_login: Callable[[str, bytes], None]) -> None:
    """Obtain a Devin account, and pass its storage key and encoded value to `save_login`."""
    path = get_credentials_path()
    if account := _import_account(path):
        source = f"the Devin CLI's key from {path}"
    else:
        account, source = _register_account(), "a new key"
    save_login(STORED_LOGIN, encode(account))
    click.echo(f"Logged in to Devin with {source}.")


def get_credentials_path() -> Path:
    """Return the path of the Devin CLI's credentials file."""
    data_directory = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(data_directory, "devin", "credentials.toml").expanduser()


def _import_account(path: Path) -> Account | None:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        if len(data) > _MAX_FILE_BYTES:
            raise ValueError("the file is larger than 64 KiB")
        credentials = convert(tomllib.loads(data.decode("utf-8-sig")), _CliCredentials)
        return _build_account(credentials.windsurf_api_key, credentials.api_server_url)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as error:
        click.echo(f"Cannot use {path}: {error}", err=True)
        return None


def _register_account() -> Account:
    click.echo(f"Open this address in a browser, sign in, and copy the token:\n\n  {SIGN_IN_URL}\n")
    token = click.prompt("Token", hide_input=True).strip()
    headers = {"user-agent": USER_AGENT, "connect-protocol-version": "1"}
    try:
        response = httpx.post(
            REGISTER_URL, json={"firebase_id_token": token}, headers=headers, timeout=30
        )
    except httpx.HTTPError as error:
        raise ProxyError(f"Devin could not be reached: {type(error).__name__}.") from None
    if response.status_code != 200:
        raise ProxyError(f"Devin did not accept the token (HTTP {response.status_code}).")
    registration = decode_provider_json(response.content, _Registration)
    try:
        return _build_account(registration.api_key, registration.api_server_url)
    except ValueError as error:
        raise ConfigError(f"Cannot use Devin's response: {error}.") from None


def _build_account(key: str, url: str) -> Account:
    account = Account(key.strip(), url.strip() or DEFAULT_URL)
    if not re.fullmatch("[!-~]+", account.key):
        raise ValueError("the credentials have no usable key")
    if not _VENDOR_URL_PATTERN.fullmatch(account.url):
        raise ValueError("the server is not one of Devin's")
    return account
