import json
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from kb.management.database import prepare_database
from kb.models import Bug
from kb.models.search import SearchEntry
from kb.records import Record
from kb.writing import Author, store
from tests.operating import integrity
from tests.operating.make_release import ERROR, fill

pytestmark = pytest.mark.django_db(transaction=True)
DUMP = ("dumpdata", "--all")


def rows(dump):
    return sorted(json.loads(dump), key=lambda row: (row["model"], str(row["pk"])))


def verdict(client):
    return client.post("/api/v1/match", {"text": ERROR}, "application/json").json()["verdict"]


@pytest.fixture
def whole_base(tmp_path, command, request):
    """The documented ways to back up and to restore, for this kind of database."""
    file = tmp_path / "backup"
    if connection.vendor == "sqlite":
        return lambda: command("backup", file), lambda: command("restore", "--replace", file)
    request.getfixturevalue("postgresql_programs")
    url = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format_map(connection.settings_dict)
    restoring = ["pg_restore", "--clean", "--if-exists", "--no-owner", "--single-transaction"]
    return (
        lambda: subprocess.run(["pg_dump", "--format=custom", f"--file={file}", url], check=True),
        lambda: subprocess.run([*restoring, f"--dbname={url}", file], check=True),
    )


def test_restoring_brings_back_every_row(whole_base, command, client, add_bug):
    back_up, restore = whole_base
    prepare_database()
    fill()
    before = rows(command(*DUMP))
    back_up()
    add_bug(body=ERROR)
    Bug.objects.filter(title__startswith="Lease").update(title="Spoilt")
    assert verdict(client) == "known"
    restore()
    assert rows(command(*DUMP)) == before
    assert list(integrity.faults()) == []


def test_a_backup_taken_among_writes_is_of_one_moment(whole_base):
    back_up, restore = whole_base
    acknowledged, has_begun, stop = [], threading.Event(), threading.Event()

    def write():
        with closing(connection):
            while not stop.is_set() and len(acknowledged) < 500:
                record = Record(id=str(len(acknowledged)), title="Stalls", body=ERROR)
                acknowledged.append(store([record], Author("import"))[0].bug.external_id)
                has_begun.set()

    (writer := threading.Thread(target=write)).start()
    has_begun.wait(30)
    earlier = len(acknowledged)
    try:
        back_up()
    finally:
        stop.set()
        writer.join()
    restore()
    held = list(Bug.objects.order_by("pk").values_list("external_id", flat=True))
    assert (len(held) >= earlier > 0, held) == (True, acknowledged[: len(held)])
    assert list(integrity.faults()) == []


def test_the_integrity_check_notices_a_stale_index(add_bug):
    first, second = add_bug(body=ERROR), add_bug()
    Bug.objects.filter(pk=first.pk).update(title="Changed behind the writer's back")
    SearchEntry.objects.filter(pk=second.pk).delete()
    found = " ".join(integrity.faults())
    assert "2 bugs and 1 search entries" in found
    assert f"Bug {first.pk}: its SearchEntry differs" in found


@pytest.mark.postgresql
def test_the_move_to_postgresql_keeps_every_row_and_index(tmp_path, program, command, client, add_bug):
    def schema():
        with connection.cursor() as cursor:
            indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'"
            return set(cursor.execute(f"{indexes} UNION SELECT pg_get_constraintdef(oid) FROM pg_constraint"))

    program("migrate")
    start = "from kb.management.database import prepare_database; prepare_database()"
    use = "from tests.operating.make_release import fill; fill()"
    assert program("shell", "-c", f"{start}; {use}").returncode == 0
    before = schema()
    assert "Bugs: 6. Accounts: 2." in command("restore", tmp_path / "kb.sqlite3")
    assert rows(command(*DUMP)) == rows(program(*DUMP).stdout)
    assert (schema(), verdict(client)) == (before, "known")
    assert add_bug().pk == 8  # Bug 7 was deleted.

    with closing(sqlite3.connect(tmp_path / "kb.sqlite3")) as source, source:
        source.execute("UPDATE kb_user SET date_joined = 'never'")
    with pytest.raises(CommandError, match=r"(?s)nothing was changed.*kb_user"):
        command("restore", "--replace", tmp_path / "kb.sqlite3")
    assert (schema(), Bug.objects.count()) == (before, 7)


def test_what_cannot_be_restored_changes_nothing(tmp_path, command, add_bug):
    def refused(cause):
        with pytest.raises(CommandError, match=cause):
            command("restore", "--replace", path)

    bug, path = add_bug(), tmp_path / "file"
    refused("unable to open")
    path.write_text("id,title\n" * 100)
    refused("not a database")
    path.write_text("")
    refused("not a Known Bugs database")
    with closing(sqlite3.connect(path)) as other:
        other.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE kb_bug(id); CREATE TABLE django_migrations(app, name)"
        )
        applied = [*MigrationLoader(None).disk_migrations, ("kb", "9999_later")]
        other.executemany("INSERT INTO django_migrations VALUES (?, ?)", applied)
        other.commit()
        refused("in use")
    refused("later release")
    assert Bug.objects.get() == bug


def test_a_backup_is_private_and_overwrites_nothing(tmp_path, command):
    if connection.vendor == "postgresql":
        with pytest.raises(CommandError, match="pg_dump"):
            command("backup", tmp_path / "backup")
        return
    command("backup", path := tmp_path / "backup")
    assert (path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [path])
    for other, cause in ((path, "exists already"), (tmp_path / "absent" / "backup", "No such file")):
        with pytest.raises(CommandError, match=cause):
            command("backup", other)
