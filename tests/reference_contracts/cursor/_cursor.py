"""Setups shared by the reference contracts for Cursor."""

from conformance.wires.base import Setup

DEFAULT_SETUP = Setup("own-details")
NATIVE_EXEC_SETUP = Setup("own-native", {"nativeLocalExec": "on"})
