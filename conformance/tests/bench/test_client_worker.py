"""A benchmark counts only correct responses, so every type of incorrect one must be detected."""

import base64
import zlib
from dataclasses import replace

import pytest

from conformance.bench import payloads
from conformance.bench.client_worker import FAULTS, ClientWorker, RequestTrace
from conformance.bench.loads import LOADS, Load, resolve_loads
from conformance.clients import DIALECTS
from conformance.model.errors import SetupError
from conformance.model.http import Request, Response
from conformance.model.script import Ending
from conformance.wires import get_wire

FULL_LOAD = Load(
    "all",
    history_call_count=2,
    image_count=1,
    reasoning_delta_count=3,
    text_delta_count=3,
    argument_lines=4,
)


def create_worker(load=FULL_LOAD, fault=None):
    """Create a worker whose dialect matches its wire, so that no gateway is needed."""
    return ClientWorker(load, get_wire("openai-chat"), DIALECTS["chat"], "m", fault)


def simulate_request(worker, request_edit=(b"", b""), response_edit=(b"", b"")):
    trace = worker.trace = RequestTrace()
    response = worker.get_response(
        Request("POST", "/", body=worker.build_next_body().replace(*request_edit))
    )
    body = b"".join(step for step in response.steps if isinstance(step, bytes))
    trace.response = Response(response.status, body=body.replace(*response_edit))
    return trace


def test_unmodified_response_is_valid():
    worker = create_worker()
    assert worker.find_violation(simulate_request(worker)) is None


@pytest.mark.parametrize(
    ("edits", "expected_violation"),
    [
        ({"request_edit": (payloads.RESULT_END.encode(), b"")}, "tool results were lost"),
        ({"request_edit": (b"tool_14", b"other")}, "tools were lost"),
        ({"request_edit": (b"data:image/png;base64,", b"https://x/")}, "images were lost"),
        ({"response_edit": (b'"content":" gateway"', b'"content":""')}, "the text differs"),
        ({"response_edit": (b" relays", b"")}, "the reasoning differs"),
        ({"response_edit": (b"table", b"cable")}, "the tool call differs"),
        ({"response_edit": (b'reason":"tool_calls"', b'reason":"length"')}, "incomplete (length)"),
    ],
)
def test_corruption_is_detected(edits, expected_violation):
    worker = create_worker()
    assert worker.find_violation(simulate_request(worker, **edits)) == expected_violation


def test_misrouted_response_is_detected():
    assert create_worker().find_violation(simulate_request(create_worker())) == "the text differs"


def test_cached_response_is_detected():
    worker = create_worker()
    assert "received no request" in worker.find_violation(
        replace(simulate_request(worker), upstream=[])
    )


def test_fault_reported_as_success_is_detected():
    worker = create_worker(LOADS["small"], Ending.RESET)
    truncated_trace = simulate_request(worker)
    completed_trace = replace(truncated_trace, response=simulate_request(create_worker()).response)
    assert (worker.find_violation(truncated_trace), worker.find_violation(completed_trace)) == (
        None,
        "a fault was reported as a success",
    )


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_soak_includes_large_failed_and_cancelled_requests(fault):
    worker = create_worker(LOADS["soak"], fault)

    sizes = [len(worker.build_next_body()) for _ in range(100)]

    assert sum(size > 3_900_000 for size in sizes) == 2
    assert len(create_worker(LOADS["soak"]).build_next_body()) < 1000


def test_requests_are_unique_and_response_is_cached():
    worker = create_worker()
    first_request, second_request = (
        Request("POST", "/", body=worker.build_next_body()) for _ in range(2)
    )
    assert first_request != second_request
    assert worker.get_response(first_request) is worker.get_response(second_request)


def test_delta_arrival_time_is_that_of_last_read():
    trace = RequestTrace(
        reads=[(3, 1.0), (5, 2.0), (9, 3.0)], response=Response(200, body=b"one two x")
    )
    assert list(trace.get_arrival_times(["one", "two", "lost", "x"])) == [1.0, 3.0]


def test_loads_have_documented_sizes():
    def get_size_mb(name):
        return len(create_worker(LOADS[name]).build_next_body()) / 1e6

    assert get_size_mb("agent") == pytest.approx(0.3, rel=0.1)
    assert get_size_mb("agent-10x") == pytest.approx(3, rel=0.1)
    assert get_size_mb("images-10x") == pytest.approx(19, rel=0.05)
    assert len(
        payloads.generate_source_code(LOADS["arguments-10x"].argument_lines)
    ) == pytest.approx(1e6, 0.2)


def test_image_is_valid_png():
    data = base64.b64decode(payloads.generate_image(0).data)
    side_pixels = int.from_bytes(data[16:20])
    assert len(zlib.decompress(data[41:-16])) == side_pixels * (1 + 3 * side_pixels)


def test_load_names_resolve_groups_and_reject_typos():
    assert [load.name for load in resolve_loads(["small", "stress", "soak"])] == [
        "small",
        "crowd",
        "soak",
    ]
    with pytest.raises(SetupError, match="Did you mean burst"):
        resolve_loads(["brust"])


def test_request_that_provider_rejects_is_detected():
    worker = create_worker()
    trace = simulate_request(worker, request_edit=(b'"tool_call_id":"', b'"tool_call_id":"x'))
    assert "the provider would reject the request" in worker.find_violation(trace)


@pytest.mark.parametrize("fault", [None, *FAULTS], ids=str)
def test_timed_out_response_is_not_verified(fault):
    worker = create_worker(LOADS["soak"], fault)
    trace = replace(simulate_request(worker), is_timed_out=True)
    assert worker.find_violation(trace) == "the response did not end before the timeout"
