"""Generated images on disk."""

import logging
import os
import re
import time
from pathlib import Path

from reference.model.errors import ProxyError
from reference.model.events import Artifact

MAX_ARTIFACTS = 200
ARTIFACT_ROUTE = "/v1/opencodex/artifacts/"
_SUFFIX_BY_MEDIA_TYPE = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/webp": "webp",
    "image/gif": "gif",
}
_ARTIFACT_NAME_PATTERN = re.compile(r"img-[0-9a-f]{32}\.(png|jpg|webp|gif)")
logger = logging.getLogger(__name__)


class ArtifactStore:
    """The newest `MAX_ARTIFACTS` images, under random file names."""

    def __init__(self, state_directory: Path) -> None:
        self._directory = state_directory / "artifacts"

    def save_artifact(self, artifact: Artifact) -> str:
        """Write `artifact` and return its URL path. Raise `ProxyError` on failure."""
        name = f"img-{os.urandom(16).hex()}.{_SUFFIX_BY_MEDIA_TYPE.get(artifact.media_type, 'png')}"
        try:
            self._directory.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._directory.mkdir(0o700, exist_ok=True)
            _write_private_file(self._directory / name, artifact.data)
            for path in sorted(self._directory.glob("img-*"), key=_get_mtime_ns)[:-MAX_ARTIFACTS]:
                path.unlink(missing_ok=True)
        except OSError as error:
            message = f"Cannot store an image in {self._directory}: {error.strerror}."
            logger.warning("%s", message)
            raise ProxyError(message, 500, code="state_error") from None
        return ARTIFACT_ROUTE + name

    def find_path(self, name: str) -> Path | None:
        """Return the path of the artifact `name`, or None if there is none."""
        path = self._directory / name
        return path if _ARTIFACT_NAME_PATTERN.fullmatch(name) and path.is_file() else None


def _write_private_file(path: Path, data: bytes) -> None:
    try:
        path.touch(0o600)
        path.write_bytes(data)
        now_ns = time.time_ns()  # file system timestamps are too coarse to sort by
        os.utime(path, ns=(now_ns, now_ns))
    except OSError:
        path.unlink(missing_ok=True)
        raise


def _get_mtime_ns(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:  # another worker deleted it
        return 0
