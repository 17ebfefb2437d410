"""Reads chunked request bodies, and drains those of refused requests. Django leaves both to a proxy."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from kb.limits import MEGABYTE, REQUEST_LIMIT

_DISCARDED_MEGABYTES = 500
_REFUSALS = (401, 403, 413, 429, 503)


def with_whole_bodies(application: WSGIApplication) -> WSGIApplication:
    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        stream = environ["wsgi.input"]
        # Django takes a chunked body for an empty one. Uploads have no limit here, so they are not read.
        is_chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
        if is_chunked and not environ.get("CONTENT_TYPE", "").startswith("multipart/"):
            body = stream.read(REQUEST_LIMIT + 1)
            environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        response = application(environ, start_response)
        return (
            _then_discard(response, stream) if getattr(response, "status_code", 0) in _REFUSALS else response
        )

    return wrapped


def _then_discard(response: Any, stream: IO[bytes]) -> Iterator[bytes]:
    """Sends the response, then reads and drops the rest of the request.

    Many clients read no reply until they have sent everything, so hanging up would hide the refusal.
    """
    with closing(response):
        yield from response
    with suppress(OSError):
        for _ in range(_DISCARDED_MEGABYTES):
            if not stream.read(MEGABYTE):
                break
