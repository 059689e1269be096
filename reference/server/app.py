"""The FastAPI application: routes, lifespan and middleware."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from reference.config.client_key import resolve_client_key
from reference.config.loader import Config
from reference.dialects import Dialect, Operation
from reference.dialects.chat import CHAT
from reference.dialects.gemini import GEMINI, MODELS_PATH, is_gemini_path
from reference.dialects.messages import MESSAGES
from reference.dialects.responses import RESPONSES, RESPONSES_COMPACTION
from reference.model.errors import ProxyError
from reference.pipeline.catalog import Catalog
from reference.pipeline.compaction import CompactionTurn
from reference.pipeline.resources import Resources
from reference.pipeline.token_count import TokenCountTurn
from reference.pipeline.turn import Turn
from reference.server.access import HEADERS_SCOPE_KEY, HEALTH_PATH, AccessControlMiddleware
from reference.server.gemini_models import (
    create_models_router,
    is_google_client,
    list_gemini_models,
)
from reference.server.stored_responses import create_router
from reference.storage.artifacts import ARTIFACT_ROUTE
from reference.storage.store import FILE_NAME

DIALECTS = {
    path: dialect
    for dialect in (RESPONSES, RESPONSES_COMPACTION, CHAT, MESSAGES, GEMINI)
    for path in dialect.operations
}
_HANDLERS = {
    Operation.GENERATE: Turn,
    Operation.COUNT_TOKENS: TokenCountTurn,
    Operation.COMPACT: CompactionTurn,
}


@dataclass(frozen=True)
class TurnEndpoint:
    """A plain ASGI endpoint: a turn chooses its status late and writes its own stream."""

    config: Config
    resources: Resources
    dialect: Dialect
    operation: Operation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        turn = _HANDLERS[self.operation](self.config, self.resources, self.dialect, scope)
        await turn.handle_request(
            scope[HEADERS_SCOPE_KEY], receive, self.dialect.wrap_send(scope, send)
        )


def find_dialect(path: str) -> Dialect:
    """Return the dialect whose error format applies to `path`, which may be a sub-route."""
    if is_gemini_path(path):
        return GEMINI
    dialects = (dialect for prefix, dialect in DIALECTS.items() if path.startswith(prefix))
    return next(dialects, RESPONSES)


def create_app(config: Config, resources: Resources) -> FastAPI:
    """Return the application for `config`. It closes `resources` at shutdown."""

    @asynccontextmanager
    async def manage_lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with aclosing(resources):
            yield

    app = FastAPI(
        routes=[
            Route(
                path,
                TurnEndpoint(config, resources, dialect, dialect.operations[path]),
                methods=["POST"],
            )
            for path, dialect in DIALECTS.items()
        ],
        lifespan=manage_lifespan,
        exception_handlers={HTTPException: _handle_unknown_route},
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(AccessControlMiddleware, config, resolve_client_key(config), find_dialect)
    app.include_router(create_router(config, resources))
    catalog = Catalog(list(config.adapters.values()), resources)
    app.include_router(create_models_router(config, catalog))

    @app.api_route(HEALTH_PATH, methods=["GET", "HEAD"])
    async def get_health() -> Response:
        if await resources.store.is_healthy():
            return JSONResponse({"status": "ok"})
        message = f"{FILE_NAME} in `stateDir` is unusable. The log has the cause and the remedy."
        return JSONResponse({"status": "unhealthy", "error": message}, 503)

    @app.get("/v1/models")
    async def list_models(request: Request) -> Response:
        if is_google_client(request):
            return await list_gemini_models(catalog)
        return JSONResponse({"object": "list", "data": await catalog.list_entries()})

    @app.api_route(ARTIFACT_ROUTE + "{name}", methods=["GET", "HEAD"])
    async def get_artifact(name: str) -> Response:
        path = resources.artifacts.find_path(name)
        if path is None:
            raise HTTPException(404)
        headers = {"x-content-type-options": "nosniff", "cache-control": "private"}
        return FileResponse(path, headers=headers)

    return app


async def _handle_unknown_route(request: Request, exception: HTTPException) -> Response:
    path, status = request.scope["path"], exception.status_code
    post_routes = (f"POST {route.replace(':path', '')}" for route in DIALECTS)
    routes = ", ".join([*post_routes, "GET /v1/models", f"GET {MODELS_PATH}"])
    message = f"Unknown route {request.method} {path[:200]}. Available routes: {routes}."
    body = find_dialect(path).build_error(ProxyError(message, status))
    return JSONResponse(body, status, exception.headers)
