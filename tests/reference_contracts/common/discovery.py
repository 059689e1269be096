"""Model discovery: the gateway lists the models that each provider reports."""

from conformance.harness.assertions import expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, Scope, contract, each
from conformance.harness.fault_injection import DropKey
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import get_client_model_name
from conformance.model.json_data import Json, as_objects, get_path, parse_json
from conformance.model.legs import Leg
from conformance.model.script import build_json_response
from conformance.wires.base import Setup

_MODEL_ID = "wireproof-found"
_DEFAULT_LISTING: Json = {"data": [{"id": _MODEL_ID}]}
_GEMINI_MODELS = [
    {"name": f"models/{_MODEL_ID}", "supportedGenerationMethods": ["generateContent"]},
    {"name": "models/wireproof-embedder", "supportedGenerationMethods": ["embedContent"]},
]
_LISTINGS: dict[str, tuple[str, Json]] = {
    "openai-chat": ("GET /models", _DEFAULT_LISTING),
    "openai-responses": ("GET /v1/models", _DEFAULT_LISTING),
    "anthropic": ("GET /v1/models", _DEFAULT_LISTING),
    "google": ("GET /v1beta/models", {"models": _GEMINI_MODELS}),
    "ollama-native": ("GET /api/tags", {"models": [{"name": _MODEL_ID}]}),
}
_CODE_ASSIST_LISTING: tuple[str, Json] = (
    "POST /v1internal:fetchAvailableModels",
    {"models": {_MODEL_ID: {}}},
)


def _build_setups(scope: Scope) -> dict[str, Setup]:
    """Build setups with distinct URL paths, since a loopback provider may be sent no key."""
    live_settings: Json = {"liveModels": True}
    setups = {"": Setup("own-list", live_settings, f"{{provider}}/list-{scope.wire.name}")}
    if scope.wire.name == "google":
        settings = live_settings | {
            "googleMode": "cloud-code-assist",
            "project": "wireproof-project",
        }
        setups["code-assist"] = Setup("own-assist", settings, "{provider}/list", provisional=True)
    return setups


@contract(
    "discovery.provider-list",
    level=PROFILE,
    why="Clients offer this list to users, and a non-chat model fails every turn.",
    catches=DropKey(Leg.TO_CLIENT, "id"),
    wires=list(_LISTINGS),
    dialects=RESPONSES,
    restarts_gateway=True,
)
@each(setup=_build_setups)
async def check_provider_list(gateway: Gateway, setup: Setup) -> None:
    """With `liveModels`, `/models` lists the chat models that the provider reports."""
    endpoint, listing = (
        _CODE_ASSIST_LISTING if "project" in setup.settings else _LISTINGS[gateway.wire.name]
    )
    base_path = (setup.url or "").removeprefix("{provider}")
    request_line = endpoint.replace(" ", f" {base_path}")
    gateway.serve_auxiliary(
        lambda request: f"{request.method} {request.path}" == request_line,
        build_json_response(listing),
    )
    await gateway.restart()  # discard any cached model list

    entries = as_objects(
        get_path(parse_json((await gateway.send_request("GET", "models")).body), "data")
    )

    prefix = get_client_model_name(gateway, "")
    model_ids = [name for entry in entries if (name := str(entry.get("id"))).startswith(prefix)]
    expect_equal("the provider's models", model_ids, [get_client_model_name(gateway, _MODEL_ID)])
