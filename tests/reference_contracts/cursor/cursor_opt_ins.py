"""Assertions on the results of Cursor's exec requests."""

from google.protobuf.message import Message

from conformance.contracts.profile.cursor.cursor_opt_ins import decode_success
from conformance.harness.assertions import expect_equal
from conformance.wires.cursor.exec_requests import ExecRequest


def expect_exec_result(exec_request: ExecRequest, expected: Message) -> None:
    """Raise `ContractViolation` unless the success payload of `exec_request` is `expected`."""
    expect_equal("the result", decode_success(exec_request, type(expected)), expected)
