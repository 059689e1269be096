"""Reasoning replay for wires that allow one signed reasoning block per assistant message."""

from reference.model.request import Assistant, Reasoning, State


def get_signed_reasoning(message: Assistant) -> tuple[str, State | None]:
    """Return the first state in `message`, which may follow its text, and the prior reasoning."""
    text = ""
    for part in message.parts:
        if type(part) is Reasoning:
            text += part.text
            if part.state is not None:
                return text, part.state
    return text, None
