"""Connects an adapter to the bridge for one translated turn."""

from collections.abc import Callable
from typing import Any

from reference.adapters.base import Adapter
from reference.model.answer import Item, Sink, Writer
from reference.model.commands import Flow
from reference.model.events import Finish, Stop, Usage
from reference.model.limits import Budget
from reference.model.request import Request
from reference.model.token_estimate import estimate_input_tokens
from reference.model.tools import ToolRegistry
from reference.pipeline.bridge import Bridge
from reference.pipeline.constraints import OutputLimit, OutputLimitError, StrictSchemas
from reference.pipeline.prepare import adapt_history
lazy from reference.pipeline.search_sidecar import SearchLoop, Sidecar


def start_translation(
    adapter: Adapter[Any],
    request: Request,
    writer: Writer,
    tool_registry: ToolRegistry,
    budget: Budget,
    on_finish: Callable[[list[Item]], None] | None,
    sidecar: Sidecar | None = None,
) -> tuple[Flow[Finish], Sink]:
    """Return the flow of `adapter` for `request`, and the sink that renders it with `writer`.

    `on_finish` receives the items that were delivered to the client. `sidecar` runs web searches.
    """
    max_tokens = None
    if adapter.lacks_output_limit:
        max_tokens = request.max_output_tokens
    bridge = Bridge(
        writer,
        tool_registry,
        budget,
        stream=request.stream,
        issuer=adapter.issuer,
        used_ids=adapt_history(request, adapter),
        on_finish=on_finish,
        allows_parallel_calls=request.parallel_tool_calls is not False,
        strict_schemas=StrictSchemas(request.tools),
        output_limit=OutputLimit(max_tokens) if max_tokens else None,
    )
    sink: Sink = bridge
    if sidecar is None:
        flow = adapter.run_turn(request, budget)
    else:
        sink = search_loop = SearchLoop(bridge, sidecar, adapter, request, budget)
        flow = search_loop.run_turn()
    return _finish_at_limit(flow, request, max_tokens) if max_tokens else flow, sink


def _finish_at_limit(flow: Flow[Finish], request: Request, max_tokens: int) -> Flow[Finish]:
    try:
        return (yield from flow)
    except OutputLimitError:
        # The upstream request is aborted before the provider reports its usage.
        usage = Usage(estimate_input_tokens(request), max_tokens, extra={"estimated": True})
        return Finish(Stop.LENGTH, usage)
