"""The contracts that are generated from the client profiles."""

from collections.abc import Iterator
from functools import partial

from conformance.client_profiles.loop_requests import (
    build_first_body,
    build_second_body,
    create_dialect,
)
from conformance.client_profiles.profiles import (
    ClientProfile,
    get_field_contract_id,
    load_profiles,
)
from conformance.clients import DIALECTS
from conformance.harness.assertions import expect, expect_calls, expect_completed
from conformance.harness.contract import SHOULD, Contract, Scope, contract, each
from conformance.harness.fault_injection import Rewrite, drop_steps
from conformance.harness.gateway import Gateway, MissingFeature, PermittedRejection
from conformance.harness.helpers import QUESTION, UPSTREAM_LABEL, build_weather_call
from conformance.harness.turn import Turn
from conformance.inventory.entries import Entry
from conformance.inventory.evidence import Mode, Outcome
from conformance.inventory.probes import list_probed_entries, probe_entry
from conformance.model.capabilities import Can
from conformance.model.json_data import Json, as_string, get_path
from conformance.model.legs import Leg
from conformance.model.script import Reply, Text, Thinking, ToolCall
from conformance.wires import WIRE_NAMES, get_wire
from conformance.wires.base import Wire

_TOOL_OUTPUT, _ANSWER = "Sleet until noon.", "Take an umbrella."
_SIGNING_CAPABILITIES = Can.SIGNED_REASONING | Can.SIGNED_CALLS
_SIGNING_WIRES = [
    name for name in WIRE_NAMES if get_wire(name).capabilities & _SIGNING_CAPABILITIES
]


async def _send_body(gateway: Gateway, profile: ClientProfile, body: Json, reply: Reply) -> Turn:
    token = gateway.registration.token
    headers = {name: value.replace("{token}", token) for name, value in profile.headers.items()}
    turn = await gateway.ask(QUESTION, extra=body, headers=headers, upstream=reply)
    for event in turn.events:
        for path in profile.required_event_fields.get(as_string(event.type), ()):
            expect(
                get_path(event.body, *path.split(".")) is not None,
                f"`{path}` in {event.type}, which {profile.title} validates",
                "an event without it",
                evidence=event.data,
            )
    return turn


async def _run_tool_loop(
    gateway: Gateway, profile: ClientProfile, reasoning: Thinking, call: ToolCall
) -> Turn:
    """Run both turns of the loop of `profile`, and return the second."""
    gateway.dialect = create_dialect(profile)
    reasoning_steps = [reasoning] if Can.REASONING in gateway.wire.capabilities else []
    reply = Reply(*reasoning_steps, call)
    model = gateway.render_model_name(gateway.route)
    body = build_first_body(profile, model, QUESTION, gateway.registration.token)
    first_turn = await _send_body(gateway, profile, body, reply)
    expect_calls(first_turn, [call])
    body = build_second_body(profile, first_turn, _TOOL_OUTPUT)
    final_steps = [Thinking("Sleet ", "is wet.")] if reasoning_steps else []
    return await _send_body(gateway, profile, body, Reply(*final_steps, Text(_ANSWER)))


def _build_loop_contract(profile: ClientProfile) -> Contract:
    async def check_tool_loop(gateway: Gateway) -> None:
        reasoning = Thinking("I need ", "the forecast.")

        turn = await _run_tool_loop(gateway, profile, reasoning, build_weather_call())

        upstream_text = turn.sent.all_text
        expect(
            _TOOL_OUTPUT in upstream_text, f"the tool's result in {UPSTREAM_LABEL}", upstream_text
        )
        expect_completed(turn)
        expect(_ANSWER in turn.text, f"the text {_ANSWER!r}", turn.outcome)

    check_tool_loop.__doc__ = (
        f"A two-turn tool loop completes with the requests of {profile.title}."
    )
    return contract(
        profile.loop_contract_id,
        level=SHOULD,
        why=f"Otherwise {profile.title} cannot finish a task that needs a tool.",
        source=profile.source,
        dialects=[profile.dialect],
        catches=drop_steps(ToolCall),
    )(check_tool_loop)


def _build_signature_contract(profile: ClientProfile) -> Contract:
    async def check_signature_replay(gateway: Gateway) -> None:
        reasoning, call = Thinking("I need ", "the forecast."), build_weather_call()

        prompt = (await _run_tool_loop(gateway, profile, reasoning, call)).sent

        signatures = [item.signature for item in prompt.reasoning_blocks]
        signatures += (item.signature for item in prompt.calls)
        is_call_signed = Can.SIGNED_CALLS in gateway.wire.capabilities
        expected = call.signature if is_call_signed else reasoning.signature
        expect(expected in signatures, f"the provider's signature in {UPSTREAM_LABEL}", signatures)

    check_signature_replay.__doc__ = (
        f"The provider's signature returns with the history that {profile.title} replays."
    )
    return contract(
        profile.signature_contract_id,
        level=SHOULD,
        why="Otherwise the model continues the tool loop without its earlier reasoning.",
        wires=_SIGNING_WIRES,
        # Within one protocol, a signature that the client omits is not the gateway's to restore.
        passthrough=False if profile.replay in ("references", "think-tags") else None,
        dialects=[profile.dialect],
        after=[profile.loop_contract_id],
        catches=drop_steps(Thinking),
    )(check_signature_replay)


def _select_entries(dialect: str, scope: Scope) -> dict[str, Entry]:
    profiles = [profile for profile in load_profiles().values() if profile.dialect == dialect]
    feature_fields = {name for profile in profiles for name in profile.feature_fields}
    names = {name for profile in profiles for name in profile.probed_fields}
    return {
        entry.name: entry
        for entry in list_probed_entries(dialect, scope.wire)
        if entry.name in feature_fields or (entry.name in names and not _is_hint(entry, scope.wire))
    }


def _is_hint(entry: Entry, wire: Wire) -> bool:
    return entry.get_rule(wire.capabilities).kind == "hint"


def _build_field_contract(dialect: str) -> Contract:
    @each(entry=partial(_select_entries, dialect))
    async def check_client_field(gateway: Gateway, entry: Entry) -> None:
        """A field that a profiled client depends on reaches the provider, or is rejected."""
        observation = await probe_entry(gateway, entry, Mode.STREAMING)

        assert observation
        if observation.outcome is Outcome.REJECTED:
            raise PermittedRejection(observation.detail)
        is_dropped = observation.outcome is Outcome.DROPPED
        if is_dropped and _is_hint(entry, gateway.wire):
            raise MissingFeature(f"the gateway drops {entry.name}, which this wire cannot express")
        expect(not is_dropped, f"{entry.name} to be forwarded or rejected", observation.detail)

    return contract(
        get_field_contract_id(dialect),
        level=SHOULD,
        why="The client's request succeeds, but the model never receives this part of it.",
        dialects=[dialect],
        catches=Rewrite(Leg.TO_GATEWAY, r"mk[0-9a-f]{10}", "text"),
    )(check_client_field)


def _generate_contracts() -> Iterator[Contract]:
    for profile in load_profiles().values():
        yield _build_loop_contract(profile)
        yield _build_signature_contract(profile)
    yield from map(_build_field_contract, DIALECTS)


# Discovery collects the contracts among a module's attributes.
globals().update(
    {generated_contract.id: generated_contract for generated_contract in _generate_contracts()}
)
