import random
from collections import Counter

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from kb.models.words import WordCount, WordEntry
from kb.records import Record
from kb.search.analyses import Analyses
from kb.search.words import index, terms
from kb.search.words.labels import MOST_LABEL_BYTES
from kb.writing import Author, edit, remove, store
from kb.writing.purging import purge

EDITOR = Author("editor")


def counts():
    return sorted(WordCount.objects.values_list())


def test_the_index_follows_edits_and_removal(add_bug, find):
    add_bug(id="other", title="Disk is slow")
    before = counts()
    bug = add_bug(id="A", title="Disk is full", comments=[{"key": "1", "body": "zebra"}])
    edit(bug, lambda record: record.but(title="Volume is full"), EDITOR)
    assert (find("disk"), find("volume"), find("zebra")) == (["other"], ["A"], ["A"])
    edit(bug, lambda record: record.but(restricted=True), EDITOR)
    assert find("volume") == find("zebra") == []
    remove([bug])
    assert counts() == before


def test_entries_of_another_analysis_are_rebuilt(add_bug, find, monkeypatch):
    add_bug(id="A", title="Disk is full")
    before = counts()
    monkeypatch.setattr(index, "LABELS_VERSION", index.LABELS_VERSION + 1)
    index.ensure_current()
    assert (WordEntry.objects.get().analysis, counts(), find("disk")) == (
        index.LABELS_VERSION,
        before,
        ["A"],
    )


@pytest.mark.django_db(transaction=True)
def test_the_migration_leaves_stored_bugs_to_be_indexed_at_the_next_start(add_bug, find):
    add_bug(id="A", title="Disk is full")
    loader = MigrationExecutor(connection).loader
    key = next(key for key in loader.disk_migrations if key[1].endswith("index_of_words"))
    migration = loader.get_migration(*key)
    for step in (migration.unapply, migration.apply):
        with connection.schema_editor() as editor:
            step(loader.project_state(key, at_end=False), editor)
    assert find("disk") == []
    index.ensure_current()
    assert find("disk") == ["A"]


@pytest.mark.django_db(transaction=True)
def test_a_purged_secret_leaves_no_term_behind(add_bug, find):
    add_bug(id="A", title="Login fails", body="We typed qzxvkjwpmq and it hung.")
    purge("typed qzxvkjwpmq and", EDITOR)
    assert (find("qzxvkjwpmq"), find("hung")) == ([], ["A"])
    assert "qzxvk" not in repr((counts(), list(WordEntry.objects.values_list())))
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            assert not any(
                b"zxvkjwpmq" in block for (block,) in cursor.execute("SELECT block FROM kb_words_data")
            )


def test_a_huge_report_keeps_its_title_remedy_and_first_words(add_bug, find):
    body = " ".join(f"word{number}x" for number in range(40_000))
    add_bug(id="A", title="Disk is full", body=body, workaround="Drain it.")
    assert len(WordEntry.objects.get().labels) <= MOST_LABEL_BYTES
    assert find("disk") == find("drain") == find("word17x") == ["A"]


@pytest.mark.parametrize("restricted", [False, True])
def test_labels_that_were_worked_out_from_a_record_serve_for_its_stored_bug(db, restricted):
    record = Record(
        id="A",
        title="Disk is full",
        body="It fills.",
        component="storage",
        workaround="Drain it.",
        restricted=restricted,
        symptoms=[{"text": "ERROR no space", "required": ["no space"]}],
        comments=[{"key": "2", "body": "zebra", "restricted": True}, {"key": "1", "body": "yak"}],
        suggested_remedies=[{"text": "Buy a disk."}],
    )
    index.analyse([record], analyses := Analyses())
    store([record], EDITOR)
    index.update([(entry := WordEntry.objects.get()).pk], analyses)
    assert [labels for results in analyses.values() for labels in results.values()] == [entry.labels]


def test_the_fast_count_of_terms_agrees_with_the_tokens_of_a_query():
    pieces = [*"..._- \n'’é数据V", "4", "11", "v1", "Route", "table", "\u0301", "\u00a0", "ﬁ", "٣", "\ud800"]
    choices = random.Random(1).choices
    for text in ("".join(choices(pieces, k=12)) for _ in range(2000)):
        slow = Counter(term for token in terms.tokens_of(text) for term in terms.terms_of(token))
        assert terms.count_terms(text) == slow, text
