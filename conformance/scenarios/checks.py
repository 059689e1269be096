"""The invariants of any turn. No check is stricter than the `must` contracts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from conformance.clients.base import Grammar
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_equal,
    expect_in_order,
    expect_no_success,
)
from conformance.harness.turn import Turn
from conformance.model.capabilities import Can
from conformance.model.conversation import Call
from conformance.model.json_data import Json, as_object, canonicalize_json, walk_objects
from conformance.model.script import DEFAULT_USAGE, Redacted, Reply, Response, Thinking, ToolCall
from conformance.scenarios.scenario import Round

Check = tuple[str, Callable[[], None]]

GRAMMAR_PREFIX = "grammar-"
_SHOULD_LEVEL_RULES = (Grammar.PARTS, Grammar.IDENTITY, Grammar.SEQUENCE, Grammar.STREAMED)
_UPSTREAM_LABEL = "the provider's request"


@dataclass
class ExpectedContent:
    """The content that the client has sent, and that the provider must receive."""

    message_texts: list[str] = field(default_factory=list)
    system_texts: list[str] = field(default_factory=list)
    # The text of each response that the client received and replays.
    assistant_texts: list[str] = field(default_factory=list)
    results: list[tuple[Call, str]] = field(default_factory=list)
    # The current turn only: a gateway may drop older images and signatures.
    image_count: int = 0
    signatures: list[str] = field(default_factory=list)


def build_request_checks(
    turn: Turn, expected_content: ExpectedContent, capabilities: Can
) -> Iterator[Check]:
    """Yield the checks of `turn`'s first upstream request against `expected_content`.

    Later requests are not checked, because a retry after a rejection may omit content.
    """
    turn = replace(turn, upstream=turn.upstream[:1])
    yield (
        "history",
        partial(
            expect_in_order, _UPSTREAM_LABEL, turn.sent.all_text, *expected_content.message_texts
        ),
    )
    for system_text in expected_content.system_texts:
        yield (
            "system-text",
            partial(expect_in_order, _UPSTREAM_LABEL, turn.sent.all_text, system_text),
        )
    yield "assistant-text", partial(_check_assistant_texts, turn, expected_content.assistant_texts)
    if Can.CALL_HISTORY in capabilities:
        yield "results", partial(_check_results, turn, expected_content.results)
    yield "pictures", partial(_check_images, turn, expected_content.image_count)
    yield "signatures", partial(_check_signatures, turn, expected_content.signatures)
    yield "schemas", partial(_check_tool_properties, turn)


def build_response_checks(
    turn: Turn, round_: Round, reply: Response, capabilities: Can
) -> Iterator[Check]:
    """Yield the checks of the client's `turn` against the `reply` of `round_`."""
    calls = [call for call in reply.calls if not call.truncated] if isinstance(reply, Reply) else []
    if round_.close != "end":
        yield f"completed-after-{round_.close}", partial(expect_no_success, turn)
        yield "unmade-call", partial(_check_executable_calls, turn, calls)
        if round_.close == "length" and not round_.half_call:
            yield "token-limit", partial(_check_token_limit, turn)
        return
    yield "not-completed", partial(expect_completed, turn)
    if turn.status != "completed" or not isinstance(reply, Reply):
        return
    yield "text", partial(expect_equal, "the text", turn.text, round_.text)
    yield "calls", partial(_check_calls, turn, calls, in_order=not round_.interleaved)
    yield "reasoning", partial(_check_reasoning, turn, reply)
    if Can.USAGE in capabilities and (not calls or Can.END_AFTER_CALLS in capabilities):
        yield "usage", partial(_check_usage, turn)
    for violation in turn.violations if round_.stream else ():
        if violation.rule not in _SHOULD_LEVEL_RULES:
            expected = f"a stream that satisfies the {violation.rule} rule"
            check = partial(expect, False, expected, violation.message, evidence=violation.evidence)
            yield f"{GRAMMAR_PREFIX}{violation.rule}", check


def get_signatures(reply: Reply) -> list[str]:
    """Return the reasoning signatures in `reply`."""
    reasoning_steps = (step for step in reply.steps if isinstance(step, Thinking | Redacted))
    return [step.signature if isinstance(step, Thinking) else step.data for step in reasoning_steps]


def _get_call_key(call: Call | ToolCall) -> tuple[str, str]:
    return call.name, canonicalize_json(call.arguments)


