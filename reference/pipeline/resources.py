"""The state that all requests of one process share."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any

from reference.config.loader import Config
from reference.model.commands import Cooldown, HttpRequest, Transport
from reference.pipeline.admission import AdmissionController
from reference.storage.artifacts import ArtifactStore
from reference.storage.responses import ResponseStore
from reference.storage.store import Store
from reference.transport.http1 import Http1Transport
lazy from reference.transport.http2 import Http2Transport


class Resources:
    """Storage, admission control, transports and background tasks."""

    def __init__(
        self, config: Config, default_transport: Callable[[], Transport] = Http1Transport
    ) -> None:
        self.store = Store(config.state_directory, config.limits.state_bytes)
        self.responses = ResponseStore(config.state_directory, config.limits.stored_response_bytes)
        self.artifacts = ArtifactStore(config.state_directory)
        self.admission = AdmissionController(config.limits)
        self.large_request_lock = asyncio.Lock()
        self.shared_tasks: dict[tuple[str, Hashable], asyncio.Task[Any]] = {}
        self.cooldown_probes: dict[Cooldown, asyncio.Event] = {}
        self._default_transport = default_transport
        self._transports: dict[Callable[[], Transport], Transport] = {}

    def get_transport(self, request: HttpRequest) -> Transport:
        """Return the transport for the HTTP version of `request`."""
        factory = Http2Transport if request.use_http2 else self._default_transport
        if factory not in self._transports:
            self._transports[factory] = factory()
        return self._transports[factory]

    async def aclose(self) -> None:
        """Cancel the background tasks, and close the transports and the store."""
        tasks = list(self.shared_tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for transport in self._transports.values():
            await transport.aclose()
        await self.responses.aclose()
        self.store.close()
