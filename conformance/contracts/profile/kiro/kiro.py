"""Kiro: native and emulated reasoning effort."""

import re

from conformance.contracts.wires.kiro import KIRO_WIRES
from conformance.harness.assertions import expect, expect_completed, expect_equal
from conformance.harness.contract import PROFILE, RESPONSES, contract, each
from conformance.harness.fault_injection import DropKey, override_prompt
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import (
    QUESTION,
)
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text
from conformance.wires.base import Setup
from conformance.wires.kiro.request import THINKING_TAG

EFFORT_FIELDS = "additionalModelRequestFields"
_NATIVE_EFFORTS = {
    "gpt-5.6-sol": ("reasoning", ["low", "medium", "high", "xhigh", "max"]),
    "gpt-5.6-luna": ("reasoning", ["low", "max"]),
    "gpt-5.6-terra": ("reasoning", ["medium", "high"]),
    "claude-opus-5": ("output_config", ["low", "medium", "high", "xhigh", "max"]),
}
EMULATION_SETUP = Setup("sonnet", model="claude-sonnet-4.5")


def _build_model_setup(model: str) -> Setup:
    return Setup(model.replace(".", "-"), model=model)


@contract(
    "kiro-effort.native",
    level=PROFILE,
    why="Each model family has a different effort field, and ignores or rejects the other.",
    requirements=["KIRO-18"],
    catches=DropKey(Leg.TO_PROVIDER, EFFORT_FIELDS),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(setup={model: _build_model_setup(model) for model in _NATIVE_EFFORTS})
async def check_native_effort(gateway: Gateway, setup: Setup) -> None:
    """GPT-5.6 gets `reasoning.effort`, and Opus 5 gets `output_config.effort`.

    Neither gets a prompt instruction.
    """
    field, efforts = _NATIVE_EFFORTS[gateway.route.model]

    for effort in efforts:
        turn = await gateway.ask(QUESTION, effort=effort)

        fields = turn.upstream_request.body.get(EFFORT_FIELDS)
        expect_equal(EFFORT_FIELDS, fields, {field: {"effort": effort}})
        expect(THINKING_TAG not in turn.sent.all_text, "no instruction", turn.sent.all_text)


@contract(
    "kiro-effort.emulated",
    level=PROFILE,
    why=(
        "These models have no field for this effort, and unbounded thinking can consume all "
        "output tokens."
    ),
    requirements=["KIRO-18"],
    catches=override_prompt(effort=None),
    wires=KIRO_WIRES,
    dialects=RESPONSES,
)
@each(
    setup=[_build_model_setup("gpt-5.6-luna"), _build_model_setup("gpt-5.6-terra"), EMULATION_SETUP]
)
async def check_emulated_effort(gateway: Gateway, setup: Setup) -> None:
    """An effort without a native field becomes a prompt instruction whose `max_thinking_length` is
    below the output limit.
    """
    turn = await gateway.ask(QUESTION, effort="xhigh", max_tokens=2000)

    text = turn.sent.said_by("user")
    length_match = re.search(r"<max_thinking_length>(\d+)</max_thinking_length>", text)
    expect(THINKING_TAG in text and length_match, "a thinking instruction", text)
    expect(
        length_match and 0 < int(length_match[1]) < 2000, "a bound within the output limit", text
    )
    expect_equal(EFFORT_FIELDS, turn.upstream_request.body.get(EFFORT_FIELDS), None)


@contract(
    "kiro-effort.thinking-block",
    level=PROFILE,
    why="The model's reasoning and its tags would appear in the output text.",
    requirements=["KIRO-18", "KIRO-3"],
    catches=override_prompt(effort=None),
    wires=KIRO_WIRES,
    setup=EMULATION_SETUP,
)
async def check_thinking_block(gateway: Gateway) -> None:
    """A leading `<thinking>` block is excluded from the output text, at any chunk boundaries."""
    split_text = Text("<thin", "king>Oslo is north.</th", "inking>", "Cold, 1 <", " 2.")

    turn = await gateway.ask(QUESTION, effort="high", upstream=Reply(split_text))

    expect_completed(turn, "Cold, 1 < 2.")
