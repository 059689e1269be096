"""The content of the loads: an agent's history, images and deltas."""

import base64
import random
import struct
import zlib
from itertools import cycle, islice

from conformance.model.conversation import Call, Item, Media, Tool, result

_WORDS = (" a", " gateway", " relays", " crème", ' "each"', " word", ".\n", " 東京")
_IMAGE_SIDE_PIXELS = 484  # 0.94 MB as base64, so that twenty just fit in a request to Kiro
_PARAMETER_NAMES = ("cmd", "workdir", "shell", "reason", "timeout")

# Terminates every tool result, so that results can be counted in any wire format.
RESULT_END = "END-OF-RESULT"
INSTRUCTIONS = "You work in a repository. Look first, change little, test.\n" * 330
TOOLS = [
    Tool(
        f"tool_{index:02}",
        "Starts a program and gives back its output. " * 12,
        {
            "type": "object",
            "properties": {
                name: {"type": "string", "description": f"Which {name} this call is to have."}
                for name in _PARAMETER_NAMES
            },
            "required": ["cmd"],
            "additionalProperties": False,
        },
    )
    for index in range(15)
]


def generate_words(delta_count: int) -> list[str]:
    """Return `delta_count` text deltas."""
    return list(islice(cycle(_WORDS), delta_count))


def generate_source_code(line_count: int, seed: int = 0) -> str:
    """Return `line_count` 50-byte lines with quotes, tabs and accents, varied by `seed`."""
    return "".join(
        f'{line_index:4}\tentry_{seed}_{line_index} = table.get("name", None)  # ø\n'
        for line_index in range(line_count)
    )


def build_tool_history(call_count: int) -> list[Item]:
    """Return `call_count` tool calls, each followed by its result."""
    items: list[Item] = []
    for index in range(call_count):
        arguments = {"cmd": f"head -n 80 src/part_{index}.py", "workdir": "repo"}
        call = Call(TOOLS[index % len(TOOLS)].name, arguments)
        items += call, result(call, generate_source_code(80, index) + RESULT_END)
    return items


def generate_image(seed: int) -> Media:
    """Return a valid, incompressible PNG of noise generated from `seed`."""
    rng = random.Random(seed)
    rows = b"".join(
        b"\0" + rng.randbytes(3 * _IMAGE_SIDE_PIXELS) for _ in range(_IMAGE_SIDE_PIXELS)
    )
    header = struct.pack(">2I5B", _IMAGE_SIDE_PIXELS, _IMAGE_SIDE_PIXELS, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 0), b"IEND")
    data = b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
    return Media("image/png", base64.b64encode(b"\x89PNG\r\n\x1a\n" + data).decode())
