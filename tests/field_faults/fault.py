"""The `Fault` record and the decorator that defines one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

type Json = dict[str, Any]
type Dialect = Literal["responses", "chat", "messages"]
type Stage = Literal["request", "response", "event", "output"]


@dataclass
class JsonResponse:
    """The status and JSON body of a non-streaming response."""

    status: int
    body: Json


@dataclass(frozen=True)
class Fault:
    """One reported fault. An empty `wires` means that the fault applies on every wire.

    `mutate` edits its first argument in place. Its parameters depend on `stage`:

    - `request`: the client's JSON body.
    - `response`: a `JsonResponse`, for every response that is not an event stream.
    - `event`: the JSON data of one server-sent event, and a dictionary that lasts for the stream.
      A returned list replaces the event; `[]` drops it.
    - `output`: the JSON body of a 200 response, or the JSON data of each event.
    """

    name: str
    source_url: str
    dialect: Dialect
    stage: Stage
    mutate: Callable[..., Any]
    wires: tuple[str, ...]

    def matches_model(self, model: object) -> bool:
        """Return whether `model` has the route prefix `wp-<wire>` of one of `wires`."""
        prefixes = tuple(f"wp-{wire}{separator}" for wire in self.wires for separator in "-/")
        return not prefixes or (isinstance(model, str) and model.startswith(prefixes))


def define_fault(
    source_url: str, dialect: Dialect, stage: Stage, *wires: str
) -> Callable[[Callable[..., Any]], Fault]:
    """Return a decorator that turns a function into a `Fault` named after the function."""

    def create_fault(mutate: Callable[..., Any]) -> Fault:
        name = mutate.__name__.replace("_", "-")
        return Fault(name, source_url, dialect, stage, mutate, wires)

    return create_fault
