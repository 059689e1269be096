"""Per-model request options, model details and response handling on Ollama's wire."""

import asyncio

from conformance.contracts.profile.ollama.ollama import match_cloud_request
from conformance.contracts.wires.ollama import OLLAMA_WIRES
from conformance.harness.assertions import expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, SetStatus, override_prompt, replace_reply
from conformance.harness.gateway import DEFAULT_REPLY, Gateway
from conformance.harness.helpers import (
    QUESTION,
    RED_IMAGE,
    TOOLS,
    Translation,
    build_history_call,
    build_weather_call,
    expect_status,
    expect_usage,
    fetch_models,
    get_client_model_name,
)
from conformance.model.answer import Usage
from conformance.model.conversation import Tool, result, user
from conformance.model.http import Request
from conformance.model.http_stream import HttpStream
from conformance.model.json_data import Json, encode_json
from conformance.model.legs import Leg
from conformance.model.script import Canned, DuplexStep, Ending, Frame, Reply, build_json_response
from conformance.wires.base import Setup, parse_json_body
from conformance.wires.ollama.reply import build_model_details, build_record

_MODEL_SETUP = Setup(
    "own-models",
    {
        "noReasoningModels": ["plain"],
        "modelReasoningEffortMap": {"mapped": {"none": "low", "low": "disabled"}},
        "modelMaxOutputTokens": {"plain": 900},
    },
)
_CALLS = [build_history_call(), build_history_call("Bergen")]
_BOOLEAN_SCHEMAS: Json = {
    "any": True,
    "never": False,
    "either": {"anyOf": [False, {"type": "null"}, True]},
}


