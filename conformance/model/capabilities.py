"""Capabilities of wires and client dialects."""

from enum import Flag, auto


class Can(Flag):
    """Capability flags. A contract runs on the wires and dialects that have all of its `needs`."""

    NOTHING = 0
    # Request capabilities
    SYSTEM_ROLE = auto()  # system text is separate from user text
    CALL_HISTORY = auto()  # past calls and results are structured, not serialized as text
    CALL_IDS = auto()  # results reference calls by id
    ERROR_RESULTS = auto()  # a result can be flagged as a failure
    IMAGES = auto()
    RESULT_IMAGES = auto()  # an image can accompany a tool result
    REMOTE_IMAGES = auto()
    DOCUMENTS = auto()
    SAMPLING = auto()  # temperature and top_p
    OWN_SAMPLING = auto()  # the provider applies its defaults if sampling parameters are absent
    TOKEN_LIMIT = auto()
    STOP_SEQUENCES = auto()
    EFFORT = auto()
    FORCED_TOOLS = auto()  # tool choice "required", or a named tool
    SINGLE_CALL = auto()  # parallel calls can be disabled
    STRICT_TOOLS = auto()
    FULL_SCHEMAS = auto()  # tool schemas may use all of JSON Schema
    OUTPUT_SCHEMA = auto()
    JSON_MODE = auto()
    CREDENTIAL = auto()  # the API key is sent to a loopback provider
    # Response capabilities
    REASONING = auto()
    SIGNED_REASONING = auto()
    REDACTED_REASONING = auto()
    SIGNED_CALLS = auto()
    PARTIAL_ARGUMENTS = auto()  # arguments are text, so they can be truncated or malformed
    INTERLEAVED_CALLS = auto()
    TERMINAL_RECORD = auto()  # every stream has one, so a clean EOF without it is a truncation
    END_AFTER_CALLS = auto()  # the stream ends after tool calls instead of waiting for results
    EXACT_NUMBERS = auto()  # integers in arguments are not encoded as doubles
    LENGTH_STOP = auto()
    FILTER_STOP = auto()
    USAGE = auto()
    CACHE_USAGE = auto()
    CACHE_WRITE_USAGE = auto()
    REASONING_USAGE = auto()
    KEEP_ALIVE = auto()
    TEXT_FRAMING = auto()  # SSE or NDJSON, where lines may end in CRLF
    PUBLIC_ERRORS = auto()  # error text never quotes the request, so it is safe to forward
    RETRY_AFTER = auto()  # a rate limit is an HTTP 429 that can carry the header
    QUOTA_ERROR = auto()  # quota exhaustion is distinguishable from a rate limit
    OVERFLOW_ERROR = auto()  # context overflow has a distinct error
    WEB_SEARCH = auto()  # the provider executes a search tool and reports its queries
    CITATIONS = auto()  # text can cite a URL
