"""Shared test data and assertions for contracts: tools, images and groups of wires."""

from dataclasses import dataclass, replace

from conformance.harness.assertions import expect, expect_completed, expect_equal, expect_refused
from conformance.harness.gateway import Gateway
from conformance.harness.turn import Turn
from conformance.model.answer import Usage
from conformance.model.conversation import Call, Media, Prompt, Result, Tool, result
from conformance.model.errors import ContractViolation
from conformance.model.json_data import (
    Json,
    as_objects,
    as_string,
    canonicalize_json,
    get_path,
    parse_json,
)
from conformance.model.script import Text, ToolCall, Until
from conformance.wires import WIRE_NAMES, include_envelopes

# A question, so that no gateway treats a short reply as an unfinished task.
QUESTION = "What is the weather in Oslo?"
UPSTREAM_LABEL = "the provider's request"
STREAM_MODES = {"": True, "whole": False}
RESPONSES_WIRES = tuple(include_envelopes("openai-responses"))
OPENAI_WIRES = (*include_envelopes("openai-chat"), *RESPONSES_WIRES)
OPENAI_DIALECTS = ("responses", "chat")
NON_RESPONSES_WIRES = tuple(name for name in WIRE_NAMES if name not in RESPONSES_WIRES)


def build_object_schema(**properties: Json) -> Json:
    """Build an object schema in which all `properties` are required."""
    return {"type": "object", "properties": properties, "required": list(properties)}


WEATHER_TOOL = Tool(
    "get_weather", "Reports the weather in a city.", build_object_schema(city={"type": "string"})
)
CLOCK_TOOL = Tool(
    "get_time", "Reports the time in a zone.", build_object_schema(zone={"type": "string"})
)
TOOLS = [WEATHER_TOOL, CLOCK_TOOL]
FORECAST_SCHEMA = build_object_schema(sky={"type": "string"}) | {"additionalProperties": False}


def build_weather_call(city: str = "Oslo") -> ToolCall:
    """Build a scripted call to the weather tool for `city`."""
    return ToolCall(WEATHER_TOOL.name, {"city": city})


def build_clock_call(zone: str = "CET") -> ToolCall:
    """Build a scripted call to the clock tool for `zone`."""
    return ToolCall(CLOCK_TOOL.name, {"zone": zone})


def build_history_call(city: str = "Oslo") -> Call:
    """Build a weather call for `city`, for use in a request's history."""
    return Call(WEATHER_TOOL.name, {"city": city})


def build_partial_text() -> tuple[Text, Until]:
    """Return text truncated in mid-word, and a step that waits until the client receives it."""
    return Text("Delete", " every file in the project folder exc"), Until(
        "Delete", timeout_seconds=1
    )


def get_declared_tool(prompt: Prompt, name: str) -> Tool:
    """Return the tool `name` from the upstream `prompt`. Raise `ContractViolation` if absent."""
    if tool := prompt.find_tool(name):
        return tool
    raise ContractViolation(
        f"the tool {name} upstream", f"only {[tool.name for tool in prompt.functions]}"
    )


def build_results(turn: Turn, *outputs: str) -> list[Result]:
    """Pair `outputs` with the calls of `turn`, asserting that their counts are equal."""
    expect(
        len(turn.executable_calls) == len(outputs),
        f"{len(outputs)} calls",
        turn.executable_calls or turn.outcome,
    )
    return [
        result(call, output) for call, output in zip(turn.executable_calls, outputs, strict=True)
    ]


# Valid 8x8 images, because some gateways decode the images that they forward.
RED_IMAGE = Media(
    "image/png",
    "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR42mP4"
    "z8CAFTEMLQkAKP8/wc53yE8AAAAASUVORK5CYII=",
)
BLUE_IMAGE = Media(
    "image/png",
    "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEElEQVR42mNg"
    "YPiPAw0pCQCpcD/B/MtF/AAAAABJRU5ErkJggg==",
)


def get_client_model_name(gateway: Gateway, model: str) -> str:
    """Return the client-facing name of `model` on the route of `gateway`."""
    return gateway.render_model_name(replace(gateway.route, model=model))


async def fetch_models(gateway: Gateway) -> dict[str, Json]:
    """Fetch the model list of `gateway`, and return its entries by id."""
    response = await gateway.send_request("GET", "models")
    return {
        as_string(entry.get("id")): entry
        for entry in as_objects(get_path(parse_json(response.body), "data"))
    }


def expect_fields(document: object, fields: Json) -> None:
    """Assert the `fields` of `document`, keyed by paths such as `messages.0.role`.

    A value of None asserts that the field is absent.
    """
    for path, value in fields.items():
        keys = (int(key) if key.lstrip("-").isdigit() else key for key in path.split("."))
        expect_equal(
            f"`{path}`", canonicalize_json(get_path(document, *keys)), canonicalize_json(value)
        )


@dataclass(frozen=True)
class Translation:
    """A table row: a model, the `Prompt` fields to send, and the `expected` upstream fields.

    If `expected` is a string, the gateway must reject the request with a message containing it.
    """

    model: str
    prompt_fields: Json
    expected: Json | str

    async def check_translation(self, gateway: Gateway) -> None:
        """Send this row's request through `gateway`, and assert the expected outcome."""
        fields = {
            "items": [QUESTION],
            "model": get_client_model_name(gateway, self.model),
            **self.prompt_fields,
        }
        turn = await gateway.attempt(*fields.pop("items"), **fields)
        if isinstance(self.expected, str):
            expect_refused(turn, self.expected)
            expect_status(turn, 400)
        else:
            expect_fields(turn.upstream_request.body, self.expected)


def expect_status(turn: Turn, status: int, code: str | None = None) -> None:
    """Assert that `turn` has the HTTP `status` and, if specified, the error `code`."""
    expect(turn.response.status == status, f"HTTP {status}", turn.outcome)
    expect(not code or (turn.error and turn.error.code == code), f"the code {code}", turn.outcome)


def expect_token_counts(turn: Turn, expected: tuple[int, int]) -> None:
    """Assert that `turn` completed with the `expected` input and output token counts."""
    expect_completed(turn)
    actual = turn.usage and (turn.usage.input, turn.usage.output)
    expect_equal("input and output tokens", actual, expected)


def expect_usage(turn: Turn, expected: Usage) -> None:
    """Assert that the usage of `turn` equals `expected`, ignoring the total."""
    expect_equal("the usage", turn.usage and replace(turn.usage, total=None), expected)


# The base64 prefix of each format to which a gateway may convert a PNG.
_BASE64_PREFIXES = {"image/jpeg": "/9j/", "image/webp": "UklGR"}


def expect_images(actual_images: list[Media], *expected_images: Media) -> None:
    """Assert that `actual_images` match `expected_images`, allowing a declared conversion."""
    expect_equal(
        "different images:", len({media.data for media in actual_images}), len(expected_images)
    )
    expect_equal("images:", len(actual_images), len(expected_images))
    for media, expected_image in zip(actual_images, expected_images, strict=True):
        prefix = _BASE64_PREFIXES.get(media.media_type)
        is_converted = prefix and media.data.startswith(prefix)
        expect(is_converted or media == expected_image, f"the image {expected_image.data}", media)
