"""Runs one case once and builds its result."""

import asyncio
import re
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from conformance.harness.contract import ROOT, Case
from conformance.harness.environment import Environment
from conformance.harness.gateway import (
    Gateway,
    MissingFeature,
    NoResponse,
    PermittedRejection,
    UpstreamNotReached,
    open_gateway,
)
from conformance.harness.rejection import is_rejection
from conformance.harness.stream_grammar import describe_rule, find_gateway_violations
from conformance.model.answer import Violation
from conformance.model.errors import ContractViolation, SetupError
from conformance.model.legs import Leg
from conformance.model.levels import Level
from conformance.report.model import CaseResult, Failure, Verdict
from conformance.runner.diagnosis import diagnose_setup
from conformance.runner.grammar_audit import GrammarFailures
from conformance.runner.planning import build_route_plan
from conformance.upstream.interceptor import Interceptor

InterceptorFactory = Callable[[Case, str, str], Interceptor]
# Web frameworks log an exception after they have sent the response.
_LOG_DELAY_SECONDS = 0.05
_MAX_LOG_LINE_COUNT, _MAX_LOG_LINE_LENGTH = 20, 400
_ANSI_COLOR_PATTERN = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Attempt:
    """The result of one execution. `is_unanswered` indicates that the gateway may be down."""

    result: CaseResult
    is_unanswered: bool = False
    grammar_failures: GrammarFailures = field(default_factory=dict)


def build_result(case: Case, verdict: Verdict, note: str | None = None) -> CaseResult:
    """Build the result of `case` with `verdict` and `note`."""
    return CaseResult(
        id=case.id,
        contract=case.contract.id,
        wire=case.wire.name,
        dialect=case.dialect.name,
        level=case.level,
        verdict=verdict,
        requirements=list(case.contract.requirements),
        provisional=case.wire.provisional or bool(case.setup and case.setup.provisional),
        note=note,
    )


async def run_case(
    environment: Environment,
    case: Case,
    interceptor_factory: InterceptorFactory | None = None,
    restarter: Callable[[], Awaitable[None]] | None = None,
    *,
    may_reject: bool = False,
) -> Attempt:
    """Run `case` once in `environment`, with an optional interceptor and restart callback.

    With `may_reject`, an explicit rejection of any turn gives the verdict `unsupported`.
    """
    if case.contract.needs_gateway_key and environment.rendered_target.is_client_key_forwarded:
        reason = "the case needs a provider key that differs from the target's `client_key`"
        return Attempt(build_result(case, Verdict.SKIP, reason))
    route = environment.rendered_target.routes[build_route_plan(case, environment.target).name]
    interceptor = (
        interceptor_factory(case, route.key, environment.rendered_target.client_key)
        if interceptor_factory
        else None
    )
    start_time = time.monotonic()
    log_offset = environment.process.get_log_size() if environment.process else 0
    exception: Exception | None = None
    with open_gateway(environment, route, case.dialect, interceptor) as gateway:
        gateway.restart_callback = restarter or environment.restart
        try:
            await case.contract.function(gateway, **case.arguments)
        except UpstreamNotReached as error:
            is_permitted = may_reject and is_rejection(error.turn)
            exception = PermittedRejection(error.turn.outcome) if is_permitted else error
        except Exception as error:
            exception = error
    result = _evaluate_outcome(case, gateway, gateway.registration.internal_error or exception)
    result.seconds = round(time.monotonic() - start_time, 3)
    if result.transcript and gateway.registration.transcript.has_server_failure():
        result.gateway_log = await _read_log_lines(environment, log_offset)
    # A case that fails is already reported, and its stream may violate rules for the same cause.
    is_audited = result.verdict in (Verdict.PASS, Verdict.UNSUPPORTED)
    grammar_failures = _find_grammar_failures(case, gateway) if is_audited else {}
    return Attempt(result, isinstance(exception, NoResponse), grammar_failures)


