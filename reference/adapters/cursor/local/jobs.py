"""The type of a function that handles an exec request."""

from collections.abc import Awaitable, Callable
from typing import Any

from reference.adapters.cursor.local.local_pb2 import Result

# It receives the request's payload. `OSError` and `ValueError` are reported to the model.
Job = Callable[[Any], Awaitable[list[Result]]]
