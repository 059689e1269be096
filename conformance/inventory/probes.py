"""Sends the sample of an entry through a gateway, and determines the outcome.

A field is `dropped` only if its marker is missing or, where a marker cannot be required, if the
gateway behaves exactly as it does for a control request without the field.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from conformance.harness.exchange import Upstream
from conformance.harness.gateway import Gateway, NoResponse
from conformance.harness.helpers import QUESTION
from conformance.harness.turn import Turn
from conformance.inventory.entries import HISTORY_GROUPS, Entry, load_entries
from conformance.inventory.evidence import (
    Mode,
    Observation,
    Outcome,
    collect_upstream_leaves,
    contains_copy,
    find_marker_path,
    is_converted_sample,
    iterate_leaves,
    list_changed_paths,
)
from conformance.inventory.replies import (
    TOOL_NAME,
    WIRE_PROTOCOLS,
    build_reply,
    list_usage_objects,
    render_sample,
)
from conformance.inventory.samples import Sample
from conformance.model.conversation import Item, Prompt, RawItem, Tool, result, user
from conformance.model.errors import ContractViolation
from conformance.model.json_data import dumps
from conformance.wires.base import Wire

_TOOL = Tool(TOOL_NAME, "Looks up a query.", {"type": "object", "properties": {"query": {}}})


def list_probed_entries(dialect: str, wire: Wire) -> list[Entry]:
    """Return the request entries of `dialect`, and the response entries that `wire` can send it.

    Output that a provider sends only on request applies only if `dialect` is its protocol.
    """
    protocol = WIRE_PROTOCOLS.get(wire.protocol, "")
    entries = [entry for entry in load_entries(dialect).values() if not entry.is_response]
    for entry in load_entries(protocol).values():
        is_unsolicited = entry.options.reply or entry.options.is_unsolicited
        is_portable = is_unsolicited or (
            entry.group in ("usage", "stop") and not entry.options.requires
        )
        if entry.is_response and (is_portable or protocol == dialect):
            entries.append(entry)
    return [entry for entry in entries if entry.get_rule(wire.capabilities).kind != "unprobed"]


def list_modes(entry: Entry) -> Sequence[Mode]:
    """Return the modes in which `entry` can occur."""
    if entry.group == "event" or entry.name.startswith("request.stream_options"):
        return [Mode.STREAMING]
    if entry.group in (*HISTORY_GROUPS, "output"):
        return list(Mode)
    return [Mode.STREAMING, Mode.NON_STREAMING]


async def probe_entry(gateway: Gateway, entry: Entry, mode: Mode) -> Observation | None:
    """Return what `gateway` does with `entry` in `mode`, or None if `mode` cannot be probed.

    Raises `NoResponse` if the gateway does not end a turn.
    """
    probe = _Probe(gateway, Sample(entry), mode)
    return await (probe.observe_response() if entry.is_response else probe.observe_request())


class _Probe:
    def __init__(self, gateway: Gateway, sample: Sample, mode: Mode) -> None:
        self._gateway = gateway
        self._sample = sample
        self._entry = sample.entry
        self._mode = mode
        self._is_native = WIRE_PROTOCOLS.get(gateway.wire.protocol) == gateway.dialect.name
        self._headers = gateway.dialect.generate_conversation_headers()
        self._question = f"{QUESTION} (ref {gateway.registration.token})"

    async def _attempt_turn(self, *items: Any, **fields: Any) -> Turn:
        """Return the turn for `items` and `fields`, even if the provider rejects its request."""
        try:
            return await self._gateway.attempt(self._question, *items, **fields)
        except ContractViolation as violation:
            if isinstance(violation, NoResponse) or self._gateway.last_turn is None:
                raise
            return self._gateway.last_turn

    def _build_prompt_fields(self) -> dict[str, Any]:
        reply_name = self._entry.options.reply if self._entry.is_response else None
        return {
            "stream": self._mode is not Mode.NON_STREAMING,
            "tools": [_TOOL] if reply_name == "call" else [],
            "effort": "low" if reply_name and reply_name.endswith("reasoning") else None,
        }

    async def _send_request(self, *, is_control: bool = False) -> Turn:
        gateway, sample, entry = self._gateway, self._sample, self._entry
        fields, headers = self._build_prompt_fields(), dict(self._headers)
        upstream: Upstream = build_reply(sample)
        if entry.is_response and not is_control:
            upstream = partial(render_sample, sample, gateway.wire)
        if entry.group == "header" and not is_control:
            headers |= sample.build_object(entry)
        model = gateway.environment.rendered_target.render_model_name(gateway.route)
        body = sample.build_body(
            gateway.dialect,
            Prompt([user(self._question)], model=model, **fields),
            is_control=is_control,
            is_replay=self._mode is Mode.REPLAY,
        )
        return await self._attempt_turn(upstream=upstream, extra=body, headers=headers, **fields)

    async def observe_request(self) -> Observation:
        entry, sample = self._entry, self._sample
        turn = await self._send_request()
        rejection = Observation(Outcome.REJECTED, turn.outcome)
        if not turn.upstream:
            return rejection if turn.status == "failed" else _build_drop("no upstream request")
        upstream_request = turn.upstream_request
        is_header = entry.group == "header"
        document = upstream_request.request.headers if is_header else upstream_request.body
        has_copy = contains_copy(document, entry.path, sample.value)
        # The scripted provider does not implement every feature of its own protocol.
        if has_copy and (self._is_native or not upstream_request.violations):
            return Observation(Outcome.PRESERVED)
        if upstream_request.violations:
            return rejection
        leaves = collect_upstream_leaves(turn)
        if path := find_marker_path(leaves, sample.markers):
            return Observation(Outcome.TRANSLATED, f"sent in {path.replace(sample.marker, '*')}")
        if any(is_converted_sample(media, sample.markers) for media in turn.sent.media):
            return Observation(Outcome.TRANSLATED, "sent as media in another encoding")
        if turn.status == "failed" and not entry.options.reply:
            return rejection
        kind = entry.get_rule(self._gateway.wire.capabilities).kind
        if sample.markers and kind == "content":
            return _build_drop(f"the upstream request lacks {sample.markers[0][:40]}")
        control_turn = await self._send_request(is_control=True)
        if not control_turn.upstream:
            outcome = Outcome.DROPPED if kind == "hint" else Outcome.TRANSLATED
            return Observation(outcome, "the gateway rejects a request without it")
        if _summarize_turn(turn) != _summarize_turn(control_turn):
            return Observation(Outcome.TRANSLATED, "the gateway applies it to the response")
        control_leaves = collect_upstream_leaves(control_turn)
        paths = list_changed_paths(leaves, control_leaves)
        if names := entry.options.equivalents:
            paths = [path for path in paths if any(name in path.lower() for name in names)]
        # Paths that differ between two identical requests contain generated ids.
        if paths and (repeated_turn := await self._send_request(is_control=True)).upstream:
            nondeterministic_paths = set(
                list_changed_paths(control_leaves, collect_upstream_leaves(repeated_turn))
            )
            paths = [path for path in paths if path not in nondeterministic_paths]
        if paths:
            return Observation(Outcome.TRANSLATED, f"changes {paths[0]}")
        return _build_drop("the upstream request is the same as without the field")

    async def observe_response(self) -> Observation | None:
        entry, sample = self._entry, self._sample
        turn = await self._send_request()
        if not turn.upstream or turn.upstream_request.violations:
            return Observation(Outcome.REJECTED, turn.outcome)
        if self._mode is Mode.REPLAY:
            return await self._observe_replay(turn)
        documents = [event.body for event in turn.events] or [turn.document]
        name = entry.name.partition(".")[2]
        if entry.options.reply:
            if sample.marker in _collect_client_text(turn):
                has_copy = self._is_native and f'"{name}"'.encode() in turn.response.body
                return Observation(Outcome.PRESERVED if has_copy else Outcome.TRANSLATED)
            return _classify_absence(turn, f"the response lacks {sample.marker}")
        if entry.group == "usage":
            documents = list_usage_objects(documents)
        if entry.group == "stop":
            has_copy = f'"{name}"'.encode() in turn.response.body and turn.status != "failed"
        else:
            value = {"type": name} if entry.group == "event" else sample.value
            has_copy = contains_copy(documents, entry.path, value)
        if has_copy:
            return Observation(Outcome.PRESERVED)
        if any(marker in _collect_client_text(turn) for marker in sample.markers):
            return Observation(Outcome.TRANSLATED)
        if sample.markers or entry.group == "event" or turn.status == "failed":
            return _classify_absence(turn, "the response lacks the sample")
        control_turn = await self._send_request(is_control=True)
        if _summarize_turn(turn) != _summarize_turn(control_turn):
            return Observation(Outcome.TRANSLATED, turn.stop_reason or "")
        if paths := list_changed_paths(_collect_usage(turn), _collect_usage(control_turn)):
            return Observation(Outcome.TRANSLATED, f"changes usage.{paths[0]}")
        return _build_drop("the response is the same as without the field")

    async def _observe_replay(self, turn: Turn) -> Observation | None:
        entry, marker = self._entry, self._sample.marker
        # A raw call or result is invalid without its counterpart; its history entry covers it.
        is_paired = not entry.options.reply and (entry.options.before or entry.options.after)
        if is_paired or turn.status != "completed" or marker not in dumps(turn.replay_items):
            return None
        results: list[Item] = [result(call, "Snow.") for call in turn.executable_calls]
        tools = turn.prompt.extra.get("tools")
        next_turn = await self._attempt_turn(
            *map(RawItem, turn.replay_items),
            *(results or [user("And tomorrow?")]),
            headers=self._headers,
            extra={"tools": tools} if tools else {},
            **self._build_prompt_fields(),
        )
        if next_turn.upstream and find_marker_path(collect_upstream_leaves(next_turn), [marker]):
            return Observation(Outcome.PRESERVED if self._is_native else Outcome.TRANSLATED)
        return _classify_absence(next_turn, f"the next turn's upstream request lacks {marker}")


def _build_drop(detail: str) -> Observation:
    return Observation(Outcome.DROPPED, detail)


def _classify_absence(turn: Turn, detail: str) -> Observation:
    """Return `dropped` with `detail`, unless the client can see that `turn` did not succeed."""
    if turn.status in ("failed", "cut"):
        return Observation(Outcome.REJECTED, turn.outcome)
    return _build_drop(detail)


def _summarize_turn(turn: Turn) -> tuple[object, ...]:
    call_count = len(turn.executable_calls)
    return turn.status, turn.reason, turn.stop_reason, turn.text, turn.reasoning, call_count


def _collect_client_text(turn: Turn) -> str:
    """Return the body of `turn` and its joined deltas, which may split a marker."""
    arguments = [call.arguments_text for call in turn.calls]
    body = turn.response.body.decode(errors="replace")
    return "\n".join([body, turn.text, turn.reasoning, turn.refusal, *arguments])


def _collect_usage(turn: Turn) -> dict[str, Any]:
    documents = [event.body for event in turn.events] or [turn.document]
    # A later event overrides the counts of an earlier one.
    usages = (usage for document in documents for usage in list_usage_objects(document))
    return dict(leaf for usage in usages for leaf in iterate_leaves(usage))
