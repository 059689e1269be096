"""Cloud Code Assist: Gemini's request in an envelope, under a user's OAuth token."""

import asyncio

from msgspec import Struct

from reference.adapters.base import Adapter, Model
from reference.adapters.fetching import fetch_json
from reference.adapters.google.services import STREAM_METHOD, Service
from reference.adapters.google.settings import GoogleSettings
from reference.adapters.google.tokens import TokenCache, fetch_refresh_grant
from reference.model.commands import Await, Fetch, Flow, HttpRequest, Once
from reference.model.content import join_text
from reference.model.errors import ProxyError
from reference.model.names import compute_digest, generate_id
from reference.model.request import Json, Request, User

_CLIENT_METADATA = {"metadata": {"ideType": "IDE_UNSPECIFIED"}}
_MAX_ONBOARDING_ATTEMPTS = 5
_ONBOARDING_DELAY_SECONDS = 2


class _Resource(Struct, rename="camel"):
    id: str = ""
    is_default: bool = False


class _Account(Struct, rename="camel"):
    cloudaicompanion_project: str | _Resource = ""
    allowed_tiers: list[_Resource] = []

    @property
    def project(self) -> str:
        project = self.cloudaicompanion_project
        return project if isinstance(project, str) else project.id


class _Operation(Struct):
    done: bool = False
    response: _Account | None = None


class _ModelList(Struct):
    models: Json = {}


class CodeAssist(Service):
    """The Cloud Code Assist service."""

    def __init__(self, adapter: Adapter[GoogleSettings]) -> None:
        super().__init__(adapter)
        self._api_url = f"{self.base_url or 'https://cloudcode-pa.googleapis.com'}/v1internal"
        self._project = self.settings.project
        if client := self.settings.oauth:
            adapter.secrets |= {client.client_secret, client.refresh_token}
            self.token_cache = TokenCache(lambda: fetch_refresh_grant(client), adapter.secrets)
        elif not self.key:
            raise ValueError("Cloud Code Assist needs `oauth`, or an access token as `apiKey`")

    def build_key_headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.key}"}

    def build_inference_request(self, request: Request, body: Json) -> Flow[HttpRequest]:
        envelope = {
            "model": request.model,
            "project": (yield from self._get_project()),
            "requestType": "agent",
            "requestId": generate_id("agent").replace("_", "-"),
            "request": body | {"sessionId": _compute_session_id(request)},
        }
        return (yield from self.build_request(f"{self._api_url}:{STREAM_METHOD}", envelope))

    def list_models(self) -> Flow[list[Model]]:
        body = {"project": (yield from self._get_project())}
        model_list = yield from self._call_method("fetchAvailableModels", body, _ModelList)
        return [Model(name) for name in model_list.models]

    def _call_method[T](self, method: str, body: Json, schema: type[T]) -> Flow[T]:
        request = yield from self.build_request(f"{self._api_url}:{method}", body)
        return (yield from fetch_json(Fetch(request), schema))

    def _get_project(self) -> Flow[str]:
        if not self._project:
            self._project = yield Once("project", self._discover_project())
        return self._project

    def _discover_project(self) -> Flow[str]:
        account = yield from self._call_method("loadCodeAssist", _CLIENT_METADATA, _Account)
        if not account.project:
            account = yield from self._onboard_user(account)
        if not account.project:
            raise ProxyError(
                "Cloud Code Assist returned no project for this user: set `project`.", 403
            )
        return account.project

    def _onboard_user(self, account: _Account) -> Flow[_Account]:
        tier = next((tier.id for tier in account.allowed_tiers if tier.is_default), "free-tier")
        for _ in range(_MAX_ONBOARDING_ATTEMPTS):
            operation = yield from self._call_method(
                "onboardUser", {"tierId": tier, **_CLIENT_METADATA}, _Operation
            )
            if operation.done:
                return operation.response or account
            yield Await(lambda: asyncio.sleep(_ONBOARDING_DELAY_SECONDS))
        return account


def _compute_session_id(request: Request) -> str:
    """Return an id that is stable across the turns of the conversation of `request`."""
    conversation_key = request.headers.get("thread-id")
    if not conversation_key:
        # The first user message alone is often the same in different conversations.
        user_texts = (join_text(entry.parts) for entry in request.messages if type(entry) is User)
        conversation_key = repr((request.user, join_text(request.system), next(user_texts, "")))
    return f"-{int(compute_digest(conversation_key, 15), 16)}"
