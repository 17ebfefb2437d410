"""Merges the segments of SQLite's full-text indexes.

FTS5 adds a segment with each write, and merges only a few at a time. A search looks up its terms in every
segment, which takes three times as long in the ten that a large import leaves as in one.
"""

from django.db import connection

from kb.models import Bug
from kb.models.locking import BulkWriter

_INDEXES = ("kb_fulltext", "kb_words")
_PAGES_PER_TURN = 2000
_FEWEST_BUGS, _LEAST_SHARE = 1000, 0.1


def merge_segments_after(bugs_written: int, writer: BulkWriter) -> None:
    """Merging rewrites the whole index, so it is done only when a good part of the base was written."""
    if connection.vendor != "sqlite" or bugs_written < _FEWEST_BUGS:
        return
    if bugs_written >= _LEAST_SHARE * Bug.objects.count():
        for index in _INDEXES:
            # A negative number begins a merge of all the segments, and a positive one carries it on.
            pages = -_PAGES_PER_TURN
            while _merge(index, pages, writer):
                pages = _PAGES_PER_TURN


def _merge(index: str, pages: int, writer: BulkWriter) -> bool:
    """Returns whether there was any work, which FTS5 tells only by the number of rows that changed."""
    with writer.turn(0), connection.cursor() as cursor:
        before: int = connection.connection.total_changes
        cursor.execute(f"INSERT INTO {index}({index}, rank) VALUES ('merge', %s)", [pages])
        return bool(connection.connection.total_changes - before > 1)
