"""Policies on Ollama's wire: hosts and keys, discovery, and rejected features."""

import asyncio
from collections.abc import Callable
from typing import Any

from conformance.contracts.wires.ollama import OLLAMA_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_refused
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import (
    DropKey,
    RewriteUrl,
    SetHeader,
    override_prompt,
    transform_items,
)
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    WEATHER_TOOL,
    build_object_schema,
    fetch_models,
)
from conformance.model.conversation import Named, RawItem, RemoteImage, ToolChoice, user
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import Json, encode_json, walk_objects
from conformance.model.legs import Leg
from conformance.model.script import Canned, DuplexStep, build_json_response
from conformance.wires.base import Setup, parse_json_body
from conformance.wires.ollama.reply import build_model_details

_SCHEMA = build_object_schema(degrees={"type": "integer"})
_CUSTOM_HOST = "ollama.com.wireproof.example"
_CLOUD_SETUP = Setup(
    "cloud",
    {"adapter": "openai-chat", "liveModels": True},
    url="https://ollama.com/v1",
    route_name="ollama-cloud",
)
_CUSTOM_HOST_SETUP = Setup("custom-host", url=f"https://{_CUSTOM_HOST}")
_LOCAL_MODE_SETUP = Setup("local-mode", {"authMode": "local"}, url=f"https://{_CUSTOM_HOST}")
_EFFORT_LEVELS_SETUP = Setup("ladder", {"reasoningEfforts": ["low", "high"]})
_ALIASES_SETUP = Setup("aliases", {"reasoningEffortMap": {"low": "__omit__", "high": "enabled"}})


