"""Enforcement of the client's constraints on a response, for providers that do not enforce them."""

import re
from collections.abc import Iterable

lazy import jsonschema_rs

from reference.model.errors import ProxyError, build_invalid_request_error
from reference.model.limits import MIB
from reference.model.request import Json, Origin, Tool
from reference.model.schemas import MAX_DEPTH, exceeds_max_depth

_MAX_REGEX_BACKTRACKS = 100_000
_MAX_REGEX_BYTES = 10 * MIB
_MAX_DETAIL_CHARACTERS = 300
# Tokenizers split at whitespace, and have no word token of more than 32 characters. Each match
# therefore costs at least one token.
_WORD_PATTERN = re.compile(r"[^\W_]\S{0,31}")


class OutputLimitError(ProxyError):
    """Aborts the upstream request once the response exceeds the client's output limit."""

    def __init__(self) -> None:
        super().__init__("The response exceeded the output token limit.")


class OutputLimit:
    """A lower bound on a response's token count, independent of its delta boundaries."""

    def __init__(self, max_tokens: int) -> None:
        self.is_exceeded = False
        self._remaining_tokens = max_tokens
        self._last_word = ""  # already counted; the next delta may continue it

    def truncate_delta(self, delta: str) -> str:
        """Count `delta`, and return the prefix of it that is within the limit."""
        carried_word, self._last_word = self._last_word, ""
        text = carried_word + delta
        self._remaining_tokens += bool(carried_word)
        for match in _WORD_PATTERN.finditer(text):
            if self._remaining_tokens == 0:
                self.is_exceeded = True
                return text[len(carried_word) : match.start()]
            self._remaining_tokens -= 1
            if match.end() == len(text):
                self._last_word = match[0]
        return delta


class StrictSchemas:
    """Validators for the `strict` tools of one request."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        """Compile the schemas of `tools`. Raises a 400 `ProxyError` for an invalid one."""
        self._validators = {tool.origin: _compile_schema(tool) for tool in tools if tool.strict}

    def find_violation(self, origin: Origin, arguments: Json) -> str | None:
        """Return why `arguments` violate the schema of the tool `origin`, or None."""
        validator = self._validators.get(origin)
        if validator is None:
            return None
        if exceeds_max_depth(arguments):
            return f"they nest more than {MAX_DEPTH} levels deep"
        try:
            validator.validate(arguments)
        except jsonschema_rs.ValidationError as error:
            path = "/".join(map(str, error.instance_path))
            return f"{error.message} at /{path}"[:_MAX_DETAIL_CHARACTERS]
        return None


def _compile_schema(tool: Tool) -> jsonschema_rs.Validator:
    regex_options = jsonschema_rs.FancyRegexOptions(_MAX_REGEX_BACKTRACKS, _MAX_REGEX_BYTES)
    try:
        # `offline` prevents retrieval of a `$ref` from a URL or a file.
        return jsonschema_rs.validator_for(
            tool.parameters, offline=True, pattern_options=regex_options, mask="the value"
        )
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        detail = str(error).partition("\n")[0][:_MAX_DETAIL_CHARACTERS]
        message = f"`strict` cannot be enforced for the tool `{tool.origin.name[:80]}`: {detail}"
        raise build_invalid_request_error(message, "strict") from None
