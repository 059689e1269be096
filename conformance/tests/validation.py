"""Validation of a request against a wire's rules, without a socket."""

from conformance.model.http import Request
from conformance.model.json_data import encode_json
from conformance.wires import get_wire


def find_violated_rules(wire_name, body, *, target="/", profile="default"):
    """Return the ids of the rules that `body`, either bytes or a JSON value, violates."""
    wire = get_wire(wire_name)
    upstream_request = wire.parse_request(
        Request("POST", target, {}, body if isinstance(body, bytes) else encode_json(body))
    )
    return sorted(
        {
            violation.rule
            for violation in wire.validate_request(upstream_request, profile, live=True)
        }
    )
