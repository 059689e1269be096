"""The driver's side of a full-duplex exchange."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Any

from reference.model.commands import DuplexParser, Flow, Output, Perform, Send, Stream, Timer
from reference.model.errors import build_truncation_error
from reference.model.events import Finish


class Duplex:
    """Serialises reads, timers and background results into `parser` until it yields `Finish`."""

    def __init__(
        self,
        stream: Stream,
        parser: DuplexParser,
        run_flow: Callable[[Flow[Any]], Awaitable[Any]],
        apply_outputs: Callable[[Iterable[Output], Duplex], Awaitable[Finish | None]],
    ) -> None:
        self._stream = stream
        self._parser = parser
        self._run_flow = run_flow
        self._apply_outputs = apply_outputs
        self._parser_lock = asyncio.Lock()
        self._outcome: asyncio.Future[Finish] = asyncio.get_running_loop().create_future()
        self._timers: dict[str, tuple[Timer, asyncio.TimerHandle]] = {}
        self._queue_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._tasks: set[asyncio.Task[None]] = set()

    async def run_exchange(self) -> Finish:
        """Run the exchange and return its `Finish`, or raise its first error."""
        self._spawn_task(self._read_stream)
        try:
            return await self._outcome
        finally:
            for _, handle in self._timers.values():
                handle.cancel()
            self._timers.clear()  # a fired handle references `self`
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def handle_output(self, output: Send | Timer | Perform) -> None:
        """Write, schedule or start the parser's `output`."""
        if isinstance(output, Send):
            await self._stream.write(output.data)
        elif isinstance(output, Perform):
            self._spawn_task(partial(self._run_background_flow, output))
        else:
            self._set_timer(output)

    def _spawn_task(self, operation: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def run_and_capture_error() -> None:
            try:
                await operation()
            except Exception as error:
                if not self._outcome.done():
                    self._outcome.set_exception(error)

        task = asyncio.create_task(run_and_capture_error())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _call_parser(self, produce_outputs: Callable[[], Iterable[Output]]) -> None:
        async with self._parser_lock:
            if not self._outcome.done():
                finish = await self._apply_outputs(produce_outputs(), self)
                if finish is not None and not self._outcome.done():
                    self._outcome.set_result(finish)

    async def _read_stream(self) -> None:
        await self._call_parser(self._parser.start)
        while data := await self._stream.read():
            await self._call_parser(partial(self._parser.feed, data))
        await self._call_parser(self._close_parser)

    def _close_parser(self) -> Iterator[Output]:
        yield from self._parser.close()
        raise build_truncation_error()

    async def _run_background_flow(self, perform: Perform) -> None:
        async with (
            nullcontext() if perform.queue_name is None else self._queue_locks[perform.queue_name]
        ):
            outputs = await self._run_flow(perform.flow)
        await self._call_parser(lambda: outputs or ())

    def _set_timer(self, timer: Timer) -> None:
        if previous_timer := self._timers.pop(timer.name, None):
            previous_timer[1].cancel()
        if timer.delay_seconds is not None:
            call_parser = partial(self._call_parser, partial(self._expire_timer, timer))
            loop = asyncio.get_running_loop()
            handle = loop.call_later(timer.delay_seconds, self._spawn_task, call_parser)
            self._timers[timer.name] = timer, handle

    def _expire_timer(self, timer: Timer) -> Iterable[Output]:
        # The timer may have been replaced while this call waited for the parser lock.
        if timer.name not in self._timers or self._timers[timer.name][0] is not timer:
            return ()
        del self._timers[timer.name]
        return self._parser.handle_timer(timer.name)
