"""A request received by the scripted provider."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from conformance.model.answer import Violation
from conformance.model.conversation import Prompt
from conformance.model.http import Request


@dataclass(frozen=True)
class UpstreamRequest:
    """A parsed upstream request. `body` is the decoded JSON or protobuf message."""

    request: Request
    body: Any
    prompt: Prompt
    key: str | None = None
    violations: Sequence[Violation] = ()
    received_at: float = 0.0
