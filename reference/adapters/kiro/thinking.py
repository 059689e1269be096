"""Extraction of the tagged block with which a model responds to a thinking instruction."""

_CLOSING_TAGS = {f"<{name}>": f"</{name}>" for name in ("thinking", "think", "reasoning")}
_MAX_LEADING_WHITESPACE = 64  # characters before the opening tag


class ThinkingSplitter:
    """Splits reasoning from text. Only a block at the start of the text is reasoning."""

    def __init__(self) -> None:
        self._buffer = ""  # a possible prefix of a tag
        self._closing_tag = ""
        self._is_after_block = False
        self._is_in_separator = False  # in the blank lines after the block

    def split_text(self, text: str) -> tuple[str, str]:
        """Return the reasoning and the visible text in the delta `text`."""
        if self._is_after_block:
            return "", self._strip_separator(text)
        text, self._buffer = self._buffer + text, ""
        if self._closing_tag:
            return self._split_block(text)
        stripped_text = text.lstrip()
        for tag, closing_tag in (
            _CLOSING_TAGS.items()
            if len(text) - len(stripped_text) <= _MAX_LEADING_WHITESPACE
            else ()
        ):
            if stripped_text.startswith(tag):
                self._closing_tag = closing_tag
                return self._split_block(stripped_text[len(tag) :])
            if tag.startswith(stripped_text):
                self._buffer = text
                return "", ""
        self._is_after_block = True
        return "", text

    def flush(self) -> tuple[str, str]:
        """Return the buffered reasoning and text at the end of the response."""
        return (self._buffer, "") if self._closing_tag else ("", self._buffer)

    def _split_block(self, text: str) -> tuple[str, str]:
        reasoning_text, separator, remainder = text.partition(self._closing_tag)
        if separator:
            self._is_after_block = self._is_in_separator = True
            return reasoning_text, self._strip_separator(remainder)
        tag_index = text.rfind("<")
        if tag_index >= 0 and self._closing_tag.startswith(text[tag_index:]):
            reasoning_text, self._buffer = text[:tag_index], text[tag_index:]
        return reasoning_text, ""

    def _strip_separator(self, text: str) -> str:
        if self._is_in_separator:
            text = text.lstrip("\r\n")
            self._is_in_separator = not text
        return text
