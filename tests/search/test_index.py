from hashlib import sha256

import numpy as np
import pytest
from django.db import connection, transaction

from kb.logs.words import word_id
from kb.models.search import SearchEntry, TermCountChange
from kb.search import index
from kb.search.index import counts
from kb.search.index.profiles import ANALYSIS_VERSION, ProfileInput, Shelf, SymptomText, keys_of, profiles_of
from kb.writing import Author, edit, remove
from tests.logs.test_failures import FAILURES

ERROR = "Error: the ledger checksum differs from the manifest"


def key_of(word):
    return keys_of(np.array([word_id(word)], np.uint32), Shelf.TERMS)


def holders(word):
    current = counts.current_counts("default")
    return int(current.of(key_of(word))[0]), current.bugs


def test_the_index_follows_edits_and_removals(add_bug, ask, known):
    bug = add_bug(id="ledger", body=ERROR)
    assert (known(ERROR), holders("ledger")) == (["ledger"], (1, 1))
    edit(bug, lambda record: record.but(body="Gone.", symptoms=[]), Author("editor", by_hand=True))
    assert (ask(ERROR).verdict, ask("checksum").matches, holders("checksum")) == ("none", [], (0, 1))
    remove([bug])
    assert (ask("gone").matches, holders("gone")) == ([], (0, 0))


def test_counts_forget_a_write_that_was_rolled_back(add_bug):
    add_bug(body="ledger")
    with transaction.atomic():
        add_bug(body="ledger")
        assert holders("ledger") == (2, 2)
        transaction.set_rollback(True)
    add_bug(body="manifest")
    assert holders("ledger") == (1, 2)


def test_folding_the_journal_keeps_the_counts(add_bug, monkeypatch):
    monkeypatch.setattr(counts, "JOURNAL_ROWS", 3)
    for _ in range(5):
        add_bug(body="ledger")
    fresh = counts.TermCounts()
    fresh.catch_up("default")
    assert TermCountChange.objects.count() == 2
    assert holders("ledger") == (fresh.of(key_of("ledger"))[0], fresh.bugs) == (5, 5)


def test_entries_of_another_analysis_are_rebuilt(add_bug, known):
    add_bug(id="ledger", body=ERROR)
    SearchEntry.objects.update(analysis=ANALYSIS_VERSION + 1, profile=b"")
    TermCountChange.objects.update(analysis=ANALYSIS_VERSION + 1)
    assert known(ERROR) == []
    index.ensure_current()
    assert (known(ERROR), holders("ledger")) == (["ledger"], (1, 1))


@pytest.mark.django_db(transaction=True)
def test_compacting_loses_nothing(add_bug, known):
    add_bug(id="ledger", body=ERROR)
    index.compact()
    assert known(ERROR) == ["ledger"]


def test_the_analysis_is_the_one_that_its_version_names():
    """When this fails, raise ANALYSIS_VERSION and put the new digest here."""
    texts = [text for text, _ in FAILURES.values()]
    (profile,) = profiles_of(
        [ProfileInput("Checkout fails on ec2", "\n".join(texts), tuple(map(SymptomText, texts)))]
    )
    assert (ANALYSIS_VERSION, sha256(profile.public + profile.keys.tobytes()).hexdigest()[:12]) == (
        3,
        "c9bc076bd578",
    )


@pytest.mark.postgresql
def test_bugs_in_different_segments_are_all_found(add_bug, ask):
    add_bug(id="early", body=ERROR)
    with connection.cursor() as cursor:
        cursor.execute("SELECT setval('kb_bug_id_seq', nextval('kb_bug_id_seq') + 200000)")
    add_bug(id="late", body=ERROR)
    assert sorted(each.bug.external_id for each in ask(ERROR).failures[0].matches) == ["early", "late"]
    assert [each.bug.external_id for each in ask("ledger").matches] == ["late", "early"]
