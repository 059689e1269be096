"""Cases that restart the gateway run concurrently, and none may use it while it is down."""

import asyncio

from conformance.runner.scheduler import _SharedRestart


class FakeGateway:
    def __init__(self):
        self.is_up = True
        self.restart_count = 0
        self.shared_restart = _SharedRestart(self.restart)

    async def restart(self):
        self.is_up = False
        for _ in range(10):
            await asyncio.sleep(0)
        self.is_up, self.restart_count = True, self.restart_count + 1

    async def run_case(self, *, turn_count, delay_ticks=0):
        for _ in range(delay_ticks):
            await asyncio.sleep(0)
        async with self.shared_restart.join_group() as restart:
            for _ in range(turn_count):
                assert self.is_up
                await asyncio.sleep(0)
            await restart()
            assert self.is_up


async def test_immediate_restart_request_waits_for_other_cases():
    gateway = FakeGateway()

    await asyncio.gather(gateway.run_case(turn_count=0), gateway.run_case(turn_count=5))

    assert gateway.restart_count == 1


async def test_late_case_waits_for_restart_in_progress():
    gateway = FakeGateway()

    await asyncio.gather(
        gateway.run_case(turn_count=0), gateway.run_case(turn_count=5, delay_ticks=4)
    )

    assert gateway.restart_count == 2
