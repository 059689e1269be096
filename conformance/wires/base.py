"""The wire interface: parse and validate requests, render replies, parse recorded responses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from conformance.model.answer import Answer, Outcome, Violation
from conformance.model.capabilities import Can
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import Json, as_object, as_objects, parse_json
from conformance.model.script import Canned, Refusal, Reply, Response, build_json_response
from conformance.wires.rules import Rule
from conformance.wires.upstream_request import UpstreamRequest


@dataclass(frozen=True)
class Setup:
    """A route configuration that differs from the wire's default.

    `settings` are provider settings in the reference's config format. `url` and `settings` may
    contain placeholders: "{provider}" (the scripted provider's origin), "{address}" (its host and
    port), "{route}" and "{key}" (the route's name and key), and "{home}" (the gateway's temporary
    home directory). `rules` names the provider's rule profile.
    """

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    url: str | None = None
    model: str | None = None
    rules: str = "default"
    route_name: str | None = None  # for built-in providers, which a gateway identifies by name
    provisional: bool = False


class Wire(ABC):
    """The provider side of one protocol."""

    name: ClassVar[str]
    # For an envelope: the wire whose messages it carries under another URL, key or framing.
    wrapped_wire: ClassVar[str | None] = None
    capabilities: ClassVar[Can]
    model: ClassVar[str]
    url: ClassVar[str] = "{provider}"
    key_prefix: ClassVar[str] = "sk-"
    # No recording of the real service exists, so the mock is based on secondary sources.
    provisional: ClassVar[bool] = False
    # Receiving a request requires a bidirectional exchange, which `receive_request` performs.
    is_duplex: ClassVar[bool] = False
    # The client dialect that has the same protocol.
    native_dialect: ClassVar[str | None] = None
    # The end of the path of the token counting endpoint, if the provider has one.
    token_count_suffix: ClassVar[str | None] = None
    # The required outcome for each stop reason of the wire.
    stop_reasons: ClassVar[Mapping[str, Outcome]] = {}
    # Rule profiles by name. "default" has only what every vendor on the wire enforces.
    rules: ClassVar[Mapping[str, Sequence[Rule]]]
    # The id of the rule that rejects a call without a signature.
    unsigned_call_rule: ClassVar[str | None] = None

    @property
    def protocol(self) -> str:
        """The name of the wire that defines this wire's messages."""
        return self.wrapped_wire or self.name

    @abstractmethod
    def is_inference_request(self, request: Request) -> bool:
        """Return whether `request` is this wire's inference request, based on its head only."""

    def is_passthrough(self, dialect_name: str) -> bool:
        """Return whether the dialect `dialect_name` has the same protocol as this wire."""
        return dialect_name == self.native_dialect

    def is_token_count_request(self, request: Request) -> bool:
        """Return whether `request` is for this wire's token counting endpoint."""
        suffix = self.token_count_suffix
        return suffix is not None and request.method == "POST" and request.path.endswith(suffix)

    def render_token_count(self, token_count: int) -> Canned:
        """Render the response of the token counting endpoint for `token_count`."""
        return build_json_response({"input_tokens": token_count})

    def has_vendor_marker(self, request: Request) -> bool:
        """Return whether the host or headers of `request` select this wire on a shared path."""
        return False

    @abstractmethod
    def parse_request(self, request: Request) -> UpstreamRequest:
        """Parse `request`. Never raise, even for malformed input."""

    @abstractmethod
    def render_reply(self, upstream_request: UpstreamRequest, reply: Reply) -> Canned:
        """Render `reply` as the response to `upstream_request`."""

    @abstractmethod
    def render_rejection(self, upstream_request: UpstreamRequest, refusal: Refusal) -> Canned:
        """Render `refusal` as the error response to `upstream_request`."""

    @abstractmethod
    def parse_response(self, body: bytes) -> Answer:
        """Parse a real provider's status-200 `body`, streaming or non-streaming."""

    def render_response(self, upstream_request: UpstreamRequest, response: Response) -> Canned:
        """Render any scripted `response` to `upstream_request`."""
        if isinstance(response, Reply):
            return self.render_reply(upstream_request, response)
        return (
            self.render_rejection(upstream_request, response)
            if isinstance(response, Refusal)
            else response
        )

    async def receive_request(self, stream: HttpStream) -> UpstreamRequest:
        """Read and parse a request from `stream`. A duplex wire may also write to `stream`."""
        return self.parse_request(await stream.read_request())

    def is_inference_subrequest(self, request: Request) -> bool:
        """Return whether the auxiliary `request` is part of an inference request."""
        return False

    async def handle_auxiliary_request(self, stream: HttpStream) -> Canned | None:
        """Return the response to a request on `stream` that belongs to no case, or None."""
        return None

    def unwrap_body(self, body: bytes) -> bytes:
        """Return a request or response `body` without the encoding that an envelope adds."""
        return body

    def format_body(self, data: bytes, *, from_gateway: bool) -> str:
        """Format `data` for a transcript, with a blank line between events."""
        return data.decode(errors="replace")

    def get_rule_profile(self, host: str) -> str:
        """Return the name of the rule profile of the vendor at `host`."""
        return "default"

    def is_unsourced_rule(self, rule_id: str) -> bool:
        """Return whether `rule_id` names a rule with no source, whose violation is `should`."""
        rules = (rule for profile in self.rules.values() for rule in profile)
        return any(rule.id == rule_id and not rule.source for rule in rules)

    def validate_request(
        self, upstream_request: UpstreamRequest, profile: str, *, live: bool
    ) -> list[Violation]:
        """Return the violations of `profile` by `upstream_request`.

        Rules that verify the scripted provider's signatures apply only if `live` is true.
        """
        rules = (rule for rule in self.rules[profile] if live or not rule.needs_live)
        return [violation for rule in rules for violation in rule.find_violations(upstream_request)]


def parse_json_body(request: Request) -> Json:
    """Return the body of `request` as a JSON object, or an empty dict if it is not one."""
    return as_object(parse_json(request.body))


def get_messages(upstream_request: UpstreamRequest) -> list[Json]:
    """Return the objects in the `messages` list of `upstream_request`."""
    return as_objects(upstream_request.body.get("messages"))
