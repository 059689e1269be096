"""Groq's `executed_tools`, which reports the tools that its compound models run."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from reference.adapters.annotations import Annotation
from reference.model.events import Event, SearchCall, Source
from reference.model.search import render_hosted_output
from reference.model.tools import parse_arguments


class _SearchResults(Struct):
    results: list[Annotation] | None = None


class ExecutedTool(Struct):
    """One execution. It is sent when it starts, and again with its `output`."""

    type: str = ""
    arguments: str = ""
    output: str | None = None
    search_results: _SearchResults | None = None


def read_executed_tools(tools: Iterable[ExecutedTool]) -> Iterator[Event]:
    """Yield the events for the finished executions in `tools`."""
    for tool in tools:
        pages = (tool.search_results or _SearchResults()).results
        if tool.output and pages:
            query = str((parse_arguments(tool.arguments) or {}).get("query", ""))
            sources = [Source(page.url, page.title or "") for page in pages if page.url]
            yield SearchCall([query], sources)
        elif tool.output:
            yield from render_hosted_output(tool.type, tool.output)
