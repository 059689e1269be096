"""The model list: configured models and discovered models."""

import asyncio
import logging
import time
from typing import Any

from reference.adapters.base import Adapter, Model
from reference.model.commands import Flow, Gather, Once
from reference.model.request import Json
from reference.model.settings import get_for_model
from reference.pipeline.driver import Driver
from reference.pipeline.resources import Resources

TIMEOUT_SECONDS = 15
MAX_CONCURRENCY = 32
MAX_MODELS = 2000
RETRY_DELAY_SECONDS = 10
logger = logging.getLogger(__name__)


class Catalog:
    """A cache of the models of `adapters`."""

    def __init__(self, adapters: list[Adapter[Any]], resources: Resources) -> None:
        self._adapters = adapters
        self._resources = resources
        self._expiry_times: dict[str, float] = {}

    async def list_entries(self) -> list[Json]:
        """Refresh expired lists and return one `/v1/models` entry for each model."""
        now = time.monotonic()
        stale_adapters = (
            adapter
            for adapter in self._adapters
            if adapter.settings.live_models and self._expiry_times.get(adapter.name, 0) <= now
        )

        async def run_worker() -> None:
            for adapter in stale_adapters:
                await Driver(self._resources, adapter).run_flow(self._join_discovery(adapter))

        workers = [asyncio.create_task(run_worker()) for _ in range(MAX_CONCURRENCY)]
        try:
            await asyncio.wait(workers, timeout=TIMEOUT_SECONDS)
        finally:
            for worker in workers:
                worker.cancel()
        return [entry for adapter in self._adapters for entry in self._build_entries(adapter)]

    def _join_discovery(self, adapter: Adapter[Any]) -> Flow[None]:
        yield Once("catalog", self._discover_models(adapter))

    def _discover_models(self, adapter: Adapter[Any]) -> Flow[None]:
        """Refresh the models of `adapter`. On failure, retain the previous list."""
        (models,) = yield Gather([adapter.list_models()], 1, TIMEOUT_SECONDS)
        if models is None:
            logger.warning("could not list the models of %r", adapter.name)
        else:
            adapter.listed_models = {model.id: model for model in models[:MAX_MODELS]}
        ttl_seconds = RETRY_DELAY_SECONDS if models is None else adapter.model_list_ttl_seconds
        self._expiry_times[adapter.name] = time.monotonic() + ttl_seconds

    def _build_entries(self, adapter: Adapter[Any]) -> list[Json]:
        settings = adapter.settings
        models = {name: Model(name) for name in settings.models}
        models |= adapter.listed_models
        entries = []
        for model in models.values():
            entry: Json = {"id": f"{adapter.name}/{model.id}", "object": "model", "created": 0}
            entry["owned_by"] = adapter.name
            configured_window = get_for_model(settings.model_context_windows, model.id)
            if (
                context_window := configured_window
                or model.context_window
                or settings.context_window
            ):
                entry["context_window"] = context_window
            if model.vision is not None:
                entry["input_modalities"] = ["text", "image"] if model.vision else ["text"]
            entries.append(entry)
        return entries