def _check_results(turn: Turn, results: Sequence[tuple[Call, str]]) -> None:
    upstream_prompt = turn.sent
    results_by_id = {result.call_id: result.text for result in upstream_prompt.results}
    actual = [(*_get_call_key(call), results_by_id.get(call.id)) for call in upstream_prompt.calls]
    expect(len(actual) == len(results), f"{len(results)} earlier calls", actual)
    for call, text in results:
        name, arguments = _get_call_key(call)
        is_present = any(
            actual_name.endswith(name)
            and actual_arguments == arguments
            and actual_result is not None
            and text in actual_result
            for actual_name, actual_arguments, actual_result in actual
        )
        expect(is_present, f"{name} {arguments} answered with {text!r}", actual)


def _check_assistant_texts(turn: Turn, texts: Sequence[str]) -> None:
    """Compare without whitespace, because a gateway may trim, split or join text blocks."""
    upstream_text = turn.sent.said_by("assistant")
    remaining_text = "".join(upstream_text.split())
    for text in texts:
        if compact_text := "".join(text.split()):
            _, match, remaining_text = remaining_text.partition(compact_text)
            expect(
                match, f"the assistant's text {text!r} in {_UPSTREAM_LABEL}", repr(upstream_text)
            )


def _check_images(turn: Turn, image_count: int) -> None:
    """Check only the count, because a gateway may convert images."""
    actual_count = len(turn.sent.media)
    expect(actual_count >= image_count, f"this turn's {image_count} images upstream", actual_count)


def _check_signatures(turn: Turn, signatures: Sequence[str]) -> None:
    actual = [
        reasoning_block.signature
        for reasoning_block in turn.sent.reasoning_blocks
        if reasoning_block.signature in signatures
    ]
    expect_equal("the last answer's signatures", actual, list(signatures))


def find_property_names(schema: Json) -> set[str]:
    """Return the property names at any depth of a lowered `schema`."""
    return {name for node in walk_objects(schema) for name in as_object(node.get("properties"))}


def _check_tool_properties(turn: Turn) -> None:
    for tool in turn.prompt.functions:
        upstream_tool = turn.sent.find_tool(tool.name)
        missing_names = find_declared_names(tool.schema) - find_property_names(
            upstream_tool.schema if upstream_tool else {}
        )
        expect(
            not missing_names,
            f"{tool.name} with the properties {sorted(missing_names)}",
            upstream_tool,
        )


def find_declared_names(schema: Json) -> set[str]:
    """Return the property names in `schema`, handling a property named `properties` correctly."""
    members = schema.get("properties", {})
    subschemas = [*members.values(), *schema.get("$defs", {}).values()]
    subschemas += [
        variant for keyword in ("anyOf", "oneOf", "allOf") for variant in schema.get(keyword, ())
    ]
    subschemas += [schema["items"]] if "items" in schema else []
    return set(members).union(*map(find_declared_names, subschemas))


def _check_executable_calls(turn: Turn, calls: Sequence[ToolCall]) -> None:
    unmatched_calls = [_get_call_key(call) for call in calls]
    for client_call in turn.executable_calls:
        # A client does not execute an incomplete call whose arguments do not parse.
        if client_call.is_complete or isinstance(client_call.arguments, dict):
            expected = "only calls that the model finished, each once"
            expect(
                _get_call_key(client_call) in unmatched_calls,
                expected,
                _get_call_key(client_call),
                evidence=client_call.name,
            )
            unmatched_calls.remove(_get_call_key(client_call))


def _check_token_limit(turn: Turn) -> None:
    is_reported = (
        turn.status == "completed" or turn.reason == "length"
    )  # completion is checked separately
    expect(is_reported, "a stop at the token limit", turn.outcome, evidence=turn.last_event)


def _check_calls(turn: Turn, calls: Sequence[ToolCall], *, in_order: bool) -> None:
    """Compare the calls. Interleaved calls may complete out of order."""
    actual, expected_calls = (
        [*map(_get_call_key, turn.executable_calls)],
        [*map(_get_call_key, calls)],
    )
    if in_order or sorted(actual) != sorted(expected_calls):
        expect_equal("the calls", actual, expected_calls)
    ids = [call.id for call in turn.executable_calls]
    expect(all(ids) and len(set(ids)) == len(ids), "a different id for each call", ids)


def _check_reasoning(turn: Turn, reply: Reply) -> None:
    """Compare without whitespace, because a gateway may separate reasoning blocks."""
    expected_text = "".join(step.text for step in reply.steps if isinstance(step, Thinking))
    is_preserved = "".join(turn.reasoning.split()) == "".join(expected_text.split())
    expect(is_preserved, f"the reasoning {expected_text!r}", repr(turn.reasoning))


def _check_usage(turn: Turn) -> None:
    counts = turn.usage and (turn.usage.input, turn.usage.output)
    expect_equal("the token counts", counts, (DEFAULT_USAGE.input, DEFAULT_USAGE.output))
