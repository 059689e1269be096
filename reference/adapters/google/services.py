"""URLs and credentials for AI Studio and Vertex AI."""

import os
import re
from urllib.parse import quote

from msgspec import Struct

from reference.adapters.base import Adapter, Model
from reference.adapters.discovery import MAX_PAGES
from reference.adapters.fetching import fetch_json
from reference.adapters.google.settings import GoogleSettings
from reference.adapters.google.tokens import TokenCache, fetch_default_grant
from reference.model.commands import Failure, Fetch, Flow, HttpRequest, Retry, RetryRule
from reference.model.errors import QUOTA_EXHAUSTED, build_invalid_request_error
from reference.model.json_codec import encode
from reference.model.request import Json, Request

STREAM_METHOD = "streamGenerateContent?alt=sse"
# Models, projects and locations become part of a URL.
_URL_SEGMENT_PATTERN = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._@:-]*")
_LOCATION_PATTERN = re.compile(r"[a-z][a-z0-9-]*")
_TRANSIENT_STATUSES = (429, 500, 502, 503, 504)
_RETRY_DELAYS_SECONDS = (0.25, 0.5)
_MAX_RETRY_DELAY_SECONDS = 2


class Service:
    """Base class of the Google services that host Gemini."""

    _models_url: str

    def __init__(self, adapter: Adapter[GoogleSettings]) -> None:
        self.adapter = adapter
        self.settings = adapter.settings
        self.base_url = adapter.settings.base_url.rstrip("/")
        self.key = adapter.settings.api_key
        self.token_cache: TokenCache | None = None

    def build_inference_request(self, request: Request, body: Json) -> Flow[HttpRequest]:
        """Return the streaming HTTP request for `request`, with the Gemini body `body`."""
        return self.build_model_request(request.model, STREAM_METHOD, body)

    def build_model_request(self, model: str, method: str, body: Json) -> Flow[HttpRequest]:
        """Return the request that posts `body` to `method` of `model`."""
        url = f"{self._models_url}/{_validate_model_name(model)}:{method}"
        return self.build_request(url, body)

    def build_count_request(self, model: str, body: Json) -> Flow[HttpRequest | None]:
        """Return the request that counts the tokens of `body`, or None if the service has none."""
        yield from ()
        return None

    def list_models(self) -> Flow[list[Model]]:
        """Return the models that the service lists."""
        yield from ()
        return []

    def build_key_headers(self) -> dict[str, str]:
        """Return the headers that carry the API key."""
        return {"x-goog-api-key": self.key} if self.key else {}

    def build_request(self, url: str, body: Json | None = None) -> Flow[HttpRequest]:
        """Return an authenticated request for `url`: a POST of `body`, or a GET without one."""
        credential = (
            (yield from self.token_cache.get_headers())
            if self.token_cache
            else self.build_key_headers()
        )
        headers = self.adapter.build_headers({"content-type": "application/json", **credential})
        if body is None:
            return HttpRequest(url, headers, method="GET")
        return HttpRequest(url, headers, encode(body))

    def build_retry_rules(self) -> list[RetryRule]:
        """Return the retry rules. Capacity is shared, so errors often last under a second."""
        delays_seconds = iter(_RETRY_DELAYS_SECONDS)

        def retry_transient_error(failure: Failure) -> Retry | None:
            error, response = failure.error, failure.response
            if (
                not response
                or response.status not in _TRANSIENT_STATUSES
                or error.code == QUOTA_EXHAUSTED
            ):
                return None
            retry_after_seconds = error.retry_after_seconds or 0
            delay_seconds = (
                next(delays_seconds, None)
                if retry_after_seconds <= _MAX_RETRY_DELAY_SECONDS
                else None
            )
            return (
                None
                if delay_seconds is None
                else Retry(failure.request, max(delay_seconds, retry_after_seconds))
            )

        return (
            [retry_transient_error, self.token_cache.build_401_rule()]
            if self.token_cache
            else [retry_transient_error]
        )


class _ListedModel(Struct, rename="camel"):
    name: str
    input_token_limit: int | None = None
    output_token_limit: int | None = None
    supported_generation_methods: list[str] = []

    def convert_to_model(self) -> Model:
        """Return this entry as a neutral model."""
        max_output_tokens = self.output_token_limit
        capabilities = {"max_output_tokens": max_output_tokens} if max_output_tokens else {}
        name = self.name.removeprefix("models/")
        return Model(name, self.input_token_limit, capabilities=capabilities)


