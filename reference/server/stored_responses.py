"""The routes that retrieve and delete a stored response, and list its input."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse, Response
from msgspec import Meta, Struct, ValidationError, convert

from reference.config.loader import Config
from reference.dialects import build_openai_error
from reference.model.errors import ProxyError, build_invalid_request_error, build_unsupported_error
from reference.model.json_codec import encode
from reference.model.request import Json
from reference.pipeline.resources import Resources
from reference.pipeline.stored_responses import delete_response, load_input_items, load_response
from reference.server.access import HEADERS_SCOPE_KEY


class _PageQuery(Struct):
    after: str | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    order: Literal["asc", "desc"] = "desc"


def _build_page(items: list[Json], parameters: dict[str, str]) -> Json:
    """Return the page of `items` that the query `parameters` select. Raises a 400 `ProxyError`."""
    try:
        query = convert(parameters, _PageQuery, strict=False)
    except ValidationError as error:
        raise build_invalid_request_error(f"The query is invalid: {error}") from None
    # An item that was replayed by reference repeats its id, which would make a cursor ambiguous.
    items = list({str(item["id"]): item for item in items}.values())
    if query.order == "desc":
        items.reverse()
    if query.after is not None:
        item_ids = [item["id"] for item in items]
        if query.after not in item_ids:
            message = f"`after` is '{query.after[:200]}', which is not the id of an input item."
            raise build_invalid_request_error(message, "after")
        items = items[item_ids.index(query.after) + 1 :]
    page = items[: query.limit]
    return {
        "object": "list",
        "data": page,
        "first_id": page[0]["id"] if page else None,
        "last_id": page[-1]["id"] if page else None,
        "has_more": len(items) > query.limit,
    }


def create_router(config: Config, resources: Resources) -> APIRouter:
    """Return the routes for the responses in `resources` and the providers in `config`."""
    router = APIRouter()

    @router.api_route("/v1/responses/{response_id}", methods=["GET", "DELETE", "POST"])
    async def handle_stored_response(response_id: str, request: Request) -> Response:
        if request.method == "POST":
            raise HTTPException(404)  # an unknown operation, which is not a response id
        try:
            if request.method == "DELETE":
                headers = request.scope[HEADERS_SCOPE_KEY]
                await delete_response(config, resources, response_id, headers)
                return JSONResponse({"id": response_id, "object": "response", "deleted": True})
            if request.query_params.get("stream") == "true":
                raise build_unsupported_error("stream", "the proxy does not store events")
            record = await load_response(resources, response_id)
        except ProxyError as error:
            return JSONResponse(build_openai_error(error), error.status)
        return Response(record.response, media_type="application/json")

    @router.get("/v1/responses/{response_id}/input_items")
    async def list_input_items(response_id: str, request: Request) -> Response:
        try:
            items = await load_input_items(resources, response_id)
            page = _build_page(items, dict(request.query_params))
        except ProxyError as error:
            return JSONResponse(build_openai_error(error), error.status)
        return Response(encode(page), media_type="application/json")

    return router
