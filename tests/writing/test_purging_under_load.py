"""A purge among other connections. These run on whichever database is configured, and CI runs both."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from kb.models import Bug
from kb.models.history import PurgedSecret
from kb.models.runs import SharedResult
from kb.models.signals import secret_purged
from kb.records import Record
from kb.runs import sharing
from kb.writing import Author, edit, store
from kb.writing.purging import PurgeError, purge

SECRET = "quokkaplumtreewombatpear"
ADMIN = Author("admin-1", by_hand=True)


@pytest.fixture
def bug(transactional_db):
    body = f"Error: could not open the vault with {SECRET}"
    record = Record(
        id="1", title=f"Login fails with {SECRET[:15]}…", body=body, comments=[{"key": "1", "body": body}]
    )
    return store([record], ADMIN)[0].bug


def on_own_connection(work):
    def run():
        try:
            return work()
        finally:
            connection.close()

    return run


def stored_text():
    with connection.cursor() as cursor:
        tables = connection.introspection.django_table_names(only_existing=True)
        return repr([cursor.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables])


def test_what_is_saved_during_a_purge_is_kept_without_the_secret(bug, add_user):
    user, started = add_user(), threading.Barrier(4)

    def once_started(work):
        return on_own_connection(lambda: (started.wait(30), work()))

    def let_writers_start(**signal):
        started.wait(30)

    writes = [
        lambda: edit(bug, lambda record: record.but(workaround=f"Stop using {SECRET}."), ADMIN),
        lambda: store([Record(id="2", title="Again", body=f"With {SECRET} too")], Author("import")),
        lambda: sharing.share(sharing.Draft(f"Error: {SECRET} was refused"), user),
    ]
    secret_purged.connect(let_writers_start)
    try:
        with ThreadPoolExecutor() as pool:
            writers = [pool.submit(once_started(write)) for write in writes]
            purge(SECRET, ADMIN)
            for writer in writers:
                writer.result()
    finally:
        secret_purged.disconnect(let_writers_start)
    assert SECRET[:6] not in stored_text()
    assert Bug.objects.get(pk=bug.pk).workaround == "Stop using (purged)."
    assert Bug.objects.get(external_id="2").body == "With (purged) too"
    assert SharedResult.objects.get().text == "Error: (purged) was refused"


@pytest.mark.postgresql
def test_two_purges_at_once_both_succeed(bug):
    with ThreadPoolExecutor() as pool:
        purges = [
            pool.submit(on_own_connection(lambda secret=secret: purge(secret, ADMIN)))
            for secret in (SECRET, "open the vault")
        ]
        assert all(each.result()["bugs"] == 1 for each in purges)
    assert Bug.objects.get().body == "Error: could not (purged) with (purged)"


def files_holding(text):
    """The tables, their TOAST tables and their indexes whose files hold the text."""
    with connection.cursor() as cursor:
        cursor.execute("CHECKPOINT")
        cursor.execute(
            "SELECT relname FROM pg_class WHERE relkind IN ('r', 'i', 't') AND relpersistence = 'p' "
            "AND position(%s IN pg_read_binary_file(pg_relation_filepath(oid), 0, 1 << 28, true)) > 0",
            [text.encode()],
        )
        return {name for (name,) in cursor.fetchall()}


@pytest.mark.postgresql
def test_postgresql_keeps_no_copy_in_any_file_nor_in_its_statistics(bug):
    store([Record(id=str(number), title=SECRET, component=SECRET) for number in range(2, 6)], ADMIN)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    assert {"kb_bug", "kb_comment", "pg_statistic"} <= files_holding(SECRET[:12])
    purge(SECRET, ADMIN)
    assert files_holding(SECRET[:12]) == set()


@pytest.mark.postgresql
def test_a_transaction_that_outlasts_the_purge_is_named_and_a_second_purge_finishes(bug, monkeypatch):
    with closing(connection.copy()) as reader, reader.cursor() as cursor, monkeypatch.context() as patch:
        patch.setattr("kb.writing.vacuum._PATIENCE_SECONDS", 0)
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT count(*) FROM kb_bug")
        with pytest.raises(PurgeError, match="a long transaction"):
            purge(SECRET, ADMIN)
        assert SECRET[:6] not in stored_text()
    assert purge(SECRET, ADMIN) == {}
    assert files_holding(SECRET[:12]) == set()


def test_a_purge_that_fails_halfway_changes_nothing(bug, monkeypatch):
    monkeypatch.setattr("kb.writing.derived.refresh", lambda bug_ids: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        purge(SECRET, ADMIN)
    assert not PurgedSecret.objects.exists()
    assert SECRET in Bug.objects.get().body