@contract(
    "ollama.credential",
    level=PROFILE,
    why="A remote host requires the key, and a process on a local port must not receive it.",
    requirements=["OLLAMA-1"],
    catches=SetHeader(Leg.TO_PROVIDER, "authorization", "Bearer {provider_key}"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(
    setup={
        "loopback": None,
        "local-mode": _LOCAL_MODE_SETUP,
        "cloud": _CLOUD_SETUP,
        "custom": _CUSTOM_HOST_SETUP,
    }
)
async def check_credential(gateway: Gateway, setup: Setup | None) -> None:
    """`/api/chat` gets a Bearer key, except on loopback and with `authMode: "local"`."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    expect_equal("the path", request.path, "/api/chat")
    if setup in (_CLOUD_SETUP, _CUSTOM_HOST_SETUP):
        expect(
            request.bearer_token == gateway.route.key,
            "the key as Bearer",
            "a missing or different token",
        )
    else:
        expect(not request.contains_text(gateway.route.key), "no credential", "the key")


@contract(
    "ollama.native-host",
    level=PROFILE,
    why="Ollama Cloud loses features on its compatible API. Another host's key is not Ollama's.",
    requirements=["OLLAMA-2"],
    catches=SetHeader(Leg.TO_PROVIDER, "host", "www.ollama.com"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(setup=[_CLOUD_SETUP, _CUSTOM_HOST_SETUP])
async def check_native_host(gateway: Gateway, setup: Setup) -> None:
    """`ollama-cloud` uses `ollama.com/api/chat` with any `adapter`. Other hosts are unchanged."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    host = "ollama.com" if setup is _CLOUD_SETUP else _CUSTOM_HOST
    expect_equal("the URL", request.host + request.path, f"{host}/api/chat")


@contract(
    "ollama.compatible-host",
    level=PROFILE,
    why="Only Ollama Cloud is known to need the native API.",
    requirements=["OLLAMA-2"],
    catches=RewriteUrl("/v1/", "/api/"),
    wires=["openai-chat"],
    dialects=RESPONSES,
)
@each(
    setup=[
        Setup("local-ollama", route_name="ollama"),
        Setup("look-alike", url=f"https://{_CUSTOM_HOST}/v1"),
    ]
)
async def check_compatible_host(gateway: Gateway, setup: Setup) -> None:
    """The built-in `ollama`, and a host that only resembles Ollama's, stay on `openai-chat`."""
    request = (await gateway.ask(QUESTION)).upstream_request.request

    url = gateway.route.url.partition("://")[2]
    expect_equal("the URL", request.host + request.path, f"{url}/chat/completions")


def match_cloud_request(gateway: Gateway, path: str) -> Callable[[Request], bool]:
    """Return a matcher for Ollama Cloud requests to `path`, except with another route's key."""
    url, keys = f"ollama.com{path}", (None, gateway.route.key)
    return lambda request: request.host + request.path == url and request.bearer_token in keys


class _CloudMock:
    """Sixty models, of which three have details that must not be used."""

    CONTEXT_WINDOW = 77_777
    INVALID_NAMES = ("oversized", "redirected", "failing")
    NAMES = ("vision", "text-only", *INVALID_NAMES, *(f"extra-{number:02}" for number in range(55)))

    def __init__(self) -> None:
        self.active_count = self.max_active_count = 0

    def build_show_response(self, request: Request) -> Canned:
        name = parse_json_body(request).get("model")
        if name == "failing":
            return build_json_response({"error": "No such model."}, 500)
        if name == "redirected" and not request.query:
            return Canned(307, {"location": "/api/show?moved=1"})
        details = build_model_details(
            self.CONTEXT_WINDOW, *(["vision"] if name == "vision" else [])
        )
        details["license"] = "x" * (257 << 10) if name == "oversized" else ""
        headers = {"content-type": "application/json"}
        return Canned(200, headers, [DuplexStep(self._track_concurrency), encode_json(details)])

    async def _track_concurrency(self, stream: HttpStream) -> None:
        self.active_count += 1
        self.max_active_count = max(self.max_active_count, self.active_count)
        await asyncio.sleep(0.01)
        self.active_count -= 1


def _find_field_values(entry: Json, *fields: str) -> list[Any]:
    return [node[field] for node in walk_objects(entry) for field in fields if field in node]


@contract(
    "ollama.discovery",
    level=PROFILE,
    why=(
        "Clients use `context_window` to schedule compaction, and one failed `/api/show` "
        "request must not fail `GET /v1/models`."
    ),
    requirements=["OLLAMA-2", "OLLAMA-3"],
    catches=DropKey(Leg.TO_CLIENT, "context_window"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=_CLOUD_SETUP,
    restarts_gateway=True,
)
async def check_discovery(gateway: Gateway) -> None:
    """Ollama Cloud's models get their context window and vision flag from `/api/show`.

    At most 48 are requested, 4 at a time. A response over 256 KiB, a redirect or an error removes
    only that model's details.
    """
    cloud = _CloudMock()
    listing = build_json_response(
        {"object": "list", "data": [{"id": name} for name in cloud.NAMES]}
    )
    gateway.serve_auxiliary(match_cloud_request(gateway, "/v1/models"), listing)
    show_requests = gateway.serve_auxiliary(
        match_cloud_request(gateway, "/api/show"), cloud.build_show_response
    )
    await gateway.restart()  # it may have cached an older list

    entries = await fetch_models(gateway)

    entries_by_name = {name.removeprefix("ollama-cloud/"): entry for name, entry in entries.items()}
    expect_equal(
        "the missing models", [name for name in cloud.NAMES if name not in entries_by_name], []
    )
    for name in cloud.NAMES[:6]:
        has_context_window = cloud.CONTEXT_WINDOW in _find_field_values(
            entries_by_name[name], "context_window", "context_length"
        )
        expect_equal(
            f"a context window for {name}:", has_context_window, name not in cloud.INVALID_NAMES
        )
    image_support = [
        "image" in str(_find_field_values(entries_by_name[name], "input_modalities"))
        for name in cloud.NAMES[:2]
    ]
    expect_equal(
        "image input for a model with vision and one without", image_support, [True, False]
    )
    show_bodies = {show_request.body for show_request in show_requests}
    expect(len(show_bodies) <= 48, "requests for at most 48 models", len(show_bodies))
    expect(cloud.max_active_count <= 4, "at most 4 requests at a time", cloud.max_active_count)


@contract(
    "ollama.think",
    level=PROFILE,
    why="Ollama has four levels and a boolean, and each model supports only some of them.",
    requirements=["OLLAMA-6"],
    catches=DropKey(Leg.TO_PROVIDER, "think"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(setup={"": None, "ladder": _EFFORT_LEVELS_SETUP, "aliases": _ALIASES_SETUP})
async def check_think(gateway: Gateway, setup: Setup | None) -> None:
    """Effort becomes `think`, clamped to the model's levels. `__omit__` omits the field."""
    expected: dict[str, str | bool | None]
    if setup is _EFFORT_LEVELS_SETUP:
        expected = {"medium": "low", "max": "high"}
    elif setup is _ALIASES_SETUP:
        expected = {"low": None, "high": True}
    else:
        expected = {"none": False, "minimal": "low", "medium": "medium", "xhigh": "max"}

    for effort, think in expected.items():
        turn = await gateway.ask(QUESTION, effort=effort)
        expect_equal(
            f"for the effort {effort}, think:", turn.upstream_request.body.get("think"), think
        )


@contract(
    "ollama.vision",
    level=PROFILE,
    why="A model without vision rejects an image, and would read its base64 as very long text.",
    requirements=["OLLAMA-7", "IMG-1", "IMG-2"],
    catches=DropKey(Leg.TO_PROVIDER, "images"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(setup={"": None, "no-vision": Setup("no-vision", {"noVisionModels": ["wireproof-local"]})})
async def check_vision(gateway: Gateway, setup: Setup | None) -> None:
    """An image goes in its message's `images`. A model without vision gets only a marker."""
    turn = await gateway.ask(user("What is this?", RED_IMAGE))

    expect_equal("the images", turn.sent.media, [] if setup else [RED_IMAGE])
    if setup:
        is_marked = "[image" in turn.sent.all_text and RED_IMAGE.data not in turn.sent.all_text
        expect(is_marked, "a marker in place of the image", turn.sent.all_text)


_VIDEO_PART = {"type": "input_video", "video_url": "data:video/mp4;base64,AAAAGGZ0eXBtcDQy"}
_IMAGE_HOST = "images.wireproof.example"


@contract(
    "ollama.unsendable-media",
    level=PROFILE,
    why="The model would respond about media that it never received.",
    requirements=["OLLAMA-7"],
    catches=transform_items(lambda items: items[:1]),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(media_type=["video", "image"])
async def check_unsupported_media(gateway: Gateway, media_type: str) -> None:
    """Video is rejected, and so is an image URL, which the gateway does not fetch."""
    fetches = gateway.serve_auxiliary(lambda request: request.host == _IMAGE_HOST, Canned(404))
    video = RawItem({"type": "message", "role": "user", "content": [_VIDEO_PART]})
    image = user(RemoteImage(f"https://{_IMAGE_HOST}/fjord.png"))

    turn = await gateway.attempt("What is this?", video if media_type == "video" else image)

    expect_refused(turn, media_type)
    expect(not fetches, "no request for the URL", f"{len(fetches)} of them")


@contract(
    "ollama.open-choice",
    level=PROFILE,
    why="The wire has no `tool_choice`: a model can call any declared tool.",
    requirements=["OLLAMA-9"],
    catches=override_prompt(tool_choice="auto"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(choice=["auto", "none"])
async def check_unforced_choice(gateway: Gateway, choice: ToolChoice) -> None:
    """With the tool choice `auto` the tools are sent, and with `none` they are omitted."""
    turn = await gateway.ask(QUESTION, tools=TOOLS, tool_choice=choice)

    expect_equal("tools sent:", len(turn.sent.functions), len(TOOLS) if choice == "auto" else 0)
    expect_completed(turn)


@contract(
    "ollama.forced-choice",
    level=PROFILE,
    why="The client relies on a call, and nothing would force the model to make one.",
    requirements=["OLLAMA-9"],
    catches=override_prompt(tool_choice="auto"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(choice={"required": "required", "named": Named(WEATHER_TOOL.name)})
async def check_forced_choice(gateway: Gateway, choice: ToolChoice) -> None:
    """A required or named tool choice is rejected."""
    expect_refused(await gateway.attempt(QUESTION, tools=TOOLS, tool_choice=choice), "tool_choice")


_FORMATS: dict[str, Json] = {"json-mode": {"json_mode": True}, "schema": {"schema": _SCHEMA}}


@contract(
    "ollama.format",
    level=PROFILE,
    why="Ollama enforces an output format only through this field.",
    requirements=["OLLAMA-10"],
    catches=DropKey(Leg.TO_PROVIDER, "format"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
)
@each(fields=_FORMATS)
async def check_format(gateway: Gateway, fields: Json) -> None:
    """JSON mode becomes `format: "json"`, and a JSON schema becomes the format itself."""
    turn = await gateway.ask(QUESTION, **fields)

    expect_equal(
        "the format", turn.upstream_request.body.get("format"), fields.get("schema", "json")
    )


@contract(
    "ollama.cloud-format",
    level=PROFILE,
    why="Ollama Cloud ignores `format`, so the client would get prose under status 200.",
    requirements=["OLLAMA-10"],
    catches=override_prompt(schema=None, json_mode=False),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=_CLOUD_SETUP,
)
@each(fields=_FORMATS)
async def check_cloud_format(gateway: Gateway, fields: Json) -> None:
    """On Ollama Cloud, structured output is rejected."""
    expect_refused(await gateway.attempt(QUESTION, **fields), "structured output")
