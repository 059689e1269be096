"""Kiro's settings, and the credentials that they name."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from reference.model.limits import Seconds
from reference.model.settings import Section, Settings

# A region becomes part of a host name, so it is validated strictly.
REGION_PATTERN = r"[a-z]{2}(?:-[a-z]+)+-\d"
Region = Annotated[str, Meta(pattern=rf"^{REGION_PATTERN}\Z")]
HeaderSafe = Annotated[str, Meta(pattern=r"^[!-~]*\Z")]
_MAX_EPOCH_SECONDS = 10**10  # a larger timestamp is in milliseconds


class Credential(Section, frozen=True, kw_only=True):
    """The tokens and sign-in details of one account."""

    access_token: HeaderSafe = ""
    refresh_token: str = ""
    expires_at: datetime | float | None = None
    profile_arn: HeaderSafe = ""
    region: Region | None = None  # of the sign-in
    api_region: Region | None = None
    client_id: str = ""
    client_secret: str = ""

    def __post_init__(self) -> None:
        if not (self.access_token or self.refresh_token):
            raise ValueError("the account needs `accessToken` or `refreshToken`")

    @property
    def expiry(self) -> float | None:
        """The expiry time, in seconds since the epoch."""
        timestamp = self.expires_at
        if isinstance(timestamp, datetime):
            return timestamp.timestamp()
        return timestamp / 1000 if timestamp and timestamp > _MAX_EPOCH_SECONDS else timestamp

    @property
    def service_region(self) -> str | None:
        arn_match = re.match(rf"(?:[^:]*:){{3}}({REGION_PATTERN}):", self.profile_arn)
        return self.api_region or (arn_match[1] if arn_match else self.region)


class Failover(msgspec.Struct, frozen=True):
    """The `oauthAccountFailover` table. opencodex's other keys in it are ignored."""

    enabled: bool = False


class KiroSettings(Settings, frozen=True, kw_only=True):
    """The settings of a `kiro` provider."""

    accounts: tuple[Credential, ...] = ()
    credential_files: tuple[str, ...] = ()
    oauth_account_failover: Failover = Failover()
    model_refresh_sec: Seconds = 1800

    def load_credentials(self) -> list[Credential]:
        """Return all configured credentials. Raises `ValueError` for an invalid one."""
        if self.auth_mode == "forward":
            raise ValueError('`authMode` "forward" is not available for Kiro')
        key_credentials = [Credential(access_token=self.api_key)] if self.api_key else []
        return [*key_credentials, *self.accounts, *map(_read_credential, self.credential_files)]


def _read_credential(path: str) -> Credential:
    """Read `path`: a token file of Kiro's IDE, or a snake-case record of its CLI."""
    try:
        fields = msgspec.convert(
            json.loads(Path(path).expanduser().read_text(encoding="utf-8-sig")), dict[str, object]
        )
        known_fields = {
            field.encode_name: value
            for field in msgspec.structs.fields(Credential)
            if (value := fields.get(field.encode_name) or fields.get(field.name))
        }
        return msgspec.convert(known_fields, Credential)
    except OSError as error:
        raise ValueError(f"`credentialFiles`: {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"`credentialFiles`: {path} is not a token file: {error}") from None
