"""Structural shrinking of a scenario.

Each attempt costs a complete conversation with a gateway. Hypothesis's shrinker, which operates on
the choice sequence, needs hundreds of attempts. Removing elements needs tens.
"""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import NODEFAULT, structs

from conformance.scenarios.scenario import (
    CallStep,
    RedactedStep,
    Round,
    Scenario,
    ScenarioStruct,
    ThinkingStep,
    ToolSpec,
)
from conformance.scenarios.validation import validate_scenario

_IDENTIFIER_FIELDS = ("wire", "dialect", "tool", "name")


def shrink_scenario(scenario: Scenario, still_fails: Callable[[Scenario], bool]) -> Scenario:
    """Return a minimal form of `scenario` for which `still_fails` is true."""
    tried_candidates: set[str] = set()
    start = 0
    while True:
        # After a success, resume at that index: the earlier candidates were just tried.
        candidates = list(
            enumerate(
                variant
                for variant in _simplify_value(scenario)
                if not any(validate_scenario(variant))
            )
        )
        for index, candidate in candidates[start:] + candidates[:start]:
            if (text := repr(candidate)) not in tried_candidates:
                tried_candidates.add(text)
                if still_fails(candidate):
                    scenario, start = candidate, index
                    break
        else:
            return scenario


def _simplify_value(value: Any) -> Iterator[Any]:
    """Yield simpler variants of `value`, largest reduction first."""
    if isinstance(value, ScenarioStruct):
        yield from _simplify_struct(value)
    elif isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in reversed(range(len(value))))
        for index, member in enumerate(value):
            yield from (
                [*value[:index], variant, *value[index + 1 :]]
                for variant in _simplify_value(member)
            )
    elif isinstance(value, dict):
        yield from _remove_each_key(value)
        for key, member in value.items():
            yield from (value | {key: variant} for variant in _simplify_value(member))
    elif isinstance(value, str) and value:
        yield from ("",) if value == "a" else ("", "a")
        if len(value) > 1:
            yield from (value[:index] + value[index + 1 :] for index in range(len(value)))


def _remove_each_key(members: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (
        {key: value for key, value in members.items() if key != removed_key}
        for removed_key in members
    )


def _simplify_struct(struct: ScenarioStruct) -> Iterator[ScenarioStruct]:
    fields = [field for field in structs.fields(struct) if field.name not in _IDENTIFIER_FIELDS]
    if isinstance(struct, Scenario):
        yield from _simplify_dependent_fields(struct)
    for field in fields:
        default = field.default if field.default_factory is NODEFAULT else field.default_factory()
        if default is not NODEFAULT and getattr(struct, field.name) != default:
            yield structs.replace(struct, **{field.name: default})
    if isinstance(struct, ToolSpec):  # removing a keyword can make a schema invalid
        yield from (
            structs.replace(struct, properties=properties)
            for properties in _remove_each_key(struct.properties)
        )
        return
    if isinstance(struct, CallStep) and isinstance(struct.value, list | dict):
        members = struct.value.values() if isinstance(struct.value, dict) else struct.value
        yield from (structs.replace(struct, value=member) for member in members)
    for field in reversed(fields):
        if field.name not in ("close", "writes", "half_call"):
            for variant in _simplify_value(getattr(struct, field.name)):
                yield structs.replace(struct, **{field.name: variant})


def _simplify_dependent_fields(scenario: Scenario) -> Iterator[Scenario]:
    """Yield variants without the elements that can only be removed together."""
    if scenario.reasoning:
        rounds = [
            structs.replace(round_, reply=_remove_thinking(round_)) for round_ in scenario.rounds
        ]
        yield structs.replace(scenario, reasoning=False, rounds=rounds)
    for start in reversed(range(1, len(scenario.rounds))):
        first_round, *later_rounds = scenario.rounds[start:]
        yield structs.replace(
            scenario,
            rounds=[structs.replace(first_round, user=first_round.user or [""]), *later_rounds],
        )


def _remove_thinking(round_: Round) -> list[Any]:
    return [step for step in round_.reply if not isinstance(step, ThinkingStep | RedactedStep)]
