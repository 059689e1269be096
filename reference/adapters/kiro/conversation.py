"""Translation of a request to Kiro's `conversationState`: alternating, non-empty turns."""

import uuid

from msgspec import Raw, Struct

from reference.adapters.kiro import tools
from reference.adapters.kiro.models import ORIGIN
from reference.adapters.signed import get_signed_reasoning
from reference.model.content import IMAGE_MARKER, build_unsupported_file_error, join_text
from reference.model.errors import build_unsupported_error
from reference.model.json_codec import encode
from reference.model.limits import MIB
from reference.model.request import (
    Assistant,
    Content,
    File,
    Image,
    Json,
    Request,
    Text,
    ToolResult,
    ToolResults,
)
from reference.model.tools import get_call_arguments

CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1000
_CONTINUE_PROMPT = "Continue."
_RESULTS_ONLY_PROMPT = "The tool results are attached."
_NO_OUTPUT_TEXT = "(no output)"
_REMINDER_PROMPT = f"Your turn is not over. Go on with the work, or call {tools.ANSWER_TOOL} now."
_IMAGE_FORMATS = {f"image/{name}": name for name in ("png", "jpeg", "gif", "webp")}
_IMAGES_PER_TURN, _IMAGES_PER_REQUEST, _MAX_IMAGE_BYTES = 20, 100, 18 * MIB


class _UserTurn(Struct):
    texts: list[str] = []
    images: list[Image] = []
    results: list[Json] = []


class Conversation:
    """The state of one turn. `id` is generated, and replaced by any that the service returns."""

    def __init__(self, request: Request, model: str, thinking_instruction: str) -> None:
        self.id = str(uuid.uuid4())
        self.input_tokens = 0  # an estimate for the state that was last encoded
        self._model = model
        self._tools, instructions = tools.declare_tools(request)
        self._thinking_instruction = thinking_instruction
        # User turns surround assistant turns, so there is always one more of them.
        self._user_turns = [_UserTurn([*(part.text for part in request.system), *instructions])]
        self._assistant_turns: list[Json] = []
        for message in request.messages:
            if isinstance(message, Assistant):
                self._add_assistant(message)
            elif isinstance(message, ToolResults):
                self._user_turns[-1].results += [
                    self._build_result(result) for result in message.results
                ]
            else:
                self._user_turns[-1].texts += self._extract_images(message.parts)
        self._drop_excess_images()

    @property
    def offers_answer_tool(self) -> bool:
        return bool(self._tools)

    def append_reminder(self, progress: str) -> None:
        """Prepare the continuation. Without visible `progress`, the user's turn stays the last."""
        self._add_assistant(Assistant([Text(progress)]))
        self._user_turns[-1].texts.append(_REMINDER_PROMPT)
        self._thinking_instruction = ""

    def encode_state(self) -> Raw:
        """Return the `conversationState` JSON, and update `input_tokens`."""
        *previous_turns, last_turn = self._user_turns
        history = []
        for user_turn, assistant_turn in zip(previous_turns, self._assistant_turns, strict=True):
            history += [
                self._build_user_entry(user_turn),
                {"assistantResponseMessage": assistant_turn},
            ]
        prefix = "" if last_turn.results else self._thinking_instruction
        state = {
            "chatTriggerType": "MANUAL",
            "conversationId": self.id,
            "currentMessage": self._build_user_entry(last_turn, prefix, self._tools),
        }
        data = encode(state | {"history": history} if history else state)
        image_sizes = [
            len(image.data) for user_turn in self._user_turns for image in user_turn.images
        ]
        character_count = len(data) - sum(image_sizes)
        self.input_tokens = (
            character_count // CHARACTERS_PER_TOKEN + len(image_sizes) * _TOKENS_PER_IMAGE
        )
        return Raw(data)

    def _add_assistant(self, message: Assistant) -> None:
        text, calls = join_text(message.parts, "\n\n"), message.calls
        if not (calls or text.strip()):
            return
        turn: Json = {"content": text}
        if calls:
            turn["toolUses"] = [
                {"toolUseId": call.id, "name": call.name, "input": get_call_arguments(call)}
                for call in calls
            ]
        reasoning_text, state = get_signed_reasoning(message)
        if state is not None and state.redacted:
            turn["reasoningContent"] = {"redactedContent": state.data}
        elif state is not None:
            turn["reasoningContent"] = {
                "reasoningText": {"text": reasoning_text, "signature": state.data}
            }
        self._assistant_turns.append(turn)
        self._user_turns.append(_UserTurn())

    def _extract_images(self, parts: list[Content] | list[Text]) -> list[str]:
        """Attach the images in `parts` to the last user turn, and return the texts."""
        for part in parts:
            if isinstance(part, File):
                raise build_unsupported_file_error(part)
            if isinstance(part, Image):
                if part.media_type not in _IMAGE_FORMATS:
                    feature = f"image input ({part.media_type or 'by URL'})"
                    raise build_unsupported_error(
                        feature, "Kiro accepts inline PNG, JPEG, GIF and WebP"
                    )
                self._user_turns[-1].images.append(part)
        return [part.text for part in parts if isinstance(part, Text)]

    def _build_result(self, result: ToolResult) -> Json:
        text = "\n".join(self._extract_images(result.parts))
        if not text.strip():
            text = IMAGE_MARKER if Image in map(type, result.parts) else _NO_OUTPUT_TEXT
        status = "error" if result.is_error else "success"
        return {"toolUseId": result.call_id, "status": status, "content": [{"text": text}]}

    def _drop_excess_images(self) -> None:
        """Replace the oldest images with markers, so that a long session stays within limits."""
        image_count = total_bytes = 0
        for user_turn in reversed(self._user_turns):
            retained_count = 0
            for image in reversed(user_turn.images[-_IMAGES_PER_TURN:]):
                image_count, total_bytes = image_count + 1, total_bytes + len(image.data)
                if total_bytes > _MAX_IMAGE_BYTES and image_count == 1:
                    raise build_unsupported_error(
                        "image input", "Kiro accepts at most 18 MiB of base64"
                    )
                retained_count += (
                    image_count <= _IMAGES_PER_REQUEST and total_bytes <= _MAX_IMAGE_BYTES
                )
            dropped_count = len(user_turn.images) - retained_count
            user_turn.texts += [IMAGE_MARKER] * dropped_count
            del user_turn.images[:dropped_count]

    def _build_user_entry(
        self, user_turn: _UserTurn, prefix: str = "", specifications: list[Json] | None = None
    ) -> Json:
        text = "\n\n".join(user_turn.texts)
        if not text or text.isspace():
            text = (
                _RESULTS_ONLY_PROMPT
                if user_turn.results
                else IMAGE_MARKER
                if user_turn.images
                else _CONTINUE_PROMPT
            )
        content = f"{prefix}\n\n{text}" if prefix else text
        message: Json = {"content": content, "modelId": self._model, "origin": ORIGIN}
        if user_turn.images:
            message["images"] = [
                {"format": _IMAGE_FORMATS[image.media_type], "source": {"bytes": image.data}}
                for image in user_turn.images
            ]
        context = {"toolResults": user_turn.results, "tools": specifications}
        if context := {name: value for name, value in context.items() if value}:
            message["userInputMessageContext"] = context
        return {"userInputMessage": message}
