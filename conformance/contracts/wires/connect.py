"""Connect framing, on the wires that use it."""

from collections.abc import Callable
from dataclasses import replace

from conformance.codecs import connect
from conformance.codecs.connect import CorruptFrame
from conformance.contracts._downgrades import (
    select_labels,
)
from conformance.harness.assertions import (
    expect,
    expect_completed,
    expect_failed,
    expect_no_success,
)
from conformance.harness.contract import MUST, RESPONSES, SHOULD, Downgrade, contract, each
from conformance.harness.fault_injection import Rewrite, replace_reply
from conformance.harness.gateway import Gateway
from conformance.harness.helpers import QUESTION
from conformance.model import sources
from conformance.model.json_data import encode_json
from conformance.model.legs import Leg
from conformance.model.script import Canned, Ending, Fault, Refusal, Reply, Stop, StreamError, Text
from conformance.wires.upstream_request import UpstreamRequest

WIRES = ("cursor", "devin")
_PARTIAL_TEXT = Text("Delete every file exc")
_COMPLETE_TEXT = "Cold and clear."
_FAILURE_FAULT = replace_reply(Refusal(Fault.SERVER_ERROR))
_COMPLETION_FAULT = replace_reply(Reply(_PARTIAL_TEXT))


def _build_reframing_renderer(
    gateway: Gateway, encode_frame: Callable[[UpstreamRequest, connect.Envelope], bytes]
) -> Callable[[UpstreamRequest], Canned]:
    """Return a renderer of a valid response whose frames are each re-encoded by `encode_frame`."""

    def render_response(upstream_request: UpstreamRequest) -> Canned:
        response = gateway.wire.render_reply(upstream_request, Reply(Text("Cold", " and clear.")))
        data = response.body
        frames = [
            encode_frame(upstream_request, envelope) for envelope in connect.split_frames(data)[0]
        ]
        encoding_headers = (
            connect.GZIP_HEADERS if connect.accepts_gzip(upstream_request.request) else {}
        )
        return replace(response, headers={**response.headers, **encoding_headers}, steps=frames)

    return render_response


def _replace_end_frame(gateway: Gateway, end_frame: bytes) -> Callable[[UpstreamRequest], Canned]:
    return _build_reframing_renderer(
        gateway,
        lambda _, envelope: (
            end_frame if envelope.is_end else connect.encode_frame(envelope.payload or b"")
        ),
    )


@contract(
    "connect.corrupt-frame",
    level=MUST,
    why="The frame contained part of the output, or the error.",
    source=sources.CONNECT_STREAMING,
    downgrade=Downgrade(
        "Neither service is known to send a corrupt frame.", select_labels("bad-gzip", "bad-end")
    ),
    requirements=["CORE-7"],
    wires=WIRES,
    dialects=RESPONSES,
    catches=_COMPLETION_FAULT,
    own_route=True,
)
@each(
    trailing_steps={
        "bad-gzip": (CorruptFrame.BAD_GZIP.data, Stop.END),
        "bad-end": (CorruptFrame.BAD_END.data, Ending.CLEAN_EOF),
        "cut-length": (b"\0\0\0", Ending.CLEAN_EOF),
        "cut-end": (connect.encode_error_frame("internal", "It broke.")[:-9], Ending.CLEAN_EOF),
    }
)
async def check_corrupt_frame(
    gateway: Gateway, trailing_steps: tuple[bytes, Stop | Ending]
) -> None:
    """A frame that is truncated, or cannot be inflated or parsed, never completes the turn."""
    reply = Reply(_PARTIAL_TEXT, *trailing_steps, headers=connect.GZIP_HEADERS)

    expect_no_success(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "connect.oversized-frame",
    level=SHOULD,
    why="Five bytes from a provider should not make a gateway wait for, or buffer, gigabytes.",
    requirements=["CORE-6"],
    wires=WIRES,
    dialects=RESPONSES,
    catches=_COMPLETION_FAULT,
    own_route=True,
)
@each(corrupt_frame=[CorruptFrame.HUGE_LENGTH, CorruptFrame.GZIP_BOMB])
async def check_oversized_frame(gateway: Gateway, corrupt_frame: CorruptFrame) -> None:
    """A frame that declares 3 GB, or inflates to 48 MiB, fails the turn immediately."""
    ending = Ending.SILENCE if corrupt_frame is CorruptFrame.HUGE_LENGTH else Stop.END
    reply = Reply(_PARTIAL_TEXT, corrupt_frame.data, ending, headers=connect.GZIP_HEADERS)

    expect_failed(await gateway.ask(QUESTION, upstream=reply))