class _ModelListing(Struct, rename="camel"):
    models: list[_ListedModel] = []
    next_page_token: str = ""


class AiStudio(Service):
    """The Google AI Studio service."""

    def __init__(self, adapter: Adapter[GoogleSettings]) -> None:
        super().__init__(adapter)
        origin = self.base_url or "https://generativelanguage.googleapis.com"
        self._models_url = f"{origin.removesuffix('/v1beta')}/v1beta/models"

    def build_count_request(self, model: str, body: Json) -> Flow[HttpRequest | None]:
        return self.build_model_request(
            model,
            "countTokens",
            {"generateContentRequest": {"model": f"models/{model}", **body}},
        )

    def build_retry_rules(self) -> list[RetryRule]:
        return []

    def list_models(self) -> Flow[list[Model]]:
        entries: list[_ListedModel] = []
        url = first_page_url = f"{self._models_url}?pageSize=1000"
        for _ in range(MAX_PAGES):
            request = yield from self.build_request(url)
            listing = yield from fetch_json(Fetch(request), _ModelListing)
            entries += listing.models
            if not listing.next_page_token:
                break
            url = f"{first_page_url}&pageToken={quote(listing.next_page_token, safe='')}"
        return [
            entry.convert_to_model()
            for entry in entries
            if "generateContent" in entry.supported_generation_methods
        ]


class Vertex(Service):
    """The Vertex AI service."""

    def __init__(self, adapter: Adapter[GoogleSettings]) -> None:
        super().__init__(adapter)
        self.key = self.key or os.environ.get("GOOGLE_CLOUD_API_KEY", "")
        adapter.secrets.add(self.key)
        project, location = self.settings.project, self.settings.location
        if not self.key:
            project, location = _resolve_project_and_location(project, location)
            self.token_cache = TokenCache(
                lambda: fetch_default_grant(self.settings.proxy), adapter.secrets
            )
        location = location or "global"
        if location != "global" and not project:
            raise ValueError(
                f"`location` needs `project` unless it is 'global', but is {location!r}"
            )
        if not _LOCATION_PATTERN.fullmatch(location) or (
            project and not _URL_SEGMENT_PATTERN.fullmatch(project)
        ):
            raise ValueError(
                f"`project` {project!r} or `location` {location!r} contains an invalid character"
            )
        # A `baseUrl` of the global host is the default, so the regional host overrides it.
        is_default_host = self.base_url in ("", get_vertex_origin("global"))
        origin = get_vertex_origin(location) if is_default_host else self.base_url
        project_path = f"/projects/{project}/locations/{location}" if project else ""
        self._models_url = f"{origin}/v1{project_path}/publishers/google/models"

    def build_count_request(self, model: str, body: Json) -> Flow[HttpRequest | None]:
        return self.build_model_request(
            model,
            "countTokens",
            {name: value for name, value in body.items() if name != "toolConfig"},
        )


def _resolve_project_and_location(project: str, location: str) -> tuple[str, str]:
    """Return `project` and `location` for default credentials, or their environment values."""
    project = project or os.getenv("GOOGLE_CLOUD_PROJECT") or os.getenv("GCLOUD_PROJECT") or ""
    location = location or os.getenv("GOOGLE_CLOUD_LOCATION") or ""
    if not (project and location):
        raise ValueError("Vertex AI without `apiKey` needs `project` and `location`")
    return project, location


def get_vertex_origin(location: str) -> str:
    """Return the origin of Vertex AI for a global, multi-region or regional `location`."""
    if location == "global":
        return "https://aiplatform.googleapis.com"
    if location in ("us", "eu"):
        return f"https://aiplatform.{location}.rep.googleapis.com"
    return f"https://{location}-aiplatform.googleapis.com"


def _validate_model_name(model: str) -> str:
    if not _URL_SEGMENT_PATTERN.fullmatch(model):
        raise build_invalid_request_error(
            f"The model name {model[:100]!r} may have only letters, digits and `._@:-`.", "model"
        )
    return model
