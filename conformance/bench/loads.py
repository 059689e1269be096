"""The load definitions: request content, response content and concurrency."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from conformance.model.capabilities import Can
from conformance.model.suggestions import check_names

TENFOLD_SUFFIX = "-10x"


class Method(Enum):
    """How a load is measured."""

    START = auto()  # launches, each with one request
    SATURATION = auto()  # each worker sends its next request as soon as it has a response
    FIRST_TOKEN = auto()  # one request at a time
    PACED = auto()  # one slow stream per worker
    CONCURRENT_STREAMS = auto()  # the same, once, after a restart
    SOAK = auto()  # a fixed number of requests, some of which fail


@dataclass(frozen=True)
class Load:
    """A benchmark load. `padding_bytes` enlarges some failed and cancelled requests."""

    name: str
    method: Method = Method.SATURATION
    worker_count: int = 1
    history_call_count: int = 0
    image_count: int = 0
    stream: bool = True
    reasoning_delta_count: int = 0
    text_delta_count: int = 0
    argument_lines: int = 0
    delta_interval_seconds: float = 0.0
    request_count: int = 0
    padding_bytes: int = 0

    @property
    def needs(self) -> Can:
        reasoning = Can.REASONING if self.reasoning_delta_count else Can.NOTHING
        return reasoning | (Can.IMAGES if self.image_count else Can.NOTHING)

    def scale_tenfold(self) -> Load:
        """Return a copy with ten times the content."""
        return replace(
            self,
            name=self.name + TENFOLD_SUFFIX,
            history_call_count=10 * self.history_call_count,
            image_count=10 * self.image_count,
            reasoning_delta_count=10 * self.reasoning_delta_count,
            text_delta_count=10 * self.text_delta_count,
            argument_lines=10 * self.argument_lines,
        )


_AGENT_LOAD = Load("agent", worker_count=4, history_call_count=60, text_delta_count=200)
_BURST_LOAD = Load("burst", worker_count=2, text_delta_count=2000)
_SCALABLE_LOADS = [
    _AGENT_LOAD,
    _BURST_LOAD,
    replace(_AGENT_LOAD, name="whole", stream=False),
    Load("reasoning", worker_count=2, reasoning_delta_count=2000, text_delta_count=20),
    Load("arguments", worker_count=2, argument_lines=1800),
    Load("images", worker_count=2, image_count=2, text_delta_count=20),
]
LOAD_GROUPS = {
    "core": [
        Load("start", Method.START, text_delta_count=3),
        Load("small", worker_count=8, text_delta_count=20),
        _AGENT_LOAD,
        _BURST_LOAD,
        Load(
            "paced",
            Method.PACED,
            worker_count=100,
            text_delta_count=150,
            delta_interval_seconds=0.02,
        ),
        Load("first-small", Method.FIRST_TOKEN, text_delta_count=3, delta_interval_seconds=0.003),
        Load(
            "first-agent",
            Method.FIRST_TOKEN,
            history_call_count=60,
            text_delta_count=3,
            delta_interval_seconds=0.003,
        ),
    ],
    "wide": [
        load for base_load in _SCALABLE_LOADS for load in (base_load, base_load.scale_tenfold())
    ],
    "stress": [
        Load(
            "crowd",
            Method.CONCURRENT_STREAMS,
            worker_count=1000,
            text_delta_count=60,
            delta_interval_seconds=0.1,
        ),
        Load(
            "soak",
            Method.SOAK,
            worker_count=24,
            text_delta_count=20,
            request_count=50_000,
            padding_bytes=4_000_000,
        ),
    ],
}
LOADS = {load.name: load for group in LOAD_GROUPS.values() for load in group}
LOAD_NAMES = (*LOAD_GROUPS, *LOADS)


def resolve_loads(names: Iterable[str]) -> list[Load]:
    """Return the loads for the load or group `names`. Raise `SetupError` for an unknown name."""
    check_names("The load", names, LOAD_NAMES)
    loads = (load for name in names for load in LOAD_GROUPS.get(name) or [LOADS[name]])
    return list(dict.fromkeys(loads))
