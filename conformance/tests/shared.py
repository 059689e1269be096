"""Access to third-party recordings and schemas, which are not part of the project."""

import os
from pathlib import Path

import pytest


def get_shared_directory(name):
    if not (root := os.environ.get("WIREPROOF_SHARED")):
        pytest.skip(f"WIREPROOF_SHARED is not set to the directory that contains {name}/")
    return Path(root) / name
