"""Admission control: the bound on the total size of the request bodies in flight."""

import asyncio

from reference.model.errors import ProxyError
from reference.model.limits import MIB, Limits

LARGE_REQUEST_BYTES = MIB
_RETRY_AFTER_SECONDS = 5


class BytePool:
    """The bytes reserved by one size class of requests."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.reserved_bytes = 0
        self.release_event = asyncio.Event()


class Reservation:
    """One request's share of a `BytePool`, which is released when the `with` block exits."""

    def __init__(self, pool: BytePool, large_pool: BytePool, timeout_seconds: float) -> None:
        self.size_bytes = 0
        self._pool = pool
        self._large_pool = large_pool
        self._timeout_seconds = timeout_seconds

    def __enter__(self) -> Reservation:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._release_bytes()

    def _release_bytes(self) -> None:
        self._pool.reserved_bytes -= self.size_bytes
        self.size_bytes = 0
        self._pool.release_event.set()
        self._pool.release_event.clear()

    async def grow_to_size(self, size: int) -> None:
        """Reserve `size` bytes in total. Raise a 503 `ProxyError` if the pool stays full."""
        while not self.try_grow_to_size(size):
            await self._wait_for_capacity()

    def try_grow_to_size(self, size: int) -> bool:
        """Reserve `size` bytes in total, or return False if the pool for that size is full."""
        if size <= self.size_bytes:
            return True
        if size > LARGE_REQUEST_BYTES and self._pool is not self._large_pool:
            self._release_bytes()
            self._pool = self._large_pool
        if self._is_pool_full():
            return False
        self._pool.reserved_bytes += size - self.size_bytes
        self.size_bytes = size
        return True

    def _is_pool_full(self) -> bool:
        # Only other requests count. The request that grew last can then always grow again, so
        # partly read bodies cannot deadlock, and the pool overflows by at most one request.
        return self._pool.reserved_bytes - self.size_bytes >= self._pool.max_bytes

    async def _wait_for_capacity(self) -> None:
        try:
            async with asyncio.timeout(self._timeout_seconds):
                while self._is_pool_full():
                    await self._pool.release_event.wait()
        except TimeoutError:
            message = (
                f"The proxy is overloaded: other requests held {self._pool.max_bytes} bytes "
                f"for {self._timeout_seconds:g} s."
            )
            raise ProxyError(message, 503, retry_after_seconds=_RETRY_AFTER_SECONDS) from None


class AdmissionController:
    """Separate pools for small and large requests, so that large ones never delay small ones."""

    def __init__(self, limits: Limits) -> None:
        self._small_pool = BytePool(limits.small_in_flight_bytes)
        self._large_pool = BytePool(limits.in_flight_bytes)
        self._timeout_seconds = limits.queue_timeout_sec

    def create_reservation(self, headers: dict[str, str]) -> Reservation:
        """Return an empty reservation for a request with `headers`. Unknown sizes are large."""
        is_small = (
            "content-length" in headers
            and "content-encoding" not in headers
            and int(headers["content-length"]) <= LARGE_REQUEST_BYTES
        )
        pool = self._small_pool if is_small else self._large_pool
        return Reservation(pool, self._large_pool, self._timeout_seconds)
