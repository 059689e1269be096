"""Claude Code's attribution block, which opens its system prompt.

Its checksum can change on every request. Anthropic removes the block, but any other provider would
treat it as the start of the prompt, and its prefix cache would never hit.
"""

import re

_ATTRIBUTION_PATTERN = re.compile(r"\Ax-anthropic-billing-header:( [\w-]+=[^;\n]*;)*\s*")


def remove_attribution(text: str) -> str:
    """Return the system `text` without a leading attribution line."""
    return _ATTRIBUTION_PATTERN.sub("", text)


def is_claude_model(model: str) -> bool:
    """Return whether `model` is Anthropic's, and not another vendor's on the Messages wire."""
    return any(name in model.lower() for name in ("claude", "opus", "sonnet", "haiku", "fable"))
