"""The interface of an adapter. One instance serves one provider, and does no I/O."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from itertools import chain
from typing import ClassVar

from msgspec import Struct, structs

from reference.model.capabilities import Capabilities, Service, get_capabilities
from reference.model.commands import Flow
from reference.model.events import Finish, TokenCount, Usage
from reference.model.limits import Budget
from reference.model.names import sanitize_id
from reference.model.raw_request import RawRequest
from reference.model.request import Json, Request, WebSearch
from reference.model.search import SEARCH_TOOL_NAME
from reference.model.settings import Settings

MAX_ROTATED_SECRETS = 1024


class Model(Struct, frozen=True):
    """A model that a provider lists."""

    id: str
    context_window: int | None = None
    vision: bool | None = None
    capabilities: Json = {}  # the fields of `Capabilities` that the list specifies


class SecretSet(set[str]):
    """Strings to redact: all pinned values, and the last `MAX_ROTATED_SECRETS` added since."""

    def __init__(self) -> None:
        super().__init__()
        self._rotated_values: deque[str] = deque()

    def add(self, value: str) -> None:
        if value not in self:
            super().add(value)
            self._rotated_values.append(value)
            if len(self._rotated_values) > MAX_ROTATED_SECRETS:
                self.discard(self._rotated_values.popleft())

    def update(self, *iterables: Iterable[str]) -> None:
        for value in chain(*iterables):
            self.add(value)

    def pin_values(self) -> None:
        """Exempt the current values, which come from the config, from eviction."""
        self._rotated_values.clear()


class Adapter[S: Settings](ABC):
    """The translation between neutral requests and one provider's wire."""

    settings_type: ClassVar[type[Settings]] = Settings
    default_base_url: ClassVar[str] = ""
    # Tags this adapter's `ProviderState`, which is never sent to a provider with another issuer.
    issuer: ClassVar[str]
    # The `Request` fields that the wire cannot express. Setting one causes a 400 that names it.
    unsupported_fields: ClassVar[tuple[str, ...]] = ()
    # Whether the wire has no output limit field, so that the bridge must enforce the limit.
    lacks_output_limit: ClassVar[bool] = False
    # Whether the wire returns log probabilities; see `Request.top_logprobs`.
    has_logprobs: ClassVar[bool] = False
    # The client dialect native to the wire, whose requests `can_relay` may accept.
    dialect: ClassVar[str | None] = None
    # The format in which the wire replays past web searches; see `PastSearch`.
    search_protocol: ClassVar[str] = ""
    # The cache lifetime of the result of `list_models`.
    model_list_ttl_seconds: ClassVar[float] = 300
    # The section of `capabilities.toml` that describes the provider's models.
    service: Service | None = None

    def __init__(self, name: str, settings: S) -> None:
        """Configure the provider `name`, or raise `ValueError`. It must not slow startup."""
        self.name = name
        self.settings = settings
        self.listed_models: dict[str, Model] = {}  # the catalog's last result, by id
        # Redacted from every error. Add tokens to it as they are obtained.
        self.secrets = SecretSet()
        self.secrets.add(settings.api_key)
        for value in settings.headers.values():
            self.secrets.add(value.rpartition(" ")[2])

    @abstractmethod
    def run_turn(self, request: Request, budget: Budget) -> Flow[Finish]:
        """Return the flow for `request`, typically `return (yield Exchange(...))`.

        Buffered response bytes are charged to `budget`.
        """

    def can_relay(self, request: RawRequest) -> bool:
        """Return whether `request`, which is in `dialect`, is relayed instead of translated."""
        return False

    def relay_request(self, request: RawRequest, budget: Budget) -> Flow[Finish]:
        """Return a flow that emits a `RelayedEvent` for each frame of the response to `request`."""
        raise NotImplementedError

    def count_tokens(self, request: Request) -> Flow[TokenCount | None]:
        """Return a flow for the provider's count of `request`, or None if it does not count."""
        yield from ()
        return None

    def relay_token_count(self, request: RawRequest) -> Flow[TokenCount | None]:
        """Return a flow like that of `count_tokens`, for a `request` that `can_relay` accepts."""
        yield from ()
        return None

    def relay_compaction(
        self, request: RawRequest, budget: Budget
    ) -> Flow[tuple[bytes, Usage] | None]:
        """Return a flow for the provider's compaction of `request`, or None if it has none."""
        yield from ()
        return None

    def list_models(self) -> Flow[list[Model]]:
        """Return a flow that lists the provider's models. The caller caches and times it out."""
        yield from ()
        return []

    def get_capabilities(self, model: str) -> Capabilities:
        """Return the table's row for `model`, overridden by the provider's model list."""
        capabilities = get_capabilities(self.service, model)
        if listed_model := self.listed_models.get(model):
            return structs.replace(capabilities, **listed_model.capabilities)
        return capabilities

    def delete_response(self, response_id: str, client_headers: dict[str, str]) -> Flow[None]:
        """Return a flow that deletes the provider's copy of `response_id`, if it stores any."""
        yield from ()

    def find_unsupported_search_option(self, request: Request) -> str | None:
        """Return the option of `request.web_search` that cannot be sent, or None.

        The result is `SEARCH_TOOL_NAME` if the model has no web search.
        """
        if request.web_search is None or self.settings.web_search is False:
            return SEARCH_TOOL_NAME
        return self.check_search_options(request, request.web_search)

    def check_search_options(self, request: Request, search: WebSearch) -> str | None:
        """Return what `find_unsupported_search_option` does. A wire with search overrides it."""
        return SEARCH_TOOL_NAME

    def convert_call_id(self, original_id: str, model: str) -> str:
        """Return `original_id` in a form that `model` accepts. Distinct ids must stay distinct."""
        return sanitize_id(original_id, 64)

    def build_headers(self, adapter_headers: dict[str, str]) -> dict[str, str]:
        """Return the lower-case `adapter_headers`, overlaid with the configured headers."""
        return adapter_headers | {
            name.lower(): value for name, value in self.settings.headers.items()
        }
