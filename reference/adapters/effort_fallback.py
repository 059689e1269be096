"""A retry for a provider that rejects the effort `none`, on the Chat and Responses wires."""

import re

from msgspec import structs

from reference.model.commands import Failure, Retry
from reference.model.json_codec import decode_client_json, encode
from reference.model.request import Json

_EFFORT_FIELD_PATTERN = re.compile(r"reasoning[._ ]effort", re.IGNORECASE)


def drop_rejected_none_effort(failure: Failure) -> Retry | None:
    """Retry `failure` without the effort `none`, if the error names the effort field.

    Agents disable reasoning for auxiliary requests, even on a model that has no effort field.
    """
    error = failure.error
    if error.status != 400 or not _EFFORT_FIELD_PATTERN.search(f"{error.param} {error.message}"):
        return None
    body = decode_client_json(failure.request.body, Json)
    reasoning = body.get("reasoning")
    if body.get("reasoning_effort") == "none":
        del body["reasoning_effort"]
    elif isinstance(reasoning, dict) and reasoning.get("effort") == "none":
        del body["reasoning"]
    else:
        return None
    return Retry(structs.replace(failure.request, body=encode(body)))
