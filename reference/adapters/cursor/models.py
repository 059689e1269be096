"""Upstream model selection, and the history format that each model requires."""

from msgspec import Struct

from reference.adapters.cursor import agent_pb2 as pb
from reference.model.capabilities import get_capabilities
from reference.model.effort import resolve_effort
from reference.model.settings import Settings

ROUTER_MODEL = "default"
ROUTER_NAMES = ("auto", "auto-cost", "auto-balance", "auto-intelligence")
_GROK_EFFORTS = ("low", "medium", "high")  # the suffixes of the upstream ids


class ModelSelection(Struct, frozen=True):
    """An upstream model id and its parameters."""

    id: str
    parameters: dict[str, str] = {}

    @property
    def reads_turns(self) -> bool:
        """Cursor's own models read structured history. The others read only the JSON roots."""
        return get_capabilities("cursor", self.id).reads_turns

    @property
    def resumes_after_tool_result(self) -> bool:
        """Whether the model continues after a tool result without a prompt."""
        return get_capabilities("cursor", self.id).resumes

    @property
    def requires_results_as_roots(self) -> bool:
        return self.id == ROUTER_MODEL or not self.resumes_after_tool_result

    def write_model(self, run: pb.RunRequest) -> None:
        """Write the model fields into `run`."""
        name = self.id
        if self.parameters:
            run.requested_model.id = name
            for parameter, value in self.parameters.items():
                run.requested_model.parameters.add(name=parameter, value=value)
        if name == ROUTER_MODEL or not self.parameters:
            details = run.model_details
            details.id = details.display_id = details.display_name = details.short_name = name


def select_model(settings: Settings, model: str, effort: str | None) -> ModelSelection:
    """Return the upstream selection for the client's `model` and `effort`."""
    if model in ROUTER_NAMES:
        optimization = model.partition("-")[2]
        return ModelSelection(ROUTER_MODEL, {"optimization": optimization} if optimization else {})
    levels = get_capabilities("cursor", model).efforts
    if not levels:
        return ModelSelection(model)
    # Grok always reasons, so "none" maps to the lowest level.
    level = resolve_effort(settings, model, effort or "high", levels) or "low"
    if model == "grok-4.5":
        return ModelSelection(f"cursor-grok-4.5-{level}")
    return ModelSelection("grok-4.5", {"effort": level, "fast": "true"})


def get_public_names(wire_id: str) -> tuple[str, ...]:
    """Return the client-facing names of the discovered model `wire_id`."""
    if wire_id == ROUTER_MODEL:
        return ROUTER_NAMES
    if wire_id.removeprefix("cursor-grok-4.5-") in _GROK_EFFORTS:
        return ("grok-4.5",)
    return (wire_id,)
