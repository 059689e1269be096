"""The uvicorn server and its worker processes."""

import asyncio
import gc
import logging
import resource
import signal
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from reference.config.client_key import get_client_key_path, resolve_client_key
from reference.config.loader import Config, load_config
from reference.model.addresses import is_loopback
from reference.model.errors import ConfigError
from reference.model.limits import MIB
from reference.pipeline.resources import Resources
from reference.server.app import create_app
from reference.storage.store import Store

LISTEN_BACKLOG = 4096
logger = logging.getLogger(__name__)


class ClientTimeoutProtocol(HttpToolsProtocol):
    """Aborts a connection whose client is too slow to send its request or read the response."""

    def __init__(self, *args: Any, timeout_seconds: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._timeout_seconds = timeout_seconds
        self._timer: asyncio.TimerHandle | None = None

    def _reset_timer(self, is_waiting: bool) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = (
            self.loop.call_later(self._timeout_seconds, self.transport.abort)
            if is_waiting
            else None
        )

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._reset_timer(True)

    def connection_lost(self, exc: Exception | None) -> None:
        self._reset_timer(False)
        super().connection_lost(exc)

    def on_message_begin(self) -> None:
        self._reset_timer(True)
        super().on_message_begin()

    def on_message_complete(self) -> None:
        self._reset_timer(False)
        super().on_message_complete()

    def pause_writing(self) -> None:
        self._reset_timer(True)
        super().pause_writing()

    def resume_writing(self) -> None:
        self._reset_timer(False)
        super().resume_writing()


def run_server(config_path: Path | None, host: str | None, port: int | None, workers: int) -> None:
    """Serve the config at `config_path` with `workers` processes until SIGTERM or SIGINT.

    `host` and `port` override the config. Raise `ConfigError` if the server cannot start.
    """
    config = load_config(config_path)
    host = host or config.host
    client_key = resolve_client_key(config)
    if not is_loopback(host) and not client_key:
        raise ConfigError(
            f"Listening on {host} requires a client key. Set `clientKey` in the config."
        )
    Store(config.state_directory, config.limits.state_bytes).validate_file()
    listener = _create_listener(host, config.port if port is None else port)
    _configure_logging()
    for notice in config.notices:
        logger.warning("%s", notice)
    url_host = f"[{host}]" if ":" in host else host
    provider_names = (
        ", ".join(config.adapters) if len(config.adapters) <= 20 else len(config.adapters)
    )
    logger.info(
        "listening on http://%s:%d/v1; providers: %s",
        url_host,
        listener.getsockname()[1],
        provider_names,
    )

    if client_key and not config.client_key:
        logger.info("clients must send the key in %s", get_client_key_path(config))

    protocol: Any = partial(ClientTimeoutProtocol, timeout_seconds=config.limits.client_timeout_sec)
    options = uvicorn.Config(
        partial(_create_tuned_app, config)
        if workers == 1
        else partial(_create_worker_app, config_path),
        factory=True,
        workers=workers,
        loop="uvloop",
        http=protocol,
        ws="none",
        lifespan="on",
        backlog=LISTEN_BACKLOG,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=120,  # longer than clients' idle timeouts, so that they close first
        timeout_graceful_shutdown=round(config.limits.shutdown_timeout_sec),
    )
    if workers == 1:
        _run_in_process(options, listener)
    else:
        Multiprocess(options, sockets=[listener]).run()


def _run_in_process(options: uvicorn.Config, listener: socket.socket) -> None:
    server = uvicorn.Server(options)
    # uvicorn raises the signal again after shutdown; these handlers keep the exit status 0.
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, server.handle_exit)
    server.run([listener])


def _create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=LISTEN_BACKLOG)
    except OSError as error:
        raise ConfigError(f"Cannot listen on {host}:{port}: {error.strerror}") from None


def _configure_logging() -> None:
    # Every turn logs a line. Skip collecting unused record fields, as the logging HOWTO advises.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("reference").setLevel(logging.INFO)
    logging.getLogger("uvicorn").setLevel(logging.ERROR)


def _create_tuned_app(config: Config) -> FastAPI:
    # Each stream takes two descriptors, and the default soft limit is 1,024.
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        target_limit = 65_536 if hard_limit == resource.RLIM_INFINITY else min(hard_limit, 65_536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, target_limit), hard_limit))
    app = create_app(config, Resources(config))
    gc.freeze()  # startup objects are never freed, so exclude them from collections
    gc.set_threshold(10_000)
    # Freeing this block raises glibc's mmap threshold, so smaller blocks need no system call.
    bytes(16 * MIB)
    return app


def _create_worker_app(config_path: Path | None) -> FastAPI:
    _configure_logging()
    return _create_tuned_app(load_config(config_path))
