"""Runs a scenario through a gateway, and collects every violated check."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from conformance.harness.exchange import Upstream
from conformance.harness.gateway import Gateway, NoResponse, PermittedRejection
from conformance.harness.helpers import BLUE_IMAGE, RED_IMAGE
from conformance.harness.turn import Turn
from conformance.model.capabilities import Can
from conformance.model.conversation import Call, Item, Part, assistant, developer, result, user
from conformance.model.errors import ContractViolation
from conformance.model.script import Reply, Response
from conformance.scenarios.checks import (
    Check,
    ExpectedContent,
    build_request_checks,
    build_response_checks,
    get_signatures,
)
from conformance.scenarios.scenario import Round, Scenario, add_splits

UNANSWERED = "unanswered"
# Chat has no signature field, so preserving signatures is only a `should` there.
_DIALECTS_WITH_SIGNATURES = ("responses", "messages", "gemini")


async def run_scenario(gateway: Gateway, scenario: Scenario) -> dict[str, ContractViolation]:
    """Run `scenario` through `gateway`, and return the violations by check name.

    Raise `PermittedRejection` if the gateway rejected a request and no check was violated.
    """
    runner = _ScenarioRunner(gateway, scenario)
    try:
        await runner.run_rounds()
    except PermittedRejection:
        if not runner.violations:
            raise
    except NoResponse as error:
        runner.violations[UNANSWERED] = error
    except ContractViolation as error:
        runner.violations[f"rule-{error.cause}" if error.cause else "not-forwarded"] = error
    return runner.violations


class _ScenarioRunner:
    def __init__(self, gateway: Gateway, scenario: Scenario) -> None:
        self.violations: dict[str, ContractViolation] = {}
        self._gateway = gateway
        self._scenario = scenario
        self._capabilities = gateway.wire.capabilities
        self._expected_content = ExpectedContent()
        self._line_numbers = count(1)

    async def run_rounds(self) -> None:
        """Run each round until the conversation ends or cannot continue."""
        scenario, expected_content = self._scenario, self._expected_content
        settings: dict[str, Any] = {
            "instructions": None
            if scenario.instructions is None
            else self._add_system_text(scenario.instructions),
            "tools": [tool_spec.tool for tool_spec in scenario.tools],
            "effort": "low" if scenario.reasoning else None,
        }
        items = [item for round_ in scenario.past for item in self._build_history_items(round_)]
        turn: Turn | None = None
        for round_ in scenario.rounds:
            items += self._build_input_items(round_)
            reply = round_.build_response()
            fields = settings | {"stream": round_.stream, "may_reject": True}
            upstream = self._build_upstream(reply, round_.cuts)
            if turn is None:
                turn = await self._gateway.ask(*items, upstream=upstream, **fields)
            else:
                turn = await self._gateway.follow_up(turn, *items, upstream=upstream, **fields)
            self._run_checks(build_request_checks(turn, expected_content, self._capabilities))
            self._run_checks(build_response_checks(turn, round_, reply, self._capabilities))
            if turn.status != "completed" or self.violations.keys() & {"calls", "unmade-call"}:
                return
            if round_.close != "end" or not isinstance(reply, Reply):
                return
            items = self._build_follow_up_items(turn, round_, reply)

    def _run_checks(self, checks: Iterable[Check]) -> None:
        for name, check in checks:
            try:
                check()
            except ContractViolation as error:
                self.violations.setdefault(name, error)

    def _build_upstream(self, reply: Response, split_offsets: Sequence[int]) -> Upstream:
        if split_offsets and isinstance(reply, Reply):
            return lambda upstream_request: add_splits(
                self._gateway.wire.render_reply(upstream_request, reply), split_offsets
            )
        return reply

    def _mark_text(self, text: str) -> str:
        """Make `text` non-blank, unique and unaffected by whitespace trimming."""
        return f"Line {next(self._line_numbers)}: {text} (end)"

    def _add_system_text(self, text: str) -> str:
        self._expected_content.system_texts.append(self._mark_text(text))
        return self._expected_content.system_texts[-1]

    def _add_message_text(self, text: str) -> str:
        self._expected_content.message_texts.append(self._mark_text(text))
        return self._expected_content.message_texts[-1]

    def _build_input_items(self, round_: Round) -> list[Item]:
        items: list[Item] = []
        if round_.developer is not None:
            items.append(developer(self._add_system_text(round_.developer)))
        parts: list[Part] = [self._add_message_text(text) for text in round_.user]
        if round_.picture:
            parts.append(RED_IMAGE)
        if parts:
            items.append(user(*parts))
            # The tool loop has ended, so the provider no longer needs its signatures or images.
            self._expected_content.signatures.clear()
            self._expected_content.image_count = int(round_.picture)
        return items

    def _build_history_items(self, round_: Round) -> list[Item]:
        items = self._build_input_items(round_)
        if round_.text:
            items.append(assistant(self._add_message_text(round_.text)))
        calls = [
            Call(call_spec.tool, {"value": call_spec.value}) for call_spec in round_.call_steps
        ]
        return [*items, *calls, *self._build_results(round_, calls)]

    def _build_follow_up_items(self, turn: Turn, round_: Round, reply: Reply) -> list[Item]:
        is_signed = (
            Can.SIGNED_REASONING in self._capabilities
            and turn.dialect.name in _DIALECTS_WITH_SIGNATURES
        )
        self._expected_content.signatures = get_signatures(reply) if is_signed else []
        self._expected_content.image_count = 0
        self._expected_content.assistant_texts += (message.text for message in turn.messages)
        return self._build_results(round_, turn.executable_calls)

    def _build_results(self, round_: Round, calls: Sequence[Call]) -> list[Item]:
        items: list[Item] = []
        for call_spec, call in zip(round_.call_steps, calls, strict=True):
            text = call_spec.result and self._mark_text(call_spec.result)
            images = [BLUE_IMAGE] if call_spec.picture else []
            self._expected_content.results.append((call, text))
            self._expected_content.image_count += call_spec.picture
            items.append(result(call, text, *images))
        return items[::-1] if round_.results_reversed else items
