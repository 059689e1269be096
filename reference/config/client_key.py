"""The client key, which is generated if providers have credentials and the config has none."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from reference.config.loader import CLIENT_KEY_PATTERN, Config
from reference.model.errors import ConfigError


def get_client_key_path(config: Config) -> Path:
    """Return the path of the generated key for `config`."""
    return config.state_directory / "client-key"


def resolve_client_key(config: Config) -> str | None:
    """Return the key that clients must send under `config`, or None if none is required.

    Raise `ConfigError` if the key file cannot be created, is invalid or is not private.
    """
    if config.client_key or not config.has_credentials:
        return config.client_key
    path = get_client_key_path(config)
    try:
        if not path.exists():
            _create_key_file(path)
        status = path.stat()
        key = path.read_text("latin-1").strip()
    except OSError as error:
        raise ConfigError(
            f"Cannot use the client key file {path}: {error.strerror}. "
            "Set `clientKey`, or a writable `stateDir`."
        ) from None
    if status.st_mode & 0o077 or status.st_uid != os.geteuid():
        raise ConfigError(f"Other users can access {path}. Delete it to generate a new key.")
    if not re.fullmatch(CLIENT_KEY_PATTERN, key):
        raise ConfigError(f"{path} contains no valid key. Delete it to generate a new key.")
    return key


def _create_key_file(path: Path) -> None:
    """Link a complete file to `path`, so that concurrent first starts all read the same key."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as file:
        file.write(f"wireproof-{secrets.token_urlsafe(32)}\n")
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(file.name)
