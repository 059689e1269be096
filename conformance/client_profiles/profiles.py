"""The profile and feature tables in `data/`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

_DATA_DIRECTORY = Path(__file__).parent / "data"
CLIENT_NAMES = (
    "codex",
    "claude-code",
    "gemini-cli",
    "opencode",
    "ai-sdk",
    "openai-agents",
    "pydantic-ai",
    "langchain",
)

ReplayStyle = Literal["streamed", "final-output", "references", "think-tags", "no-reasoning"]


class Feature(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A behavior that users notice, with the contract ids and inventory fields that test it.

    `symptom` describes a failure. `subject` is the noun phrase for an explicit rejection; without
    it, a rejection is also described by `symptom`.
    """

    symptom: str
    subject: str | None = None
    ignores_rejection: bool = False
    contracts: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()


class ClientProfile(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The default behavior of one client. docs/clients.md describes the keys."""

    name: str
    title: str
    source: str
    dialect: str
    # The release whose requests were captured, or None for a profile based on documentation.
    version: str | None = None
    always_streams: bool = False
    replay: ReplayStyle = "streamed"
    query: str = ""
    headers: dict[str, str] = {}
    request: str
    # For each glob of model names, a JSON object of replacement fields. Null removes a field.
    model_overrides: dict[str, str] = {}
    # Keys that the client adds to the replayed assistant message, and to the tool result.
    message_fields: dict[str, object] = {}
    result_fields: dict[str, object] = {}
    # For each event type, the paths without which the client aborts the stream.
    required_event_fields: dict[str, tuple[str, ...]] = {}
    sends: tuple[str, ...]
    # The members of `sends` whose loss has no effect, because the client sends the default value.
    neutral_fields: tuple[str, ...] = ()
    degrades_without: tuple[str, ...]

    @property
    def loop_contract_id(self) -> str:
        return f"clients.{self.name}"

    @property
    def signature_contract_id(self) -> str:
        return f"clients.{self.name}-signatures"

    @property
    def features(self) -> list[Feature]:
        return [load_features()[name] for name in self.degrades_without]

    @property
    def feature_fields(self) -> set[str]:
        return {name for feature in self.features for name in feature.fields}

    @property
    def probed_fields(self) -> set[str]:
        """The parameters and tool fields that the client sends, and the fields of its features."""
        # The tool loop already verifies the history fields in `sends`.
        names = {name for name in self.sends if name.startswith(("request.", "tool."))}
        return names.difference(self.neutral_fields) | self.feature_fields


def get_field_contract_id(dialect: str) -> str:
    """Return the id of the contract that probes the fields of the clients of `dialect`."""
    return f"clients.{dialect}-fields"


def _read_table(name: str) -> dict[str, object]:
    return tomllib.loads((_DATA_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def load_features() -> Mapping[str, Feature]:
    """Load `data/features.toml`, keyed by feature name."""
    return msgspec.convert(_read_table("features"), dict[str, Feature])


@cache
def load_profiles() -> Mapping[str, ClientProfile]:
    """Load the profile of each of `CLIENT_NAMES`, keyed by name."""
    return {
        name: msgspec.convert(_read_table(name) | {"name": name}, ClientProfile)
        for name in CLIENT_NAMES
    }