@contract(
    "ollama.options-by-model",
    level=PROFILE,
    why="Ollama thinks by default, and rejects a request that contains a boolean schema.",
    catches=DropKey(Leg.TO_PROVIDER, "think"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=_MODEL_SETUP,
)
@each(
    row={
        "plain": Translation(
            "plain", {"effort": "high"}, {"think": False, "options.num_predict": 900}
        ),
        "mapped-on": Translation("mapped", {"effort": "none"}, {"think": "low"}),
        "mapped-off": Translation("mapped", {"effort": "low"}, {"think": False}),
        "tools": Translation(
            "mapped",
            {
                "items": [QUESTION, *_CALLS, *(result(call, "Frost.") for call in _CALLS)],
                "tools": [
                    Tool("pick", "Picks.", {"type": "object", "properties": _BOOLEAN_SCHEMAS})
                ],
            },
            {
                "tools.0.function.parameters.properties": {
                    "any": {},
                    "either": {"anyOf": [{"type": "null"}, {}]},
                },
                "messages.1.tool_calls.1.function.index": 1,
                "stream": True,
                "options.num_predict": None,
            },
        ),
    }
)
async def check_model_options(gateway: Gateway, row: Translation) -> None:
    """A model receives its configured effort and limit, and tools in a form that Ollama reads."""
    await row.check_translation(gateway)


@contract(
    "ollama.cannot-think",
    level=PROFILE,
    why="Clients send an effort to every model, and Ollama rejects it for one that cannot think.",
    catches=override_prompt(effort=None),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=_MODEL_SETUP,
)
@each(
    case={
        "": ('"wireproof-local" does not support thinking', ["low", None]),
        "other-refusal": ("invalid options", ["low"]),
    }
)
async def check_think_retry(gateway: Gateway, case: tuple[str, list[str | None]]) -> None:
    """The request is retried without `think` only if Ollama reports that it is unsupported."""
    error_message, expected = case

    turn = await gateway.ask(
        QUESTION, effort="low", upstream=build_json_response({"error": error_message}, 400)
    )

    expect_equal(
        "`think`",
        [upstream_request.body.get("think") for upstream_request in turn.upstream],
        expected,
    )


@contract(
    "ollama.usage-limit",
    level=PROFILE,
    why="A client stops on an exhausted quota, so no other error may be classified as one.",
    catches=SetStatus(200),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=_MODEL_SETUP,
)
@each(
    case={
        "spent": (429, "insufficient_quota"),
        "invalid": (400, "invalid_request_error"),
        "outage": (503, "server_is_overloaded"),
    }
)
async def check_usage_limit(gateway: Gateway, case: tuple[int, str]) -> None:
    """The text "usage limit" means an exhausted quota in a 429, and under no other status."""
    error_response = build_json_response({"error": "Your usage limit is the matter."}, case[0])

    expect_status(await gateway.ask(QUESTION, stream=False, upstream=error_response), *case)


@contract(
    "ollama.spare-record",
    level=PROFILE,
    why="Early versions send no reason and no counts, and later ones send call ids.",
    catches=replace_reply(DEFAULT_REPLY),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=_MODEL_SETUP,
)
@each(ending={"no-reason": {}, "empty-reason": {"done_reason": ""}})
async def check_minimal_done_record(gateway: Gateway, ending: Json) -> None:
    """`done: true` alone completes a turn, with no tokens counted. A call keeps its own id."""
    call = build_weather_call()
    raw_call = {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}
    reply = Reply(
        build_record(tool_calls=[raw_call]), Frame({"done": True} | ending), Ending.CLEAN_EOF
    )

    turn = await gateway.ask(QUESTION, tools=TOOLS, upstream=reply)

    expect_completed(turn)
    expect_equal(
        "the call ids", [client_call.id for client_call in turn.executable_calls], [call.id]
    )
    expect_usage(turn, Usage(0, 0))


def _build_details_of_size(size_bytes: int) -> Json:
    details = build_model_details(8192) | {"license": ""}
    return details | {"license": "x" * (size_bytes - len(encode_json(details)))}


class _CloudMock:
    """Forty-nine models. The first four responses block until all four are requested."""

    def __init__(self) -> None:
        self.details = {
            "vision": build_model_details(1, "vision"),
            "text-only": build_model_details(0),
            "negative": build_model_details(-1),
            "non-numeric": {
                "model_info": {"general.architecture": "a", "a.context_length": "long"}
            },
            "largest": _build_details_of_size(256 << 10),
            "too-large": _build_details_of_size((256 << 10) + 1),
        }
        self.names = [*self.details, *(f"extra-{number}" for number in range(6, 49))]
        self.were_concurrent = True
        self._request_count = 0
        self._barrier = asyncio.Event()

    def build_show_response(self, request: Request) -> Canned:
        details = self.details.get(
            parse_json_body(request).get("model", ""), build_model_details(4096)
        )
        return Canned(200, {}, [DuplexStep(self._wait_for_barrier), encode_json(details)])

    async def _wait_for_barrier(self, stream: HttpStream) -> None:
        self._request_count += 1
        if self._request_count >= 4:
            self._barrier.set()
        try:
            await asyncio.wait_for(self._barrier.wait(), 3)
        except TimeoutError:
            self.were_concurrent = False


@contract(
    "ollama.cloud-details",
    level=PROFILE,
    why="Clients schedule compaction by `context_window`, and a text-only model rejects images.",
    catches=DropKey(Leg.TO_CLIENT, "context_window"),
    wires=OLLAMA_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-cloud", {"liveModels": True}, url="https://ollama.com"),
    restarts_gateway=True,
)
async def check_cloud_details(gateway: Gateway) -> None:
    """The first 48 models get their details, four at a time, from responses of up to 256 KiB.

    `context_length` must be a positive number. Images are removed only for a text-only model.
    """
    cloud = _CloudMock()
    listing = build_json_response({"data": [{"id": name} for name in cloud.names]})
    gateway.serve_auxiliary(match_cloud_request(gateway, "/v1/models"), listing)
    gateway.serve_auxiliary(match_cloud_request(gateway, "/api/show"), cloud.build_show_response)
    await gateway.restart()  # it may have cached an older list

    entries = await fetch_models(gateway)

    listed_entries = (entries.get(get_client_model_name(gateway, name), {}) for name in cloud.names)
    context_windows = [entry.get("context_window") for entry in listed_entries]
    expect_equal(
        "the context windows",
        context_windows,
        [1, None, None, None, 8192, None, *[4096] * 42, None],
    )
    expect_equal("four requests at a time:", cloud.were_concurrent, True)
    for name, images in {
        "vision": [RED_IMAGE],
        "text-only": [],
        "non-numeric": [RED_IMAGE],
    }.items():
        turn = await gateway.ask(
            user("What is this?", RED_IMAGE), model=get_client_model_name(gateway, name)
        )
        expect_equal(f"the images for {name}", turn.sent.media, images)
