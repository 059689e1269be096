"""Model discovery on an Ollama server."""

from msgspec import Struct

from reference.adapters.base import Model
from reference.adapters.discovery import list_models
from reference.adapters.fetching import fetch_json
from reference.model.commands import Fetch, Flow, Gather, HttpRequest
from reference.model.json_codec import encode
from reference.model.request import Json

_MAX_SHOW_BYTES = 256 << 10
_SHOW_TIMEOUT_SECONDS = 8
_SHOW_CONCURRENCY = 4
_MAX_SHOW_COUNT = 48
_TOTAL_TIMEOUT_SECONDS = 12


class _Tag(Struct):
    name: str


class _Tags(Struct):
    models: list[_Tag]


class _ModelDetails(Struct):
    model_info: Json | None = None
    capabilities: list[str] | None = None


def list_installed_models(root_url: str, headers: dict[str, str]) -> Flow[list[Model]]:
    """Return the models that `/api/tags` lists on the server at `root_url`."""
    request = HttpRequest(f"{root_url}/api/tags", headers, method="GET")
    return [Model(tag.name) for tag in (yield from fetch_json(Fetch(request), _Tags)).models]


def list_cloud_models(root_url: str, headers: dict[str, str]) -> Flow[list[Model]]:
    """Return Ollama Cloud's models, with the details that arrive within the limits."""
    names = [model.id for model in (yield from list_models(f"{root_url}/v1/models", headers))]
    flows = [fetch_model(root_url, headers, name) for name in names[:_MAX_SHOW_COUNT]]
    results = yield Gather(flows, _SHOW_CONCURRENCY, _TOTAL_TIMEOUT_SECONDS)
    models_by_id = {model.id: model for model in results if model}
    return [models_by_id.get(name) or Model(name) for name in names]


def fetch_model(root_url: str, headers: dict[str, str], name: str) -> Flow[Model]:
    """Return the context length and vision flag that `/api/show` reports for the model `name`."""
    request = HttpRequest(f"{root_url}/api/show", headers, encode({"model": name}))
    details = yield from fetch_json(
        Fetch(request, _SHOW_TIMEOUT_SECONDS, _MAX_SHOW_BYTES), _ModelDetails
    )
    model_info = details.model_info or {}
    context_length = model_info.get(f"{model_info.get('general.architecture')}.context_length")
    has_vision = None if details.capabilities is None else "vision" in details.capabilities
    return Model(
        name,
        context_length if type(context_length) is int and context_length > 0 else None,
        has_vision,
    )
