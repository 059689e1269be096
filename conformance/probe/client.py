"""The client of a live endpoint, which limits and counts its requests."""

import asyncio
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from conformance.clients.base import Dialect
from conformance.clients.transport import ResponseBuffer, Transport
from conformance.harness.turn import Turn, parse_turn
from conformance.model.conversation import Prompt
from conformance.model.errors import SetupError
from conformance.model.http import Request
from conformance.model.json_data import encode_json
from conformance.targets.target import DEFAULT_CLIENT_KEY

_KEY_PLACEHOLDER = "[client key]"
# Replacing a shorter key in a response body would corrupt its content.
_MIN_REDACTED_KEY_LENGTH = 8
# A stream with more events than this per requested token has exceeded its token limit.
_MAX_EVENTS_PER_TOKEN = 8


@dataclass(frozen=True)
class Sample:
    """A `request` without the key, and the `turn` that it caused."""

    request: Request
    turn: Turn


class LiveClient:
    """A client of the base `url`. Raise `SetupError` if `url` or `key` is invalid."""

    def __init__(self, url: str, model: str, key: str | None, timeout_seconds: float) -> None:
        self._base_path = _parse_base_path(url)
        if key and not (key.isascii() and key.isprintable() and key == key.strip()):
            raise SetupError("The API key has a character that is invalid in a header.")
        self.model = model
        self.samples: list[Sample] = []
        self._key = key
        self._timeout_seconds = timeout_seconds
        self._transport = Transport(url)

    async def send_prompt(self, dialect: Dialect, prompt: Prompt) -> Sample:
        """Send `prompt`, which must have `max_tokens`, in `dialect`."""
        assert prompt.max_tokens
        max_event_count = _MAX_EVENTS_PER_TOKEN * prompt.max_tokens
        prompt = replace(prompt, model=prompt.model or self.model)
        base_path = self._base_path
        if dialect.name == "gemini" and base_path.endswith("/v1"):
            base_path += "beta"

        def build_request(key: str) -> Request:
            return Request(
                "POST",
                base_path + dialect.build_path(prompt.model or "", stream=prompt.stream),
                {"content-type": "application/json", **dialect.build_headers(key)},
                encode_json(dialect.build_body(prompt) | prompt.extra),
            )

        request = build_request(self._key or DEFAULT_CLIENT_KEY)
        response = (await self._receive_response(request, max_event_count)).build_response()
        if self._key and len(self._key) >= _MIN_REDACTED_KEY_LENGTH:
            response = replace(
                response,
                headers={
                    name: value.replace(self._key, _KEY_PLACEHOLDER)
                    for name, value in response.headers.items()
                },
                body=response.body.replace(self._key.encode(), _KEY_PLACEHOLDER.encode()),
            )
        sample = Sample(build_request(_KEY_PLACEHOLDER), parse_turn(dialect, prompt, response, ()))
        self.samples.append(sample)
        return sample

    async def _receive_response(self, request: Request, max_event_count: int) -> ResponseBuffer:
        """Send `request`, and disconnect at the timeout or after `max_event_count` events."""

        def check_event_count() -> None:
            if response_buffer.body.count(b"\ndata:") > max_event_count and not deadline.expired():
                response_buffer.transport_error = f"disconnected after {max_event_count} events"
                deadline.reschedule(0)

        response_buffer = ResponseBuffer(check_event_count)
        try:
            async with asyncio.timeout(self._timeout_seconds) as deadline:
                await self._transport.send(request, response_buffer)
        except TimeoutError:
            timeout_message = f"timed out after {self._timeout_seconds:g} s"
            response_buffer.transport_error = response_buffer.transport_error or timeout_message
        finally:
            # Some servers close a connection after a stream, which would fail the next request.
            await self._transport.aclose()
        return response_buffer


def _parse_base_path(url: str) -> str:
    # The messages omit `url`, which may contain a secret.
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not (url.isascii() and url.isprintable()) or " " in url:
        raise SetupError("URL must have the form http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SetupError(
            "URL must have no credentials, query or fragment. Use --key-env for a key."
        )
    return parts.path.rstrip("/")
