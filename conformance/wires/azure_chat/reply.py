"""The content filter annotations that Azure adds to a Chat Completions response."""

from conformance.model.json_data import Json
from conformance.model.script import Frame
from conformance.wires.openai_chat.reply import ChatRenderer
from conformance.wires.rendering import Frames

_BLANK_FIELDS: Json = {"id": "", "object": "", "created": 0, "model": ""}


def build_filter_results(*, is_filtered: bool = False) -> Json:
    """Build the result of each filter category. With `is_filtered`, one category is triggered."""
    safe_result = {"filtered": False, "severity": "safe"}
    return {
        **dict.fromkeys(("hate", "self_harm", "sexual"), safe_result),
        "violence": {"filtered": True, "severity": "high"} if is_filtered else safe_result,
    }


def build_annotation_chunk(*, is_filtered: bool = False) -> Frame:
    """Build a chunk of the asynchronous filter, which has no `delta`. `is_filtered` stops it."""
    choice = {
        "index": 0,
        "finish_reason": "content_filter" if is_filtered else None,
        "content_filter_results": build_filter_results(is_filtered=is_filtered),
        "content_filter_offsets": {"check_offset": 4, "start_offset": 0, "end_offset": 4},
    }
    return Frame(_BLANK_FIELDS | {"choices": [choice]})


def _build_prompt_results() -> Json:
    entry = {"prompt_index": 0, "content_filter_results": build_filter_results()}
    return {"prompt_filter_results": [entry]}


class AzureChatRenderer(ChatRenderer):
    """The Chat Completions renderer, with a preamble chunk and filter results."""

    def render_start(self) -> Frames:
        preamble = Frame(_BLANK_FIELDS | {"choices": []} | _build_prompt_results())
        return [self.render_frame(preamble), *super().render_start()]

    def render_document(self, stop_reason: str) -> Json:
        document = super().render_document(stop_reason)
        results = build_filter_results(is_filtered=stop_reason == "content_filter")
        document["choices"][0]["content_filter_results"] = results
        return document | _build_prompt_results()
