"""Sends a rendered response on a stream: its bytes, waits and ending."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from itertools import groupby, pairwise
from typing import assert_never

from conformance.model.http_stream import HttpStream
from conformance.model.script import Canned, Control, DuplexStep, Ending, Pause, Split, Until

# Long enough for a gateway to read the preceding data, so that writes are not coalesced.
_WRITE_DELAY_SECONDS = 0.004
_MAX_SPLIT_COUNT = 40
# After the first byte of a multi-byte character, and inside a line or event terminator.
_SPLIT_PATTERN = re.compile(rb"[\xc2-\xf4]|\r(?=\n)|\n(?=\n)")


async def skip_wait(step: Until) -> None:
    """Return immediately, without waiting for `step`."""
    return


async def send_response(
    stream: HttpStream, response: Canned, wait: Callable[[Until], Awaitable[None]] = skip_wait
) -> None:
    """Send `response` on `stream`, calling `wait` for each `Until` step."""
    stream.scripted_frames = response.scripted_frames
    if response.status:
        stream.start_response(response.status, response.headers)
    for is_data, steps in groupby(response.steps, lambda step: isinstance(step, bytes)):
        if stream.disconnected.is_set():
            return
        if is_data:
            await _write_frames(
                stream, [step for step in steps if isinstance(step, bytes)], response.split
            )
            continue
        for step in steps:
            if not isinstance(step, bytes) and await _run_control_step(stream, step, wait):
                return
    stream.finish()


async def _run_control_step(
    stream: HttpStream, step: Control, wait: Callable[[Until], Awaitable[None]]
) -> bool:
    """Run `step`, and return whether it ended the response."""
    if not isinstance(step, DuplexStep):
        stream.sent_entries.append(describe_step(step))
    match step:
        case Until():
            await wait(step)
        case Pause():
            await asyncio.sleep(step.seconds)
        case DuplexStep():
            await step.run(stream)
        case Ending.CLEAN_EOF | Ending.MID_FRAME:
            stream.finish()
        case Ending.EARLY_CLOSE:
            stream.close()
        case Ending.RESET:
            await asyncio.sleep(_WRITE_DELAY_SECONDS)
            stream.reset()
        case Ending.SILENCE:
            await stream.disconnected.wait()
        case _:
            assert_never(step)
    return isinstance(step, Ending)


def describe_step(step: Until | Pause | Ending) -> str:
    """Describe `step` for the transcript."""
    if isinstance(step, Until):
        return f"waits until the client receives {step.text!r}"
    return f"waits {step.seconds} s" if isinstance(step, Pause) else step.value


async def _write_frames(stream: HttpStream, frames: list[bytes], split: Split) -> None:
    match split:
        case Split.FRAMES:
            await stream.write(*filter(None, frames))
        case Split.ONE_WRITE:
            await stream.write(b"".join(frames))
        case Split.EVERY_BYTE:
            await stream.write(*(bytes([byte]) for frame in frames for byte in frame))
        case Split.AWKWARD:
            for chunk in _split_inside_tokens(frames):
                await stream.write(chunk)
                await asyncio.sleep(_WRITE_DELAY_SECONDS)


def _split_inside_tokens(frames: list[bytes]) -> Iterable[bytes]:
    data = b"".join(frames)
    offsets = {match.end() for match in _SPLIT_PATTERN.finditer(data)}
    start = 0
    for frame in frames:
        offsets.add(start + len(frame) // 2)
        start += len(frame)
    split_offsets = sorted(offsets - {0, len(data)})
    split_offsets = split_offsets[:: len(split_offsets) // _MAX_SPLIT_COUNT + 1]
    return (data[start:end] for start, end in pairwise([0, *split_offsets, len(data)]))
