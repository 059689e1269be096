"""The provider side of each wire. A wire is one subpackage and one entry in `_WIRE_PACKAGES`."""

from functools import cache
from importlib import import_module

from conformance.model.http import Request
from conformance.wires.base import Wire

_WIRE_PACKAGES = {
    "openai-chat": "openai_chat",
    "openai-responses": "openai_responses",
    "azure-openai": "azure_openai",
    "anthropic": "anthropic",
    "azure-chat": "azure_chat",
    "vertex-anthropic": "vertex_anthropic",
    "bedrock-anthropic": "bedrock.invoke",
    "bedrock-converse": "bedrock.converse",
    "google": "google",
    "ollama-native": "ollama",
    "kiro": "kiro",
    "devin": "devin",
    "cursor": "cursor",
}
WIRE_NAMES = tuple(_WIRE_PACKAGES)


@cache
def get_wire(name: str) -> Wire:
    """Import and return the wire called `name`."""
    wire: Wire = import_module(f"{__name__}.{_WIRE_PACKAGES[name]}").WIRE
    return wire


def list_wires() -> list[Wire]:
    """Return all wires."""
    return [get_wire(name) for name in WIRE_NAMES]


def include_envelopes(*wire_names: str) -> list[str]:
    """Return `wire_names`, and the names of the envelopes that wrap one of them."""
    return [wire.name for wire in list_wires() if {wire.name, wire.protocol} & {*wire_names}]


def find_wire(request: Request) -> Wire | None:
    """Return the wire of `request`, or None. Of wires that share a path, prefer a vendor match."""
    candidates = [wire for wire in list_wires() if wire.is_inference_request(request)]
    return max(candidates, key=lambda wire: wire.has_vendor_marker(request), default=None)
