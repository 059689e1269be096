"""The base of the adapters for Claude on a cloud platform."""

import re

from msgspec import Raw

from reference.adapters.anthropic import AnthropicAdapter
from reference.adapters.base import Model
from reference.model.commands import Flow
from reference.model.content import reject_remote_media
from reference.model.events import Finish
from reference.model.limits import Budget
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request

_RAW_TRUE = Raw(b"true")
_URL_SOURCE_PATTERN = re.compile(rb'"type": ?"url"')


class HostedAnthropicAdapter(AnthropicAdapter):
    """The Messages adapter for a platform that neither fetches URLs nor lists its models."""

    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        reject_remote_media(request)
        return super().run_turn(request, budget)

    def list_models(self) -> Flow[list[Model]]:
        yield from ()
        return []

    def can_relay(self, request: RawRequest) -> bool:
        # Translation rejects a URL source by name. This also matches other objects, harmlessly.
        return not _URL_SOURCE_PATTERN.search(request.fields.get("messages", b""))


def is_streaming(body: Json) -> bool:
    """Return whether `body` requests a stream. The fields of a relayed body are undecoded."""
    return body.get("stream") in (True, _RAW_TRUE)
