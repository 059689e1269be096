"""Google: the limit on the total size of generated images."""

from conformance.contracts.profile.google.google import (
    ARTIFACT_LINK_PATTERN,
    IMAGE_SETUPS,
    build_image_steps,
    run_image_turn,
)
from conformance.contracts.wires.google import GOOGLE_WIRES
from conformance.harness.assertions import (
    expect_equal,
    expect_failed,
)
from conformance.harness.contract import PROFILE, RESPONSES, contract
from conformance.harness.fault_injection import (
    drop_steps,
)
from conformance.harness.gateway import Gateway
from conformance.wires.base import Setup

_MIB = 1 << 20


@contract(
    "google.total-image-size",
    level=PROFILE,
    why="One response could exhaust the gateway's memory and disk.",
    requirements=["GOOG-9"],
    catches=drop_steps(bytes),
    wires=GOOGLE_WIRES,
    dialects=RESPONSES,
    setup=Setup("own-drawing", model=IMAGE_SETUPS[0].model),
    is_resource_intensive=True,
)
async def check_total_image_size(gateway: Gateway) -> None:
    """The image that takes a response's total over 100 MiB fails the turn."""
    # These total exactly 100 MiB. As base64, the first exceeds the default limit on one event.
    accepted_sizes = [24 * _MIB + 1, 4 * _MIB - 1, *[4 * _MIB] * 18]
    steps = (step for size_bytes in (*accepted_sizes, 1) for step in build_image_steps(size_bytes))

    turn = await run_image_turn(gateway, *steps)

    expect_failed(turn)
    link_count = len(ARTIFACT_LINK_PATTERN.findall(turn.text))
    expect_equal("the number of image links", link_count, len(accepted_sizes))
