"""Logic shared by the readers that relay a response in the client's own protocol."""

from msgspec import Struct

from reference.model.errors import ProxyError, UpstreamError
from reference.model.names import generate_id

OPENAI_REQUEST_HEADERS = frozenset({"openai-beta"})
# Prefixes of the response headers with which clients schedule retries and identify a request.
OPENAI_RESPONSE_HEADERS = ("retry-after", "x-ratelimit-", "x-request-id", "x-should-retry")


class RelayedCall(Struct, gc=False):
    """The part of one tool call that the client has received."""

    id: str
    name: str = ""
    has_arguments: bool = False
    withheld_arguments: str = ""

    def release_arguments(self, fragment: str) -> str:
        """Return the text to relay for the argument `fragment`.

        Arguments that do not start like an object are withheld: they are either invalid, or one
        of `EMPTY_ARGUMENTS`, which the client must receive as `{}`.
        """
        if self.has_arguments:
            return fragment
        self.withheld_arguments += fragment
        self.has_arguments = self.withheld_arguments.lstrip().startswith("{")
        return self.withheld_arguments if self.has_arguments else ""


def reserve_call_id(call_id: str | None, used_ids: set[str]) -> str:
    """Add `call_id` to `used_ids` and return it, or a new id if it is empty or a duplicate."""
    unique_id = call_id if call_id and call_id not in used_ids else generate_id("call")
    used_ids.add(unique_id)
    return unique_id


def attach_error_event(error: ProxyError, data: bytes) -> None:
    """Record the frame `data` as the upstream form of `error`, if the provider reported it."""
    if error.code != "upstream_malformed":
        error.upstream = UpstreamError(error.status, {}, data)
