"""Gives writes threads of their own, so that those which wait for the writer's lock hold up no read.

The web server's many threads only wait here. Each thread of a pool keeps a connection to the database, so
the pools also bound how many there are.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.urls import Resolver404, resolve

from kb.models.write_priority import with_write_priority, yielding_to_writes
from kb.operating.throttling import LARGE_AT_ONCE, LARGE_BYTES, LOOK_UP_ROUTES

WAITING_THREADS = 128
READING_THREADS = 3 + LARGE_AT_ONCE
WRITING_THREADS = 3


def with_thread_pools(application: WSGIApplication) -> WSGIApplication:
    """Runs the application in a pool for reads and one for writes. It may be called before a fork."""
    reads, writes = ThreadPoolExecutor(READING_THREADS), ThreadPoolExecutor(WRITING_THREADS)

    def read(*request: Any) -> None:
        with yielding_to_writes():
            _answer(application, *request)

    def write(environ: WSGIEnvironment, start_response: StartResponse, arrived: float) -> None:
        """Answers a write, and reports in Server-Timing how long it waited for a thread and for the lock."""
        waits = {"thread": time.monotonic() - arrived}

        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Callable[[bytes], object]:
            waits["lock"] = request.seconds_at_the_lock
            timing = ", ".join(f"{name};dur={1000 * seconds:.0f}" for name, seconds in waits.items())
            return start_response(status, [*headers, ("Server-Timing", timing)], *error)

        with with_write_priority() as request:
            _answer(application, environ, start)

    def queued(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _is_short_write(environ):
            writes.submit(write, environ, start_response, time.monotonic()).result()
        else:
            reads.submit(read, environ, start_response).result()
        return ()

    return queued


def _is_short_write(environ: WSGIEnvironment) -> bool:
    """Whether a request goes to the pool for writes.

    Uploads and large logs would hold its threads too long.
    """
    length = str(environ.get("CONTENT_LENGTH"))
    is_small = int(length) <= LARGE_BYTES if length.isdecimal() else "HTTP_TRANSFER_ENCODING" not in environ
    is_upload = environ.get("CONTENT_TYPE", "").startswith("multipart/")
    # What htmx posts is a preview or a look-up.
    only_reads = environ["REQUEST_METHOD"] in ("GET", "HEAD", "OPTIONS") or "HTTP_HX_REQUEST" in environ
    if only_reads or is_upload or not is_small:
        return False
    try:
        return resolve(environ["PATH_INFO"]).view_name not in LOOK_UP_ROUTES
    except Resolver404:
        return False


def _answer(
    application: WSGIApplication, environ: WSGIEnvironment, start_response: Callable[..., Any]
) -> None:
    """Runs the application and sends the body, in one thread, as a download goes on using its connection."""
    writers: list[Callable[[bytes], object]] = []

    def start(*head: Any) -> Callable[[bytes], object]:
        writers.append(start_response(*head))
        return writers[-1]

    body = application(environ, start)
    try:
        for chunk in body:
            writers[-1](chunk)
    finally:
        if close := getattr(body, "close", None):
            close()
