"""The models of an account. Devin has no effort field: each effort is a separate model."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from reference.adapters.devin import devin_pb2 as pb
from reference.adapters.devin.account import Account
from reference.adapters.devin.failures import classify_error
from reference.adapters.fetching import fetch_body
from reference.framing.connect import UNARY_HEADERS, read_message
from reference.model.commands import Fetch, Flow, HttpRequest, Once
from reference.model.effort import EFFORT_LEVELS, clamp_effort
from reference.model.errors import ProxyError
from reference.model.request import Json

Catalog = Mapping[str, pb.ModelConfig]  # by uid; empty if it could not be fetched
_JWT_METHOD = "exa.auth_pb.AuthService/GetUserJwt"
_CATALOG_METHOD = "exa.api_server_pb.ApiServerService/GetCascadeModelConfigs"
_TTL_SECONDS, _FAILURE_TTL_SECONDS = 600, 60
_MAX_ACCOUNT_COUNT = 256  # clients choose forwarded keys


class CatalogCache:
    """A cache of catalogs by account. `merge_headers` adds the configured headers."""

    def __init__(self, merge_headers: Callable[[Json], Json]) -> None:
        self._merge_headers = merge_headers
        self._entries: dict[Account, tuple[float, Catalog]] = {}

    def get_catalog(self, account: Account) -> Flow[Catalog]:
        """Return the catalog of `account`, fetching it if it has expired."""
        expires_at, catalog = self._entries.get(account, (0.0, {}))
        if expires_at <= time.monotonic():
            catalog = yield Once(account, self._refresh_catalog(account, catalog))
        return catalog

    def _refresh_catalog(self, account: Account, catalog: Catalog) -> Flow[Catalog]:
        ttl_seconds = _FAILURE_TTL_SECONDS
        with suppress(ProxyError):
            if new_catalog := (yield from self._fetch_catalog(account)):
                ttl_seconds, catalog = _TTL_SECONDS, new_catalog
        self._entries.pop(account, None)
        self._entries[account] = time.monotonic() + ttl_seconds, catalog
        if len(self._entries) > _MAX_ACCOUNT_COUNT:
            del self._entries[next(iter(self._entries))]
        return catalog

    def _fetch_catalog(self, account: Account) -> Flow[Catalog]:
        request = pb.AccountRequest(metadata=account.build_metadata())
        body = yield from self._call_method(account.build_url(_JWT_METHOD), request)
        request.metadata.user_jwt = read_message(pb.UserJwt, body).jwt
        body = yield from self._call_method(account.build_url(_CATALOG_METHOD), request)
        return {config.uid: config for config in read_message(pb.ModelConfigs, body).configs}

    def _call_method(self, url: str, request: pb.AccountRequest) -> Flow[bytes]:
        headers = self._merge_headers(UNARY_HEADERS)
        return fetch_body(
            Fetch(HttpRequest(url, headers, request.SerializeToString())), classify_error
        )


def resolve_model_uid(model: str, effort: str | None, catalog: Catalog) -> str:
    """Return the uid in `catalog` for `model` and `effort`. An effort suffix takes precedence."""
    uid = model if model in catalog else model.replace(".", "-")
    has_effort_suffix = not set(uid.split("-")).isdisjoint(EFFORT_LEVELS)
    if not catalog:
        return f"{uid}-{effort}" if effort and not has_effort_suffix else uid
    enabled_uids = {name for name, config in catalog.items() if not config.disabled}
    efforts = [level for level in EFFORT_LEVELS if f"{uid}-{level}" in enabled_uids]
    if efforts and (effort or uid not in enabled_uids):
        return f"{uid}-{clamp_effort(effort or 'medium', efforts) or efforts[0]}"
    if uid not in enabled_uids:
        problem = "is outside this account's plan" if uid in catalog else "is unknown to Devin"
        message = f"The model `{model[:200]}` {problem}. See /v1/models for the available ones."
        raise ProxyError(message, 400, code="model_not_found", param="model")
    return uid
