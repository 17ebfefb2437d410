"""FTS5, kept in step with the entries by triggers."""

from collections.abc import Sequence

from kb.models.words import COUNT_COLUMNS

QUOTE, AND, OR = '"', " AND ", " OR "

COUNTS = f"""
    SELECT term, {", ".join(COUNT_COLUMNS)} FROM kb_wordcount WHERE term IN (SELECT value FROM json_each(%s))
"""

POSTINGS = """
    SELECT (SELECT group_concat(rowid) FROM kb_words WHERE kb_words MATCH wanted.value AND rowid <= %(last)s)
    FROM json_each(%(wanted)s) AS wanted
"""
_IN_RANGE = "FROM kb_words WHERE kb_words MATCH %(wanted)s AND rowid BETWEEN %(first)s AND %(last)s"
NEWEST = f"SELECT group_concat(rowid) FROM (SELECT rowid {_IN_RANGE} ORDER BY rowid DESC LIMIT %(most)s)"
# FTS5 jumps to the start of a range, but notices its end only at the next match, which may be far beyond.
# The plus makes SQLite sort the rows itself, so that FTS5 starts from the first key and not from the last.
NEWEST_SINCE = NEWEST.replace("ORDER BY rowid", "ORDER BY +rowid")

_CHANGES = ", ".join(f"value * (substr(key, -1) = '{digit}')" for digit in range(len(COUNT_COLUMNS)))
_SUMS = ", ".join(f"{name} = {name} + excluded.{name}" for name in COUNT_COLUMNS)
ADD_COUNTS = f"""
    INSERT INTO kb_wordcount (term, {", ".join(COUNT_COLUMNS)})
    SELECT substr(key, 1, length(key) - 1), {_CHANGES} FROM json_each(%s) WHERE value != 0
    ON CONFLICT (term) DO UPDATE SET {_SUMS}
"""

AFTER_WRITE: Sequence[str] = ()
COMPACT: Sequence[str] = ("INSERT INTO kb_words(kb_words) VALUES ('optimize')",)
