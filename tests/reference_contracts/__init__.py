"""Contracts that pin the reference's constants and implementation choices.

They apply to no other gateway, so they are not in the wheel. `pytest` runs them against the
reference, as does `wireproof run --contracts tests/reference_contracts`.
"""

from pathlib import Path

REFERENCE_CONTRACTS = Path(__file__).parent
