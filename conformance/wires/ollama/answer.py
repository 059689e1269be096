"""Parsing of an Ollama response into a neutral `Answer`."""

from conformance.model.answer import Answer, Outcome, Usage, parse_error
from conformance.model.conversation import Item
from conformance.model.json_data import as_int, as_object, as_string, parse_json
from conformance.wires.ollama.request import parse_message

STOP_REASONS: dict[str, Outcome] = {
    "stop": ("completed", None),
    "length": ("incomplete", "length"),
}


def parse_response(body: bytes) -> Answer:
    """Parse `body`, which is NDJSON or one JSON record."""
    items: list[Item] = []
    document = as_object(parse_json(body))
    for record in [document] if document else map(as_object, map(parse_json, body.splitlines())):
        if record.get("error"):
            return Answer(items, "failed", error=parse_error(record))
        items += parse_message(as_object(record.get("message")))
        if record.get("done") is True:
            done_reason = as_string(record.get("done_reason"))
            status, reason = STOP_REASONS.get(done_reason or "stop", ("incomplete", None))
            usage = Usage(as_int(record.get("prompt_eval_count")), as_int(record.get("eval_count")))
            return Answer(items, status, reason, done_reason or None, usage)
    return Answer(items)
