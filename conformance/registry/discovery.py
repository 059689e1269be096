"""Discovery of the built-in contracts and of those in user-supplied files."""

import runpy
import traceback
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path

from conformance.harness.contract import Contract
from conformance.model.errors import SetupError

CONTRACTS_DIRECTORY = Path(__file__).parents[1] / "contracts"


def is_contract_file(path: Path, root: Path = CONTRACTS_DIRECTORY) -> bool:
    """Return whether `path` is `root` itself or a public Python module below `root`."""
    if path == root:
        return path.is_file()
    return path.suffix == ".py" and path.is_relative_to(root) and not path.name.startswith("_")


@cache
def load_contracts(path: Path) -> list[Contract]:
    """Load the contracts of the file or directory `path`.

    Raises `SetupError` if a user-supplied file fails to execute.
    """
    if path.is_dir():
        files = sorted(file for file in path.rglob("*.py") if is_contract_file(file, path))
        return [contract for file in files for contract in load_contracts(file)]
    if is_contract_file(path):
        module_name = ".".join(path.relative_to(CONTRACTS_DIRECTORY).with_suffix("").parts)
        namespace = vars(import_module(f"conformance.contracts.{module_name}"))
    else:
        try:
            namespace = runpy.run_path(str(path))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" (line {frame.lineno})" for frame in frames if frame.filename == str(path)]
            detail = f"{type(error).__name__}: {error}{lines[-1] if lines else ''}"
            raise SetupError(f"{path} does not load: {detail}") from error
    return [value for value in namespace.values() if isinstance(value, Contract)]


def load_registry(contract_paths: Iterable[Path] = ()) -> dict[str, Contract]:
    """Return the built-in contracts and those in `contract_paths`, keyed by id.

    Raises `SetupError` if two contracts have the same id.
    """
    contracts: dict[str, Contract] = {}
    for path in (CONTRACTS_DIRECTORY, *contract_paths):
        for contract in load_contracts(path):
            if contracts.setdefault(contract.id, contract) is not contract:
                raise SetupError(f"{path}: another contract already has the id {contract.id}.")
    return contracts
