"""Selection of `num_ctx`, the context size that Ollama allocates for a request."""

import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from reference.adapters.base import Model
from reference.model.commands import Flow
from reference.model.errors import ProxyError
from reference.model.json_codec import encode
from reference.model.names import compute_digest
from reference.model.request import Json
from reference.model.settings import Settings, get_for_model

# A change of `num_ctx` reloads the model, so there are few sizes.
CONTEXT_SIZES = (8_192, 32_768, 131_072, 524_288, 2_097_152)
_BYTES_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 1_024
_DEFAULT_OUTPUT_TOKENS = 4_096
_KEEP_ALIVE_DURATION_SECONDS = 300  # Ollama's default time until it unloads an idle model
_MAX_MODEL_COUNT = 256  # clients choose the model names


class _LoadedModel(Struct, frozen=True):
    context_size: int
    max_context_size: int | None
    expires_at: float


def estimate_token_count(body: Json) -> int:
    """Return an estimate of the prompt and output tokens of the `/api/chat` request `body`."""
    messages = [{**message, "images": None} for message in body["messages"]]
    image_count = sum(len(message.get("images", ())) for message in body["messages"])
    text_tokens = len(encode([messages, body.get("tools")])) // _BYTES_PER_TOKEN
    output_tokens: int = body["options"].get("num_predict", _DEFAULT_OUTPUT_TOKENS)
    return text_tokens + image_count * _TOKENS_PER_IMAGE + output_tokens


class ContextSizer:
    """Selects context sizes. A model's size does not shrink while it is presumably loaded."""

    def __init__(self, settings: Settings, fetch_model: Callable[[str], Flow[Model]]) -> None:
        self._settings = settings
        self._fetch_model = fetch_model
        self._loaded_models: OrderedDict[str, _LoadedModel] = OrderedDict()

    def select_size(self, model: str, token_count: int) -> Flow[int]:
        """Return the smallest size that fits `token_count`, up to the length of `model`."""
        size = next((size for size in CONTEXT_SIZES if size >= token_count), CONTEXT_SIZES[-1])
        max_size = get_for_model(self._settings.model_context_windows, model)
        max_size = max_size or self._settings.context_window
        model_key = compute_digest(model, 32)
        loaded_model = self._loaded_models.get(model_key)
        if loaded_model and loaded_model.expires_at > time.monotonic():
            size, max_size = max(size, loaded_model.context_size), loaded_model.max_context_size
        # Ollama clamps `num_ctx` to the model's length, so the lookup may fail or be skipped.
        if max_size is None and size > CONTEXT_SIZES[0]:
            with suppress(ProxyError):
                max_size = (yield from self._fetch_model(model)).context_window
        size = min(size, max_size or size)
        expires_at = time.monotonic() + _KEEP_ALIVE_DURATION_SECONDS
        self._loaded_models[model_key] = _LoadedModel(size, max_size, expires_at)
        self._loaded_models.move_to_end(model_key)
        if len(self._loaded_models) > _MAX_MODEL_COUNT:
            self._loaded_models.popitem(last=False)
        return size
