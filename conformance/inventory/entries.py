"""The committed inventory, joined with the tables that classify its entries and refine samples."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from conformance.model.capabilities import Can
from conformance.model.json_data import Json
from conformance.model.levels import Level

DATA_DIRECTORY = Path(__file__).parent / "data"
PROTOCOLS = ("responses", "chat", "messages", "gemini")
RESPONSE_GROUPS = ("output", "event", "usage", "stop")
HISTORY_GROUPS = ("item", "message", "block", "result")

Kind = Literal["content", "constraint", "hint", "unprobed"]


class SdkEntry(msgspec.Struct, array_like=True, frozen=True):
    """A field in an SDK's types. Its sample is that of `parent`, with `value` set at `path`."""

    name: str
    path: tuple[str | int, ...]
    value: Any
    parent: str | None = None


class Inventory(msgspec.Struct):
    """The entries of one protocol, and the SDK that they were generated from."""

    sdk: str
    version: str
    entries: list[SdkEntry]


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The classification of the entries that match one of the glob patterns in `fields`.

    A rule with `lacks` applies only on wires without that capability, and one with `dialect`
    only to clients of that dialect.
    """

    fields: str
    kind: Kind
    reason: str
    level: Level = Level.SHOULD
    source: str | None = None
    lacks: str | None = None
    dialect: str | None = None


class ProbeOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The parts of a probe that the SDK types do not determine. `data/probes.toml` defines them."""

    value: Any = None
    role: str = "user"
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    requires: Sequence[str] = ()
    body: Json = {}
    reply: str | None = None
    equivalents: Sequence[str] = ()
    item: str | None = None
    omit: Sequence[str] = ()
    is_unsolicited: bool = False


@dataclass(frozen=True)
class Entry:
    """A field of `protocol`, with everything that is needed to probe it."""

    protocol: str
    name: str
    path: tuple[str | int, ...]
    value: Any
    parent: Entry | None = None
    options: ProbeOptions = field(default_factory=ProbeOptions)
    # The classification of an entry that is not in the inventory.
    rule: Rule | None = None

    @property
    def group(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_response(self) -> bool:
        return self.group in RESPONSE_GROUPS

    def get_rule(self, capabilities: Can = ~Can.NOTHING, dialect: str = "") -> Rule:
        """Return the first rule for this entry, given the wire's `capabilities` and `dialect`.

        Raises `LookupError` if the entry is unclassified.
        """
        for rule in [self.rule] if self.rule else _list_matching_rules(self.protocol, self.name):
            if rule.dialect not in (None, dialect):
                continue
            if not rule.lacks or rule.lacks not in (capability.name for capability in capabilities):
                return rule
        raise LookupError(f"classification.toml has no rule for {self.protocol}:{self.name}")


def match_patterns(patterns: str, protocol: str, name: str) -> bool:
    """Return whether one of the space-separated `patterns` matches the entry `name`.

    A pattern may start with `protocol` and a colon.
    """
    return any(
        fnmatchcase(f"{protocol}:{name}" if ":" in pattern else name, pattern)
        for pattern in patterns.split()
    )


@cache
def load_rules() -> list[Rule]:
    """Load `data/classification.toml`."""
    text = (DATA_DIRECTORY / "classification.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text)["rules"], list[Rule])


@cache
def _list_matching_rules(protocol: str, name: str) -> list[Rule]:
    return [rule for rule in load_rules() if match_patterns(rule.fields, protocol, name)]


@cache
def load_probe_table() -> dict[str, Json]:
    """Load `data/probes.toml`, which maps patterns to the fields of `ProbeOptions`."""
    return tomllib.loads((DATA_DIRECTORY / "probes.toml").read_text(encoding="utf-8"))


@cache
def load_inventory(protocol: str) -> Inventory:
    """Load the committed inventory of `protocol`."""
    return msgspec.json.decode((DATA_DIRECTORY / f"{protocol}.json").read_bytes(), type=Inventory)


@cache
def load_entries(protocol: str) -> dict[str, Entry]:
    """Return the entries of `protocol` by name. A parent precedes its children."""
    entries: dict[str, Entry] = {}
    for sdk_entry in load_inventory(protocol).entries if protocol in PROTOCOLS else ():
        parent = entries[sdk_entry.parent] if sdk_entry.parent else None
        fields = msgspec.structs.asdict(parent.options) if parent else {}
        fields |= {"value": None, "equivalents": (), "omit": ()}
        for patterns, overrides in load_probe_table().items():
            if match_patterns(patterns, protocol, sdk_entry.name):
                fields |= overrides
        options = msgspec.convert(fields, ProbeOptions)
        value = sdk_entry.value if options.value is None else options.value
        entries[sdk_entry.name] = Entry(
            protocol, sdk_entry.name, sdk_entry.path, value, parent, options
        )
    return entries
