"""Verification of AWS Signature Version 4, independent of botocore."""

import hashlib
import hmac
import re
from collections.abc import Iterator
from urllib.parse import quote, urlsplit

from conformance.model import cloud_sources
from conformance.model.http import Request
from conformance.wires.rules import define_rule
from conformance.wires.upstream_request import UpstreamRequest

# The scripted provider has the secret of this dummy key only, so it verifies no other.
ACCESS_KEY_ID = "WIREPROOFACCESSKEYID"
SECRET_ACCESS_KEY = "wireproof/dummy+secret/access/key/000000"
_SIGNING_ALGORITHM = "AWS4-HMAC-SHA256"
_AUTHORIZATION_PATTERN = re.compile(
    rf"{_SIGNING_ALGORITHM} Credential={ACCESS_KEY_ID}/"
    r"(?P<scope>\d{8}/[a-z0-9-]+/bedrock/aws4_request),"
    r" ?SignedHeaders=(?P<names>[^,]+), ?Signature=(?P<signature>[0-9a-f]{64})"
)


@define_rule("BR1", source=cloud_sources.SIGV4)
def check_signature(upstream_request: UpstreamRequest) -> Iterator[str]:
    """A SigV4 signature is for the service `bedrock`, and matches the request as received."""
    request = upstream_request.request
    authorization = request.headers.get("authorization", "")
    if ACCESS_KEY_ID not in authorization:
        return
    if not (match := _AUTHORIZATION_PATTERN.fullmatch(authorization)):
        yield "`Authorization` is malformed, or is for another service"
    elif "host" not in (header_names := match["names"].split(";")):
        yield "`host` is not signed"
    elif match["signature"] != _compute_signature(request, match["scope"], header_names):
        yield "the signature does not match"


def _compute_signature(request: Request, scope: str, header_names: list[str]) -> str:
    url = urlsplit(request.target)
    canonical_request = "\n".join(
        [
            request.method,
            quote(url.path),  # every service but S3 encodes the path a second time
            "&".join(sorted(url.query.split("&"))),
            *(f"{name}:{' '.join(request.headers.get(name, '').split())}" for name in header_names),
            "",
            ";".join(header_names),
            hashlib.sha256(request.body).hexdigest(),
        ]
    )
    request_digest = hashlib.sha256(canonical_request.encode()).hexdigest()
    timestamp = request.headers.get("x-amz-date", "")
    key = f"AWS4{SECRET_ACCESS_KEY}".encode()
    for message in (
        *scope.split("/"),
        f"{_SIGNING_ALGORITHM}\n{timestamp}\n{scope}\n{request_digest}",
    ):
        key = hmac.digest(key, message.encode(), "sha256")
    return key.hex()
