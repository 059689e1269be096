"""Validation that a shrunk or edited scenario is possible for a real client and provider."""

from collections.abc import Iterator

from conformance.scenarios.scenario import RedactedStep, Round, Scenario, TextStep, ThinkingStep


def validate_scenario(scenario: Scenario) -> Iterator[str]:
    """Yield a message for each rule that `scenario` violates."""
    if not (scenario.rounds and scenario.rounds[0].user):
        yield "the first of `rounds` has no `user`"
    tool_names = {tool_spec.name for tool_spec in scenario.tools}
    has_results = False
    for round_ in (*scenario.past, *scenario.rounds):
        if not (round_.user or has_results):
            yield "a round has no `user`, and no call comes before it"
        for name in {round_.half_call, *(call_step.tool for call_step in round_.call_steps)} - {
            None,
            *tool_names,
        }:
            yield f"the tool {name!r} is called, and is not in `tools`"
        yield from _validate_round(round_)
        has_results = bool(round_.call_steps)
    for round_ in scenario.rounds:
        if (
            any(isinstance(step, ThinkingStep | RedactedStep) for step in round_.reply)
            != scenario.reasoning
        ):
            yield "every reply must have thinking if `reasoning` is true, and none otherwise"
    for tool_spec in scenario.tools:
        if "$ref" in str(tool_spec.properties) and not tool_spec.definitions:
            yield f"the tool {tool_spec.name!r} has a `$ref` and no `definitions`"


def _validate_round(round_: Round) -> Iterator[str]:
    if not (round_.text or round_.call_steps):
        yield "a reply has neither text nor a call"
    text_steps = (
        step
        for step in round_.reply
        if isinstance(step, TextStep) or (isinstance(step, ThinkingStep) and step.deltas)
    )
    if not all("".join(step.deltas).strip() for step in text_steps):
        yield "a text is blank, and a gateway may drop that"
    if round_.half_call and round_.close == "end":
        yield "a `half_call` needs a fault as its `close`"
    if not round_.user and (round_.picture or round_.developer is not None):
        yield "a round has a `picture` or `developer`, and no `user`"
