import pytest
from django.db import connection

from kb.importing.importer import Importer
from kb.models.visibility import Operator
from kb.records import Record
from kb.search import segments
from kb.search.lookup import match
from kb.writing import Author

pytestmark = pytest.mark.sqlite  # Only SQLite's index has segments.


def import_bugs(numbers):
    records = [
        Record(
            id=f"A-{n}", title=f"Pool {n} fails", body=f"java.io.IOException: pool{chr(97 + n)}x is closed"
        )
        for n in numbers
    ]
    list(Importer(Author("import")).run(records))


def segments_in(index):
    with connection.cursor() as cursor:
        return cursor.execute(f"SELECT count(DISTINCT segid) FROM {index}_idx").fetchone()[0]


def test_only_an_import_of_much_of_the_base_leaves_one_segment(db, monkeypatch):
    monkeypatch.setattr(segments, "_FEWEST_BUGS", 1)
    monkeypatch.setattr(segments, "_PAGES_PER_TURN", 1)
    import_bugs(range(12))
    import_bugs([12])
    assert segments_in("kb_fulltext") == segments_in("kb_words") == 2

    import_bugs(range(13, 20))
    assert segments_in("kb_fulltext") == segments_in("kb_words") == 1
    assert match("java.io.IOException: poolcx is closed", Operator()).matches[0].bug.external_id == "A-2"