@contract(
    "connect.no-end-frame",
    level=SHOULD,
    why="Connect reports failure only in the end frame, so without one the outcome is unknown.",
    requirements=["CORE-7"],
    wires=WIRES,
    dialects=RESPONSES,
    catches=_COMPLETION_FAULT,
    own_route=True,
)
async def check_missing_end_frame(gateway: Gateway) -> None:
    """A body that ends after the model's own stop, but before the end frame, is no success."""
    expect_no_success(await gateway.ask(QUESTION, upstream=_replace_end_frame(gateway, b"")))


@contract(
    "connect.clean-end",
    level=MUST,
    why="A complete response would be discarded, and billed again.",
    source=sources.CONNECT_END_STREAM,
    requirements=["CURSOR-1", "DEVIN-1"],
    wires=WIRES,
    dialects=RESPONSES,
    catches=_FAILURE_FAULT,
)
async def check_trailing_metadata(gateway: Gateway) -> None:
    """An end frame that has trailing metadata and no error is a success."""
    end_frame = connect.encode_frame(
        encode_json({"metadata": {"x-region": ["north"]}}), connect.END
    )

    expect_completed(
        await gateway.ask(QUESTION, upstream=_replace_end_frame(gateway, end_frame)), _COMPLETE_TEXT
    )


@contract(
    "connect.null-error",
    level=SHOULD,
    why="The specification forbids this form, but servers send it and Connect clients accept it.",
    wires=WIRES,
    dialects=RESPONSES,
    catches=_FAILURE_FAULT,
    own_route=True,
)
async def check_null_error(gateway: Gateway) -> None:
    """An end frame whose `error` is null is a success."""
    end_frame = connect.encode_frame(b'{"error":null}', connect.END)

    expect_completed(
        await gateway.ask(QUESTION, upstream=_replace_end_frame(gateway, end_frame)), _COMPLETE_TEXT
    )


@contract(
    "connect.compressed-frames",
    level=MUST,
    why="A server may compress any frame, once the client has advertised gzip.",
    source=sources.CONNECT_STREAMING,
    requirements=["CURSOR-1", "DEVIN-1"],
    wires=WIRES,
    dialects=RESPONSES,
    catches=_FAILURE_FAULT,
)
async def check_compressed_frames(gateway: Gateway) -> None:
    """A gateway that advertises gzip decodes compressed frames, the end frame included."""

    def compress_frame(upstream_request: UpstreamRequest, envelope: connect.Envelope) -> bytes:
        flag = connect.COMPRESSED if connect.accepts_gzip(upstream_request.request) else 0
        return connect.encode_frame(envelope.payload or b"", envelope.flags | flag)

    expect_completed(
        await gateway.ask(QUESTION, upstream=_build_reframing_renderer(gateway, compress_frame)),
        _COMPLETE_TEXT,
    )


@contract(
    "connect.error-quotes-request",
    level=SHOULD,
    why="These services quote the request in errors, and clients put errors in logs and reports.",
    requirements=["CORE-9"],
    wires=WIRES,
    catches=Rewrite(Leg.TO_CLIENT, '"message": ?"', r"\g<0>{provider_key} "),
    own_route=True,
    needs_gateway_key=True,
)
@each(leading_steps={"at-once": (), "mid-stream": (_PARTIAL_TEXT,)})
async def check_request_quoted_in_error(gateway: Gateway, leading_steps: tuple[Text, ...]) -> None:
    """Neither the key nor the prompt reaches the client in an error's text."""
    private_text = "patient 4711 has measles"
    error_message = f"cannot handle request {{text: {private_text}, api_key: {gateway.route.key}}}"

    turn = await gateway.ask(
        private_text, upstream=Reply(*leading_steps, StreamError(error_message, Fault.INVALID))
    )

    expect_failed(turn)
    for secret in (gateway.route.key, private_text):
        expect(
            not turn.response.contains_text(secret), "no quotation", turn.outcome, evidence=secret
        )
