"""The HTTP/1.1 client, and outbound proxy selection."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from functools import lru_cache
lazy from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from reference import __version__
from reference.model.addresses import is_loopback
from reference.model.commands import HttpRequest, Stream
from reference.model.errors import (
    Fault,
    TransportError,
    build_invalid_request_error,
    clear_tracebacks,
)
from reference.model.limits import MIB

USER_AGENT = f"wireproof-proxy/{__version__}"
_LINGER_TIMEOUT_SECONDS = 1
_USES_BATCHING_READER = aiohttp.__version__.startswith("3.14.")


def select_proxy(url: str, configured_proxy: str | None) -> str | None:
    """Return the outbound proxy for `url`: `configured_proxy`, or else the environment's."""
    if configured_proxy:
        return None if configured_proxy == "direct" else configured_proxy
    return _find_environment_proxy("/".join(url.split("/", 3)[:3]))


@lru_cache(maxsize=4096)
def _find_environment_proxy(origin: str) -> str | None:
    url = URL(origin)
    host = url.host or ""
    if is_loopback(host) or proxy_bypass(f"{host}:{url.port}"):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


_parse_url = lru_cache(maxsize=4096)(URL)


class _BatchingReader(aiohttp.StreamReader):
    """A reader that returns its whole buffer at once, with no work for each HTTP chunk.

    Providers send one chunk per token. With the stock reader, the `burst` load of `wireproof bench`
    used 1.23 times the CPU. This class uses private fields, so it is enabled only on the aiohttp
    release that it was tested with.
    """

    __slots__ = ()
    # A builtin is a faster no-op than a method.
    begin_http_chunk_receiving = end_http_chunk_receiving = staticmethod(tuple)  # type: ignore[assignment]

    async def readany(self) -> bytes:
        while not self._buffer:
            if self._exception or not (self._eof or self._protocol.transport):
                raise TransportError(Fault.RESET)
            if self._eof:
                return b""
            self._waiter = self._loop.create_future()
            try:
                await self._waiter
            except Exception as error:  # aiohttp has also stored it in `_exception`
                clear_tracebacks(error)
        data = b"".join(self._buffer)
        self._buffer.clear()
        self._size = 0
        if self._protocol._reading_paused:
            self._protocol.resume_reading()
        return data


class Http1Stream:
    """A `Stream` over an aiohttp `response`."""

    def __init__(self, response: aiohttp.ClientResponse) -> None:
        if _USES_BATCHING_READER and type(response.content) is aiohttp.StreamReader:
            response.content.__class__ = _BatchingReader
            self.read = response.content.readany  # type: ignore[method-assign]
        self._response = response
        self._has_failed = False
        self.status = response.status
        self.headers: Mapping[str, str] = response.headers

    async def read(self) -> bytes:
        content = self._response.content
        if not self._has_failed:
            try:
                return await content.readany()
            except Exception as error:
                clear_tracebacks(error)
                self._has_failed = True
            # aiohttp raises before returning buffered data, which may contain the terminal event.
            content.set_exception(None)  # type: ignore[arg-type]
            if data := content.read_nowait():
                return data
        raise TransportError(Fault.RESET)

    async def write(self, data: bytes) -> None:
        raise NotImplementedError("an HTTP/1.1 request body cannot be extended")

    def close(self, *, finished: bool) -> None:
        response = self._response
        if response.content.is_eof():
            response.release()
        elif finished:
            # The body usually ends immediately, and the connection can then be reused.
            timer = asyncio.get_running_loop().call_later(_LINGER_TIMEOUT_SECONDS, response.close)
            response.content.on_eof(timer.cancel)
        else:
            response.close()


async def _iterate_slices(body: bytes) -> AsyncIterator[bytes]:
    """Yield `body` in slices, since aiohttp copies a body that is passed as one object."""
    for start in range(0, len(body), MIB):
        yield body[start : start + MIB]


class Http1Transport:
    """A `Transport` on aiohttp."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            # Upstream compression would buffer deltas.
            headers={"user-agent": USER_AGENT, "accept-encoding": "identity"},
        )

    async def open(self, request: HttpRequest, proxy: str | None) -> Stream:
        body, headers = request.body, request.headers
        is_large = len(body) > MIB
        try:
            response = await self._session.request(
                request.method,
                _parse_url(request.url),
                data=_iterate_slices(body) if is_large else body or None,
                headers={**headers, "content-length": str(len(body))} if is_large else headers,
                allow_redirects=False,
                proxy=proxy,
            )
        except aiohttp.ClientHttpProxyError as error:
            detail = f"the outbound proxy returned HTTP {error.status}"
            raise TransportError(Fault.CONNECT, detail) from None
        except aiohttp.ClientConnectorError as error:
            raise TransportError(Fault.CONNECT, _describe_connect_error(error)) from None
        except ValueError:
            raise build_invalid_request_error(
                "The request produces an invalid URL or header for the provider."
            ) from None
        except aiohttp.ClientError, OSError:
            raise TransportError(Fault.RESET) from None
        return Http1Stream(response)

    async def aclose(self) -> None:
        await self._session.close()


def _describe_connect_error(error: aiohttp.ClientConnectorError) -> str:
    """Describe `error` without aiohttp's message, which can contain a URL with credentials."""
    if isinstance(error, aiohttp.ClientSSLError):
        cause = "TLS failed; for a private certificate authority, set SSL_CERT_FILE"
    elif isinstance(error, aiohttp.ClientConnectorDNSError):
        cause = "the name was not found"
    else:
        cause = os.strerror(error.errno) if error.errno else "the connection failed"
    return f"{error.host}:{error.port}: {cause}."
