"""Removal of credentials from exchanges before they are written. Prompts and answers remain."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from conformance.model.http import Request, Response
from conformance.recording import vcr_format
from conformance.recording.cassette import (
    MOCK_HEADER,
    CaptureError,
    Cassette,
    Direction,
    Interaction,
    Origin,
    build_request,
    get_chunk_data,
)
from conformance.recording.files import add_error_location, load_cassette
from conformance.recording.keys import SECRET_NAME_PATTERN, SecretIndex, find_secret_spans
from conformance.recording.masking import Body
from conformance.recording.structured_values import find_credentials
from conformance.wires import find_wire

PRIVACY_NOTICE = (
    "Keys and cookies are removed. Prompts, tool results and answers are kept as they are: "
    "read a cassette before you share it."
)
SCRUBBED = "SCRUBBED"

_ALLOWED_HEADER_PATTERN = re.compile(
    r"accept|content-type|date|server|te|user-agent|retry-after(-ms)?|x-should-retry"
    r"|(anthropic|openai)-(beta|version)|(x|anthropic)-ratelimit-[\w-]+"
    r"|connect-(protocol-version|(accept|content)-encoding)|x-amz-target|x-amzn-errortype"
    rf"|{MOCK_HEADER}"
)
# Only the values of these headers are removed, because request validation checks their presence.
_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_ALLOWED_PARAMETERS = ("alt", "api-version", "beta")
_AUTH_SCHEME_PATTERN = re.compile(r"(?i)(bearer|basic) ")
_MIN_COOKIE_LENGTH = 16
# Devin's requests carry the API key and the user's token in their first field.
_DEVIN_PATH, _DEVIN_KEY_FIELDS = "/exa.", ((1, 3), (1, 21))


class Scrubber:
    """Masks credentials. A key found in one exchange is masked in all that are scrubbed later."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secret_index = SecretIndex()
        environment_secrets = (
            value
            for name, value in os.environ.items()
            if name.upper().endswith(("API_KEY", "ACCESS_KEY", "_TOKEN", "_SECRET"))
        )
        for secret in (*secrets, *environment_secrets):
            self._secret_index.add_secret(secret.encode(errors="replace"))

    def collect_secrets(self, interaction: Interaction) -> None:
        """Add the credentials in the URL, headers and bodies of `interaction` to the index."""
        url = urlsplit(interaction.url)
        named_values = [*parse_qsl(url.query), ("key", unquote(url.password or url.username or ""))]
        for message in (interaction.request, interaction.response):
            named_values += (
                pair for pair in message.headers.items() if not _is_allowed_header(pair[0])
            )
            body = _parse_body(message)
            secrets = list(body.find_values(find_secret_spans))
            if message is interaction.request and _DEVIN_PATH in url.path:
                secrets += (
                    value for path in _DEVIN_KEY_FIELDS for value in body.get_field_values(path)
                )
            for secret in secrets:
                self._secret_index.add_secret(secret)
        for name, value in named_values:
            if name.endswith("cookie"):
                for cookie in _parse_cookie_values(value):
                    self._secret_index.add_credential(cookie)
            elif SECRET_NAME_PATTERN.search(name):
                self._secret_index.add_credential(value)
            for credential in find_credentials(value):
                self._secret_index.add_secret(credential.encode(errors="replace"))
                if _AUTH_SCHEME_PATTERN.match(credential):
                    self._secret_index.add_credential(credential)

    def scan_file(self, path: Path) -> Cassette:
        """Load `path`, collect its credentials, and return the unscrubbed cassette."""
        cassette = load_cassette(path)
        for index, interaction in enumerate(cassette.interactions):
            with add_error_location(f"{path}, interaction {index}"):
                self.collect_secrets(interaction)
        return cassette

    def load_scrubbed(self, path: Path) -> Cassette:
        """Load `path` and return the scrubbed cassette."""
        cassette = self.scan_file(path)
        with add_error_location(path):
            return replace(
                cassette, interactions=list(map(self._scrub_interaction, cassette.interactions))
            )

    def serialize_cassette(self, interactions: Sequence[Interaction], origin: Origin) -> bytes:
        """Scrub and serialize `interactions`. Call `collect_secrets` on the entire capture first.

        Raise `CaptureError` if a known credential remains in the output.
        """
        scrubbed_interactions = [
            self._scrub_interaction(interaction) for interaction in interactions
        ]
        data = vcr_format.dump_cassette(
            Cassette(scrubbed_interactions, replace(origin, source=self.scrub_text(origin.source)))
        )
        bodies = (
            _parse_body(message)
            for interaction in scrubbed_interactions
            for message in (interaction.request, interaction.response)
        )
        if any(self._secret_index.find_spans(data)) or any(
            body.mask_matches(self._secret_index.find_spans, in_raw_bytes=True) for body in bodies
        ):
            raise CaptureError("a key remains after scrubbing, so nothing was written")
        return data

    def scrub_text(self, text: str) -> str:
        """Return `text` with credentials masked."""
        data = text.encode(errors="replace")
        return self._mask_body(Body(data, ""), [len(data)])[0].decode(errors="replace")

    def _mask_body(self, body: Body, sizes: Sequence[int]) -> list[bytes]:
        body.mask_matches(self._secret_index.find_spans, in_raw_bytes=True)
        body.mask_matches(find_secret_spans)
        return body.split_body(sizes)

    def _scrub_interaction(self, interaction: Interaction) -> Interaction:
        request, response, chunks = (
            interaction.request,
            interaction.response,
            interaction.split_chunks(),
        )
        messages: dict[Direction, Request | Response] = {"request": request, "response": response}
        masked_chunks = {
            direction: iter(
                self._mask_body(
                    _parse_body(message), [*map(len, get_chunk_data(chunks, direction))]
                )
            )
            for direction, message in messages.items()
        }
        url, version = self._scrub_url(interaction.url), request.http_version
        scrubbed_request = build_request(
            request.method, url, self._scrub_headers(request), version=version
        )
        if find_wire(request) and not find_wire(scrubbed_request):
            raise CaptureError("a key is also part of the URL's path, so no wire would be left")
        return replace(
            interaction,
            url=url,
            request=scrubbed_request,
            response=Response(response.status, self._scrub_headers(response)),
        ).replace_chunks(
            (chunk._replace(data=next(masked_chunks[chunk.direction])) for chunk in chunks),
            has_timing=bool(interaction.timeline),
        )

    def _scrub_url(self, url: str) -> str:
        parts = urlsplit(url)
        query = [
            (name, value if name in _ALLOWED_PARAMETERS else SCRUBBED)
            for name, value in parse_qsl(parts.query)
        ]
        host = parts.netloc.rpartition("@")[2]
        base_url = urlunsplit((parts.scheme, host, parts.path, "", ""))
        return self.scrub_text(base_url) + (f"?{self._scrub_query(query)}" if query else "")

    def _scrub_query(self, query: list[tuple[str, str]]) -> str:
        return urlencode(
            [(self.scrub_text(name), self.scrub_text(value)) for name, value in query], safe="*"
        )

    def _scrub_headers(self, message: Request | Response) -> dict[str, str]:
        headers = {
            name: self.scrub_text(value)
            for name, value in message.headers.items()
            if _is_allowed_header(name)
        }
        for name in _KEY_HEADERS:
            if name in message.headers:
                scheme = _AUTH_SCHEME_PATTERN.match(message.headers[name])
                headers[name] = (scheme[0] if scheme else "") + SCRUBBED
        return headers


def _is_allowed_header(header: str) -> bool:
    return _ALLOWED_HEADER_PATTERN.fullmatch(header) is not None


def _parse_body(message: Request | Response) -> Body:
    return Body(message.body, message.headers.get("content-type", "").lower())


def _parse_cookie_values(header: str) -> Iterator[str]:
    for pair in re.split("[;,]", header):
        name, _, value = pair.strip().partition("=")
        if len(value) >= _MIN_COOKIE_LENGTH and name.lower() not in ("domain", "path", "expires"):
            yield value


def infer_origin(interactions: Sequence[Interaction], source: str = "") -> Origin:
    """Infer the origin of `interactions`. A non-empty `source` replaces their host names."""
    date = ""
    if start_time := interactions[0].started:
        with suppress(ValueError, OverflowError, OSError):  # an out-of-range timestamp
            date = datetime.fromtimestamp(start_time, UTC).date().isoformat()
    if any(MOCK_HEADER in interaction.response.headers for interaction in interactions):
        return Origin("synthetic", "wireproof mock", date)
    hosts = dict.fromkeys(interaction.host for interaction in interactions)
    return Origin("recorded", source or ", ".join(hosts), date)
