"""The model list in Gemini's format."""

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse, Response

from reference.config.loader import Config
from reference.dialects.gemini import GEMINI, MODEL_PARAMETER, MODELS_PATH, SHARED_MODELS_PATH
from reference.model.errors import ProxyError
from reference.model.request import Json
from reference.pipeline.catalog import Catalog


def is_google_client(request: Request) -> bool:
    """Return whether `request`, on a path that OpenAI's API shares, is from a Google SDK."""
    return "x-goog-api-key" in request.headers


async def list_gemini_models(catalog: Catalog) -> Response:
    """Return the models of `catalog`, in one page."""
    return JSONResponse({"models": list(map(_build_model, await catalog.list_entries()))})


def create_models_router(config: Config, catalog: Catalog) -> APIRouter:
    """Return the routes that list the models of `catalog`, and describe one."""
    router = APIRouter()

    @router.get(MODELS_PATH)
    async def list_models() -> Response:
        return await list_gemini_models(catalog)

    @router.get(MODELS_PATH + MODEL_PARAMETER)
    @router.get(SHARED_MODELS_PATH + MODEL_PARAMETER)
    async def get_model(request: Request) -> Response:
        if not (request.scope["path"].startswith(MODELS_PATH) or is_google_client(request)):
            raise HTTPException(404)
        model = request.path_params["model"]
        try:
            adapter, upstream_model = config.resolve_model(model)
        except ProxyError as error:
            return JSONResponse(GEMINI.build_error(ProxyError(error.message, 404)), 404)
        # Any model of a provider can be requested, whether or not it is listed.
        model_id = f"{adapter.name}/{upstream_model}"
        entries = (entry for entry in await catalog.list_entries() if entry["id"] == model_id)
        return JSONResponse(_build_model(next(entries, {}) | {"id": model}))

    return router


def _build_model(entry: Json) -> Json:
    model = {
        "name": f"models/{entry['id']}",
        "displayName": entry["id"],
        "supportedGenerationMethods": ["generateContent", "countTokens"],
    }
    if context_window := entry.get("context_window"):
        model["inputTokenLimit"] = context_window
    return model
