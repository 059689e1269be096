"""Support for every capability of a wire. Other contracts also accept an explicit rejection."""

from conformance.harness.assertions import expect_completed
from conformance.harness.contract import PROFILE, contract
from conformance.harness.fault_injection import SetStatus
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import FORECAST_SCHEMA, QUESTION, TOOLS, WEATHER_TOOL
from conformance.model.capabilities import Can
from conformance.model.conversation import Media, Named, RemoteImage, user
from conformance.model.json_data import Json
from conformance.wires import WIRE_NAMES
from conformance.wires.base import Setup

_FEATURES: dict[Can, Json] = {
    Can.OUTPUT_SCHEMA: {"schema": FORECAST_SCHEMA},
    Can.JSON_MODE: {"json_mode": True, "items": ["Answer in JSON."]},
    Can.DOCUMENTS: {"items": [user("Read.", Media("application/pdf", "JVBERi0xLjQK"))]},
    Can.REMOTE_IMAGES: {"items": [user("Look.", RemoteImage("https://wireproof.test/a.png"))]},
    Can.SAMPLING: {"temperature": 0},
    Can.TOKEN_LIMIT: {"max_tokens": 1},
    Can.STOP_SEQUENCES: {"stop": ["END"]},
    Can.EFFORT: {"effort": "high"},
    Can.FORCED_TOOLS: {"tools": TOOLS, "tool_choice": Named(WEATHER_TOOL.name)},
    Can.SINGLE_CALL: {"tools": TOOLS, "parallel_calls": False},
}


@contract(
    "abilities.served",
    level=PROFILE,
    why="An explicit rejection still prevents the use of a feature that the provider has.",
    catches=SetStatus(400),
    wires=[name for name in WIRE_NAMES if name != "cursor"],
    dialects=["chat"],
    setup=Setup("own-abilities"),
)
async def check_capability_support(gateway: Gateway) -> None:
    """A request that uses a capability of the wire completes."""
    for feature, options in _FEATURES.items():
        if feature in gateway.wire.capabilities:
            fields = {"items": [QUESTION], **options}

            expect_completed(await gateway.ask(*fields.pop("items"), **fields))
