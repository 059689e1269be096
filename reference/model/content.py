"""Text, images and files in messages."""

import base64
import mimetypes
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote_to_bytes

from reference.model.errors import build_invalid_request_error, build_unsupported_error
from reference.model.request import (
    Content,
    File,
    Image,
    Request,
    Text,
    ToolResult,
    ToolResults,
    User,
)

IMAGE_MARKER = "[image]"
_MAX_DATA_URL_HEADER_LENGTH = 1024


def parse_image_url(url: str, detail: str | None = None) -> Image:
    """Return the image at the data URL or remote URL `url`."""
    return Image(*_parse_media_url(url), detail=detail)


def parse_file_url(url: str, name: str | None = None) -> File:
    """Return the file at `url`, which may be bare base64 as in OpenAI's `file_data`."""
    if ":" not in url[:16]:
        return File(guess_media_type(name or "") or "application/pdf", url, name=name)
    return File(*_parse_media_url(url), name=name)


def guess_media_type(name: str) -> str | None:
    """Guess a media type from the extension of `name`, which `mimetypes` may reject as a URL."""
    return mimetypes.guess_type(f"file{PurePosixPath(name).suffix}")[0]


def _parse_media_url(url: str) -> tuple[str, str, str]:
    """Return the media type, base64 data and remote URL in `url`. No request is sent."""
    if url[:5].lower() != "data:":
        if "://" not in url[:16]:
            raise build_invalid_request_error(
                "An image or file URL must be a data URL or a web address.", "url"
            )
        return "", "", url
    comma_index = url.find(",", 0, _MAX_DATA_URL_HEADER_LENGTH)
    if comma_index < 0 or comma_index == len(url) - 1:
        raise build_invalid_request_error("A data URL has no data.", "url")
    media_type, *parameters = url[5:comma_index].lower().split(";")
    data = url[comma_index + 1 :]
    if "base64" not in parameters:
        data = base64.b64encode(unquote_to_bytes(data)).decode()
    elif "\n" in data:
        data = "".join(data.split())
    media_type = "image/jpeg" if media_type == "image/jpg" else media_type
    return media_type or "text/plain", data, ""


def join_text(parts: Iterable[object], separator: str = "\n") -> str:
    """Join the text in `parts` with `separator`, skipping other parts."""
    return separator.join([part.text for part in parts if type(part) is Text])


def join_text_with_markers(parts: Iterable[object], separator: str = "\n") -> str:
    """Join `parts` as text, with a marker for each image. Raises a 400 for a file."""
    texts = []
    for part in parts:
        if type(part) is Text:
            texts.append(part.text)
        elif type(part) is Image:
            texts.append(IMAGE_MARKER)
        elif type(part) is File:
            raise build_unsupported_file_error(part)
    return separator.join(texts)


def prefix_error_parts(result: ToolResult) -> list[Content]:
    """Return the parts of `result`, with an error prefix for wires that have no error flag."""
    return [Text("Error:"), *result.parts] if result.is_error else result.parts


def filter_images(parts: Iterable[object]) -> list[Image]:
    """Return the images in `parts`."""
    return [part for part in parts if type(part) is Image]


def build_unsupported_file_error(file: File) -> Exception:
    """Return the 400 error that rejects `file`."""
    return build_unsupported_error(f"file input ({file.media_type or 'by URL'})")


def replace_images_with_markers(request: Request) -> None:
    """Replace every image in `request` with a marker, for a text-only model."""
    for message in request.messages:
        containers = message.results if type(message) is ToolResults else [message]
        for container in containers:
            if type(container) is User or type(container) is ToolResult:
                container.parts = [
                    Text(IMAGE_MARKER) if type(part) is Image else part for part in container.parts
                ]


def reject_remote_media(request: Request) -> None:
    """Raise a 400 if `request` has an image or a file by URL."""
    for message in request.messages:
        for container in message.results if type(message) is ToolResults else [message]:
            for part in container.parts if isinstance(container, User | ToolResult) else ():
                if not isinstance(part, Text) and part.url:
                    field = "image_url" if type(part) is Image else "file_url"
                    raise build_unsupported_error(field, "this provider accepts only inline data")
