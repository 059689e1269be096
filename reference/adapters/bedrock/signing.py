"""SigV4 signing with botocore, which also finds and refreshes the credentials."""

import asyncio
import threading
from importlib.util import find_spec
from typing import Any

from msgspec import structs
lazy import botocore.auth
lazy import botocore.awsrequest
lazy import botocore.credentials
lazy import botocore.exceptions
lazy import botocore.session

from reference.adapters.bedrock.settings import BedrockSettings
from reference.model.commands import Await, Flow, HttpRequest
from reference.model.errors import ProxyError

_SIGNATURE_HEADERS = ("authorization", "x-amz-date", "x-amz-security-token")


class SigV4Signer:
    """A signer that uses botocore only in worker threads, because its import and I/O block."""

    def __init__(self, settings: BedrockSettings, region: str, secrets: set[str]) -> None:
        if find_spec("botocore") is None:
            raise ValueError("Bedrock without `apiKey` needs `pip install 'wireproof[bedrock]'`")
        self._settings = settings
        self._region = region
        self._secrets = secrets
        self._credentials: Any = None
        self._lock = threading.Lock()
        secrets.update((settings.aws_secret_access_key, settings.aws_session_token))

    def sign_request(self, request: HttpRequest) -> Flow[HttpRequest]:
        """Return `request` with a new signature. Raises a 401 if there are no credentials."""
        headers: dict[str, str] = yield Await(
            lambda: asyncio.to_thread(self._build_signed_headers, request)
        )
        # A signature error quotes the canonical request, which includes the session token.
        self._secrets.add(headers.get("x-amz-security-token", ""))
        return structs.replace(request, headers=headers)

    def _build_signed_headers(self, request: HttpRequest) -> dict[str, str]:
        headers = {
            name: value for name, value in request.headers.items() if name not in _SIGNATURE_HEADERS
        }
        aws_request = botocore.awsrequest.AWSRequest(
            request.method, request.url, headers, request.body
        )
        try:
            credentials = self._load_credentials().get_frozen_credentials()
        except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError) as error:
            raise ProxyError(f"The AWS credentials could not be loaded: {error}", 401) from None
        botocore.auth.SigV4Auth(credentials, "bedrock", self._region).add_auth(aws_request)
        return {name.lower(): value for name, value in aws_request.headers.items()}

    def _load_credentials(self) -> Any:
        settings = self._settings
        with self._lock:
            if self._credentials is None and settings.aws_access_key_id:
                self._credentials = botocore.credentials.Credentials(
                    settings.aws_access_key_id,
                    settings.aws_secret_access_key,
                    settings.aws_session_token or None,
                )
            elif self._credentials is None:
                session = botocore.session.Session(profile=settings.aws_profile or None)
                self._credentials = session.get_credentials()
            if self._credentials is None:
                raise botocore.exceptions.NoCredentialsError
            return self._credentials
