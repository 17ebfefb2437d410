"""Tells a database's passing faults from the errors that one item of work would cause at every try."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError

DATABASE_FAULTS = (OperationalError, InterfaceError)

logger = logging.getLogger(__name__)


@contextmanager
def skipped_on_error(item: str) -> Iterator[None]:
    """Log an error in one item of a queue and go on, or that item would hold up the others for ever."""
    try:
        yield
    except DATABASE_FAULTS:
        raise
    except Exception:
        logger.exception("Background work on %s failed, and was skipped.", item)
