"""A retry for a conversation whose encrypted reasoning the provider cannot decrypt."""

import re

from msgspec import structs

from reference.model.commands import Failure, Retry
from reference.model.json_codec import decode_client_json, encode
from reference.model.request import Json

_DECRYPTION_ERROR_PATTERN = re.compile(
    r"invalid_encrypted_content|encrypted[ _]content.{0,200}(could not be (verified|decrypted)"
    r"|(not issued to this|issued to (an)?other) caller)",
    re.IGNORECASE | re.DOTALL,
)


def drop_unreadable_reasoning(failure: Failure) -> Retry | None:
    """Retry `failure` without encrypted reasoning, which only its own account can decrypt."""
    error = failure.error
    if error.status not in (400, 502) or not _DECRYPTION_ERROR_PATTERN.search(
        f"{error.code} {error.message}"
    ):
        return None
    body = decode_client_json(failure.request.body, Json)
    items = body["input"] if isinstance(body.get("input"), list) else []
    reasoning_items = [
        entry for entry in items if isinstance(entry, dict) and entry.get("type") == "reasoning"
    ]
    if not any(item.get("encrypted_content") for item in reasoning_items):
        return None  # also true after one retry, which prevents a second
    for item in reasoning_items:
        item.pop("encrypted_content", None)
        item.pop("id", None)
    return Retry(structs.replace(failure.request, body=encode(body)))
