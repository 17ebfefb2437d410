"""A GIN index over the entries' labels as a tsvector, behind two functions that a migration defines."""

from collections.abc import Sequence

from kb.models.words import COUNT_COLUMNS

QUOTE, AND, OR = "'", " & ", " | "

COUNTS = f"""
    SELECT term, {", ".join(COUNT_COLUMNS)} FROM kb_wordcount
    WHERE term = ANY(ARRAY(SELECT json_array_elements_text(%s::json)))
"""
POSTINGS = "SELECT * FROM kb_word_postings(%(wanted)s::json, %(last)s::bigint)"
NEWEST = "SELECT kb_word_newest(%(wanted)s::tsquery, %(last)s::bigint, %(most)s::integer)"
# GIN intersects the whole lists whatever the range. It is applied so that both databases give one answer.
NEWEST_SINCE = """
    SELECT string_agg(key, ',') FROM unnest(string_to_array(
        kb_word_newest(%(wanted)s::tsquery, %(last)s::bigint, %(most)s::integer), ','
    )) AS key WHERE key::bigint >= %(first)s
"""

_CHANGES = ", ".join(
    f"sum(CASE right(key, 1) WHEN '{digit}' THEN value::integer ELSE 0 END)"
    for digit in range(len(COUNT_COLUMNS))
)
_SUMS = ", ".join(f"{name} = kb_wordcount.{name} + excluded.{name}" for name in COUNT_COLUMNS)
ADD_COUNTS = f"""
    INSERT INTO kb_wordcount (term, {", ".join(COUNT_COLUMNS)})
    SELECT left(key, -1), {_CHANGES} FROM json_each_text(%s::json) WHERE value != '0' GROUP BY 1
    ON CONFLICT (term) DO UPDATE SET {_SUMS}
"""

# Each label that a search looks up would otherwise scan all the entries that still wait to be merged.
AFTER_WRITE: Sequence[str] = ("SELECT gin_clean_pending_list('kb_words')",)
COMPACT: Sequence[str] = ("VACUUM (FULL, ANALYZE) kb_wordentry, kb_wordcount",)
