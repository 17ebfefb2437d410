"""Answers on the server's port while it migrates and reindexes, which can take many minutes."""

import json
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import BaseServer
from typing import Any

# Callers wait out a start that is shorter than this, instead of being turned away.
_GRACE_SECONDS = 3
_REPORT_SECONDS = 5
_RETRY_SECONDS = 5


class StartProgress(BaseServer):
    """How far the start has come. It is the server that `StartingHandler` answers for."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.percent: int | None = None
        self._report = report
        self._reported = 0.0

    def reindexed(self, done: int, total: int) -> None:
        self.percent = 100 * done // total
        if done == total or time.monotonic() - self._reported > _REPORT_SECONDS:
            self._report(f"Rebuilding the search index: {done:,} of {total:,} bugs.")
            self._reported = time.monotonic()


class StartingHandler(BaseHTTPRequestHandler):
    """Answers that the server is starting. It gives no number of bugs, since the caller has not signed in."""

    server: StartProgress
    timeout = 1

    def answer(self) -> None:
        percent = self.server.percent
        doing, state = "updating its database", {"status": "starting", "percent": percent}
        if percent is not None:
            doing, state["status"] = f"rebuilding its search index: {percent}% done", "reindexing"
        body, kind = f"Known Bugs is {doing}. Try again shortly.", "text/plain; charset=utf-8"
        if self.path.startswith(("/healthz", "/api/")):
            body, kind = json.dumps(state | {"detail": body}), "application/json"
        self.send_response(200 if self.path == "/healthz?live" else 503)
        headers = {"Content-Type": kind, "Content-Length": len(body), "Cache-Control": "no-store"}
        for name, value in (headers | {"Retry-After": _RETRY_SECONDS, "Refresh": _RETRY_SECONDS}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body.encode())
        # Closing a socket with an unread request in it would reset it, and the caller would miss the reply.
        self.connection.shutdown(socket.SHUT_WR)
        while self.connection.recv(1 << 16):
            pass

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def log_message(self, *arguments: Any) -> None:
        """No request is logged, since an address may hold search words."""


@contextmanager
def shown_on(listener: socket.socket, report: Callable[[str], None]) -> Iterator[StartProgress]:
    progress, is_over = StartProgress(report), threading.Event()

    def answer(caller: socket.socket, address: Any) -> None:
        with caller, suppress(OSError):
            StartingHandler(caller, address, progress)

    def accept() -> None:
        is_over.wait(_GRACE_SECONDS)
        while not is_over.is_set():
            if select.select([listener], [], [], 0.1)[0]:
                with suppress(OSError):
                    threading.Thread(target=answer, args=listener.accept(), daemon=True).start()

    acceptor = threading.Thread(target=accept, daemon=True)
    acceptor.start()
    try:
        yield progress
    finally:
        is_over.set()
        acceptor.join()
