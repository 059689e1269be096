"""The rules that a probe checks. Each applies whatever text the model generates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from conformance.clients.base import Dialect, Grammar
from conformance.codecs import sse
from conformance.harness.assertions import expect, expect_equal
from conformance.harness.rejection import is_rejection
from conformance.harness.stream_grammar import describe_rule, find_gateway_violations
from conformance.harness.turn import Turn
from conformance.model import sources
from conformance.model.errors import ContractViolation
from conformance.model.json_data import get_path
from conformance.model.levels import Level
from conformance.model.links import Source, list_urls
from conformance.probe.client import Sample
from conformance.probe.sampling import (
    RESULT_MARKER,
    Samples,
    Step,
    has_valid_calls,
    is_completed_at_limit,
)
from conformance.registry.offline_checks import get_grammar_contract
from conformance.report.model import ContractInfo

_TOOL_STOP_REASONS = {"chat": "tool_calls", "messages": "tool_use"}
_TRANSIENT_STATUSES = (0, 408, 429, 502, 503, 504, 529)


class InconclusiveError(Exception):
    """The samples neither satisfy nor violate the rule, such as when the model made no call."""


class Evidence:
    """One check's view of `samples`. `used_samples` become the transcript of a failure."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.used_samples: list[Sample] = []

    def get_turn(self, step: Step) -> Turn:
        """Return the turn of `step`. Raise `InconclusiveError` if it is absent or interrupted."""
        if step not in self.samples:
            raise InconclusiveError("the model made no valid tool call")
        self.used_samples.append(self.samples[step])
        turn = self.samples[step].turn
        if turn.response.status in _TRANSIENT_STATUSES or turn.response.transport_error:
            raise InconclusiveError(turn.response.transport_error or turn.outcome)
        return turn

    def get_successful_turn(self, step: Step) -> Turn:
        """Return the turn of `step`. Raise `InconclusiveError` unless it has a normal ending."""
        if not _is_successful(turn := self.get_turn(step)):
            raise InconclusiveError(turn.outcome)
        return turn

    def check_turns(
        self, is_applicable: Callable[[Turn], object], check: Callable[[Turn], None], reason: str
    ) -> None:
        """Call `check` on each applicable turn. Raise `InconclusiveError(reason)` if none is."""
        samples = [sample for sample in self.samples.values() if is_applicable(sample.turn)]
        if not samples:
            raise InconclusiveError(reason)
        for sample in samples:
            self.used_samples = [sample]
            check(sample.turn)


CheckFunction = Callable[[Evidence], None]


@dataclass(frozen=True)
class Check:
    """A rule that `function` checks in `dialects`, or in every dialect if that is None."""

    id: str
    level: Level
    info: ContractInfo
    function: CheckFunction
    dialects: Sequence[str] | None = None


_CHECKS: list[Check] = []


def _define_check(
    name: str, level: Level, why: str, source: Source = (), dialects: Sequence[str] | None = None
) -> Callable[[CheckFunction], CheckFunction]:
    def register_function(function: CheckFunction) -> CheckFunction:
        info = ContractInfo(function.__doc__ or name, why, list_urls(source))
        _CHECKS.append(Check(f"probe.{name}", level, info, function, dialects))
        return function

    return register_function


def list_checks(dialect: Dialect) -> list[Check]:
    """Return the checks of `dialect`, including the stream grammar of `wireproof run`."""
    checks = list(_CHECKS)
    for rule in Grammar:
        contract = get_grammar_contract(rule)
        info = ContractInfo(contract.rule, contract.why, list_urls(contract.source))
        function = partial(_check_grammar, contract.id)
        checks.append(Check(contract.id, contract.level, info, function, contract.dialects))
    return [check for check in checks if check.dialects is None or dialect.name in check.dialects]


def _is_successful(turn: Turn) -> bool:
    return turn.status in ("completed", "incomplete") and not turn.response.transport_error


def _is_stream(turn: Turn) -> bool:
    return turn.prompt.stream and turn.response.status == HTTPStatus.OK


def _check_grammar(contract_id: str, evidence: Evidence) -> None:
    def check_stream(turn: Turn) -> None:
        is_interrupted = turn.status == "failed" or bool(turn.response.transport_error)
        violations = find_gateway_violations(turn, (), is_interrupted=is_interrupted)
        if violation := violations.get(contract_id):
            expected = describe_rule(violation.rule)
            raise ContractViolation(expected, violation.message, evidence=violation.evidence)

    evidence.check_turns(_is_stream, check_stream, "no request returned a stream")
    turns = [sample.turn for sample in evidence.samples.values() if _is_stream(sample.turn)]
    if not any(map(_is_successful, turns)):
        raise InconclusiveError("no stream ended normally")


