"""Parsing of Gemini responses."""

from dataclasses import replace

from conformance.clients.gemini.answer import parse_outcome
from conformance.codecs import sse
from conformance.model.answer import Answer
from conformance.model.conversation import Call
from conformance.model.json_data import Json, as_list, as_object, as_objects, get_path, parse_json
from conformance.wires.google.request import parse_content


def parse_response(body: bytes) -> Answer:
    """Parse the response `body`, streaming or non-streaming."""
    # Cloud Code Assist wraps each chunk.
    chunks = [as_object(record.get("response", record)) for record in _parse_records(body)]
    contents = (as_object(get_path(chunk, "candidates", 0, "content")) for chunk in chunks)
    items = [item for content in contents for item in parse_content(content | {"role": "model"})]
    has_calls = any(isinstance(item, Call) for item in items)
    return replace(parse_outcome(chunks, has_calls=has_calls), items=items)


def _parse_records(body: bytes) -> list[Json]:
    if sse.is_stream(body):
        return [event.body for event in sse.parse_events(body)]
    document = parse_json(body)
    return as_objects(as_list(document) or [document])
