"""The setup shared by the reference contracts for the Responses passthrough."""

from conformance.wires.base import Setup

REPAIR_SETUP = Setup(
    "own-repairs",
    {
        "noReasoningModels": ["plain"],
        "modelReasoningEfforts": {"narrow": ["low", "high"]},
        "modelReasoningEffortMap": {"mapped": {"low": "__omit__"}},
    },
    rules="lenient",
)