@_define_check(
    "document",
    Level.MUST,
    "A client cannot read any other status-200 body.",
    (sources.RESPONSES_RESPONSE, sources.CHAT_RESPONSE, sources.MESSAGES_RESPONSE),
)
def _check_document(evidence: Evidence) -> None:
    """A non-streaming request receives one finished document of the dialect."""
    turn = evidence.get_turn(Step.TEXT)
    expect(turn.status != "cut", "a finished response document", turn.response.body)


@_define_check("content-type", Level.SHOULD, "Proxies and some SDKs buffer any other type.")
def _check_content_type(evidence: Evidence) -> None:
    """A stream has the content type `text/event-stream`."""
    content_type = evidence.get_successful_turn(Step.STREAMED_TEXT).response.headers.get(
        "content-type", ""
    )
    expect_equal("the content type", content_type.partition(";")[0], sse.CONTENT_TYPE)


@_define_check("stream-agreement", Level.SHOULD, "A client's behavior would depend on the mode.")
def _check_stream_agreement(evidence: Evidence) -> None:
    """The same text has the same stop reason, streaming or not."""
    turn, streamed_turn = map(evidence.get_successful_turn, (Step.TEXT, Step.STREAMED_TEXT))
    if not turn.text or turn.text.strip() != streamed_turn.text.strip():
        raise InconclusiveError("the model did not generate the same text twice")
    if turn.reasoning != streamed_turn.reasoning or (turn.usage and turn.usage.reasoning):
        raise InconclusiveError("the model's reasoning may differ between the two responses")
    expect_equal("the stream's stop reason", streamed_turn.stop_reason, turn.stop_reason)


@_define_check("input-agreement", Level.SHOULD, "Cost and context use would depend on the mode.")
def _check_input_agreement(evidence: Evidence) -> None:
    """The same prompt has the same count of input tokens, streaming or not."""
    turn, streamed_turn = map(evidence.get_successful_turn, (Step.TEXT, Step.STREAMED_TEXT))
    if not (turn.usage and streamed_turn.usage):
        raise InconclusiveError("a response has no usage")
    expect_equal("the stream's input tokens", streamed_turn.usage.input, turn.usage.input)


@_define_check("usage", Level.SHOULD, "Agents compact their context by these counts.")
def _check_usage(evidence: Evidence) -> None:
    """A response with output reports positive counts of input and output tokens."""

    def check_counts(turn: Turn) -> None:
        is_positive = turn.usage and turn.usage.input > 0 and turn.usage.output > 0
        expect(is_positive, "positive token counts", turn.usage, evidence=turn.last_event)

    evidence.check_turns(
        lambda turn: _is_successful(turn) and (turn.text or turn.calls),
        check_counts,
        "the model generated no output",
    )


@_define_check("usage-total", Level.MUST, "Clients bill by either figure.", sources.CHAT_USAGE)
def _check_usage_total(evidence: Evidence) -> None:
    """The total token count, where it is sent, is input plus output."""

    def check_total(turn: Turn) -> None:
        if turn.usage and turn.usage.total is not None:
            expect_equal("the total", turn.usage.total, turn.usage.input + turn.usage.output)

    evidence.check_turns(lambda turn: turn.usage, check_total, "no response has usage")


@_define_check("token-limit", Level.SHOULD, "The limit is the client's only control of cost.")
def _check_token_limit(evidence: Evidence) -> None:
    """The output does not exceed the dialect's current token limit field."""
    sample = evidence.samples[Step.LIMIT]
    turn, limit = sample.turn, sample.turn.prompt.max_tokens or 0
    evidence.used_samples = [sample]
    # Some providers exclude reasoning from the limit. Without usage, a word is at least one token.
    usage = turn.usage
    token_count = usage.output - usage.reasoning if usage else len(turn.text.split())
    # The margin allows for end-of-sequence tokens and speculative decoding.
    expect(token_count <= 1.5 * limit, f"at most {limit} output tokens", f"{token_count} or more")
    if turn.reason != "length" and not is_completed_at_limit(turn):
        raise InconclusiveError(f"the response did not stop at the limit: {turn.outcome}")


