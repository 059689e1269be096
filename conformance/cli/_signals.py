"""Cleanup on SIGTERM and SIGHUP."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def interrupt_on_termination() -> Iterator[list[int]]:
    """Handle SIGTERM and SIGHUP like SIGINT, and yield the list of those received.

    A signal that is already ignored, as under `nohup`, remains ignored.
    """
    received_signals: list[int] = []

    def handle_signal(signal_number: int, frame: FrameType | None) -> None:
        received_signals.append(signal_number)
        # Shells and process managers repeat the signal, which must not abort the cleanup.
        if len(received_signals) > 1:
            return
        # While an event loop runs, asyncio's SIGINT handler cancels the main task.
        sigint_handler = signal.getsignal(signal.SIGINT)
        if not callable(sigint_handler):
            raise KeyboardInterrupt
        sigint_handler(signal.SIGINT, frame)

    is_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        for signal_number in (signal.SIGTERM, signal.SIGHUP):
            if is_main_thread and signal.getsignal(signal_number) is signal.SIG_DFL:
                signal.signal(signal_number, handle_signal)
                stack.callback(signal.signal, signal_number, signal.SIG_DFL)
        yield received_signals
