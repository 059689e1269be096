"""The public pytest plugin. Enable it with `pytest_plugins = ["conformance.fixtures"]`.

No entry point loads it, so installing wireproof does not affect other projects' test runs.
"""

from conformance.harness.scripted_provider import ScriptedProvider, scripted_provider

__all__ = ["ScriptedProvider", "scripted_provider"]