@_define_check(
    "length-stop",
    Level.MUST,
    "A client would treat a truncated response as complete.",
    (sources.LOST_LENGTH_STOP, sources.RESPONSES_RESPONSE),
)
def _check_length_stop(evidence: Evidence) -> None:
    """A response that the token limit truncates has the dialect's length stop reason."""
    turn = evidence.get_successful_turn(Step.LIMIT)
    if turn.reason == "length":
        return
    # A model can end at one limit by chance, but not at two different limits.
    if is_completed_at_limit(turn) and is_completed_at_limit(
        second_turn := evidence.get_successful_turn(Step.LIMIT_CONFIRMATION)
    ):
        actual = f"{second_turn.outcome}, at exactly the limit in two requests"
        raise ContractViolation("a stop at the token limit", actual, evidence=turn.last_event)
    raise InconclusiveError("the response did not stop at the token limit")


@_define_check(
    "call-id",
    Level.MUST,
    "A client pairs each result with its call by this id.",
    sources.RESPONSES_FUNCTION_CALL,
    dialects=("responses", "chat", "messages"),
)
def _check_call_ids(evidence: Evidence) -> None:
    """Each tool call has an id that is unique in its response."""

    def check_ids(turn: Turn) -> None:
        call_ids = [call.id for call in turn.calls]
        expect(all(call_ids) and len(set(call_ids)) == len(call_ids), "unique ids", call_ids)

    evidence.check_turns(has_valid_calls, check_ids, "the model made no valid tool call")


@_define_check(
    "tool-stop",
    Level.MUST,
    "Agent loops execute calls only after this stop reason.",
    sources.LOST_TOOL_STOP,
    dialects=tuple(_TOOL_STOP_REASONS),
)
def _check_tool_stop(evidence: Evidence) -> None:
    """A response with tool calls ends with the dialect's tool stop reason."""

    def check_stop_reason(turn: Turn) -> None:
        expected = _TOOL_STOP_REASONS[turn.dialect.name]
        # OpenAI itself can report `stop` for a forced call.
        if turn.prompt.tool_choice and turn.stop_reason == "stop":
            raise InconclusiveError("the model made a call only when it was forced")
        expect_equal("the stop reason", turn.stop_reason, expected)

    evidence.check_turns(has_valid_calls, check_stop_reason, "the model made no valid tool call")


@_define_check(
    "tool-result",
    Level.MUST,
    "An agent could not continue after its first tool call.",
    sources.RESPONSES_FUNCTION_CALL,
)
def _check_tool_result(evidence: Evidence) -> None:
    """The endpoint accepts its own tool call, followed by the result."""
    turn = evidence.get_turn(Step.RESULT)
    # Some servers report a model's malformed second call with status 400.
    is_model_error = "tool_use_failed" in turn.outcome
    expect(is_model_error or not is_rejection(turn), "an accepted request", turn.outcome)
    if not _is_successful(turn):
        raise InconclusiveError(turn.outcome)


@_define_check("result-delivery", Level.SHOULD, "The model would respond without the result.")
def _check_result_delivery(evidence: Evidence) -> None:
    """A tool result reaches the model: the response quotes it, or the input token count grows."""
    is_forced = Step.FORCED_CALL in evidence.samples
    call_turn = evidence.get_turn(Step.STREAMED_CALL)
    turn = evidence.get_successful_turn(Step.RESULT)
    if RESULT_MARKER in turn.text:
        return
    if turn.usage and call_turn.usage and call_turn.usage.input and not is_forced:
        is_unchanged = turn.usage.input == call_turn.usage.input
        actual = f"{turn.usage.input} input tokens, as before the call and its result"
        expect(not is_unchanged, "a longer prompt", actual)
    raise InconclusiveError("the model did not quote the result")


@_define_check("error-status", Level.SHOULD, "SDKs retry a 5xx status, which cannot succeed.")
def _check_error_status(evidence: Evidence) -> None:
    """A request whose conversation is a number receives a 4xx status."""
    turn = evidence.get_turn(Step.INVALID_BODY)
    expect(HTTPStatus.BAD_REQUEST <= turn.response.status < 500, "a 4xx status", turn.outcome)


@_define_check("error-envelope", Level.SHOULD, "SDKs read the message from this field.")
def _check_error_envelope(evidence: Evidence) -> None:
    """An error is JSON with `error.message`, and in Messages has the type `error`."""

    def check_envelope(turn: Turn) -> None:
        is_typed = turn.dialect.name != "messages" or turn.document.get("type") == "error"
        has_message = isinstance(get_path(turn.document, "error", "message"), str)
        expect(is_typed and has_message, "the dialect's error envelope", turn.response.body)

    evidence.check_turns(
        lambda turn: (
            turn.response.status >= 400 and turn.response.status not in _TRANSIENT_STATUSES
        ),
        check_envelope,
        "no request received an error",
    )