async def _read_log_lines(environment: Environment, start_offset: int) -> list[str]:
    """Return the last lines of the gateway's output after `start_offset`, without secrets."""
    if not environment.process:
        return []
    await asyncio.sleep(_LOG_DELAY_SECONDS)
    text = _ANSI_COLOR_PATTERN.sub("", environment.process.read_log(start_offset))
    lines = environment.rendered_target.redact_secrets(text).splitlines()
    return [line[:_MAX_LOG_LINE_LENGTH] for line in lines if line.strip()][-_MAX_LOG_LINE_COUNT:]


def _find_grammar_failures(case: Case, gateway: Gateway) -> GrammarFailures:
    return {
        contract_id: partial(_build_grammar_failure, case, gateway, contract_id, violation)
        for turn in gateway.turns
        if turn.events
        for contract_id, violation in find_gateway_violations(
            turn,
            gateway.registration.transcript.iterate_upstream_bodies(),
            is_interrupted=turn.is_interrupted,
        ).items()
    }


def _build_grammar_failure(
    case: Case, gateway: Gateway, contract_id: str, violation: Violation
) -> CaseResult:
    redact = gateway.environment.rendered_target.redact_secrets
    result = build_result(case, Verdict.FAIL)
    result.failure = Failure(contract_id, describe_rule(violation.rule), redact(violation.message))
    result.transcript = gateway.registration.transcript.build_entries(violation.evidence, redact)
    return result


def _evaluate_outcome(case: Case, gateway: Gateway, exception: Exception | None) -> CaseResult:
    if exception is None and not gateway.registration.transcript:
        return build_result(case, Verdict.ERROR, "The contract made no request.")
    is_client_streaming = all(turn.prompt.stream for turn in gateway.turns)
    is_judged = exception is None or isinstance(exception, ContractViolation)
    if gateway.registration.has_stream_mismatch and is_client_streaming and is_judged:
        reason = "the case needs a stream, and the gateway sent a non-streaming request"
        return build_result(case, Verdict.SKIP, reason)
    if exception is None:
        return build_result(case, Verdict.PASS)
    redact = gateway.environment.rendered_target.redact_secrets
    if isinstance(exception, PermittedRejection):
        return build_result(case, Verdict.UNSUPPORTED, redact(f"Rejected with {exception}"))
    if isinstance(exception, MissingFeature):
        return build_result(case, Verdict.SKIP, redact(str(exception)))
    if (
        case.contract.id == ROOT
        and not gateway.registration.script.requests
        and not gateway.registration.internal_error
    ):
        result = build_result(case, Verdict.ERROR, redact(diagnose_setup(gateway)))
    elif (
        isinstance(exception, AssertionError)
        and exception is not gateway.registration.internal_error
    ):
        result = build_result(case, Verdict.FAIL)
        result.failure = _build_failure(case, gateway, exception, redact)
        result.level = case.get_failure_level(result.failure.cause)
        if isinstance(exception, ContractViolation) and exception.is_defensible:
            result.level = Level.SHOULD
    elif isinstance(exception, SetupError):
        result = build_result(case, Verdict.ERROR, redact(str(exception)))
    else:
        trace = "".join(traceback.format_exception(exception, limit=-3))
        result = build_result(case, Verdict.ERROR, redact(f"A fault in the suite:\n{trace}"))
    violation = exception if isinstance(exception, ContractViolation) else ContractViolation("", "")
    # A violation with its own cause is a provider rule that the last upstream request broke.
    evidence = Leg.TO_PROVIDER if violation.cause else violation.evidence
    result.transcript = gateway.registration.transcript.build_entries(evidence, redact)
    return result


def _build_failure(
    case: Case, gateway: Gateway, exception: AssertionError, redact: Callable[[str], str]
) -> Failure:
    if not isinstance(exception, ContractViolation):
        line = traceback.extract_tb(exception.__traceback__)[-1].line or "an assertion"
        exception = ContractViolation(
            line.removeprefix("assert "), str(exception) or "that it does not hold"
        )
    turn = gateway.last_turn
    return Failure(
        cause=exception.cause or case.contract.id,
        expected=redact(exception.expected),
        seen=redact(exception.actual),
        client_would=redact(turn.client_action) if turn and turn.client_action else None,
    )
