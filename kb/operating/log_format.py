"""Keeps pastes and secrets out of the server's log."""

import logging
import re
import traceback
from typing import Any

from django.db import OperationalError

from kb.logs.printable import printable

# A query string, the key in a one-time or shared link, and what Gunicorn quotes of a malformed request.
_PRIVATE = re.compile(r"(\?|/welcome/|/shared/|/mailed/)\S+|(Invalid request from ip=\S+ ).*", re.DOTALL)


class DiscreetFormatter(logging.Formatter):
    """Logs a traceback's frames and classes, but few of its messages, which quote the data that failed."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        record.message = _discreet(record.message)
        return super().formatMessage(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        chain: list[BaseException] = []
        error = ei[1]
        while error and error not in chain:
            chain.append(error)
            error = error.__cause__ or error.__context__
        return "\n\nThat led to:\n\n".join(map(_described, reversed(chain)))


def _described(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    cause = _cause(error)
    return f"Traceback (most recent call last):\n{frames}{name}{cause and ': '}{_discreet(cause)}"


def _cause(error: BaseException) -> str:
    """Returns an error's message if it is about the machine or the database, and so quotes no data."""
    if isinstance(error, OSError):
        return error.strerror or ""
    return str(error).partition("\n")[0] if isinstance(error, OperationalError) else ""


def _discreet(text: str) -> str:
    return printable(_PRIVATE.sub(r"\1\2…", text))
