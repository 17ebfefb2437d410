"""An upgrade takes out of stored text the secrets that an earlier release missed, and nothing else."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.db import connection

from kb.limits import FIELD_LIMIT
from kb.management.database import prepare_database
from kb.models import Bug, Change, Fix
from kb.models.deliveries import Webhook
from kb.models.history import RedactionPass
from kb.models.runs import Excerpt
from kb.operating import redacting_again
from kb.records import Record
from kb.writing import Author, edit, store
from kb.writing.stored_text import text_columns
from tests.operating import integrity
from tests.operating.make_release import ERROR, RELEASES
from tests.stored import record_of

pytestmark = pytest.mark.django_db(transaction=True)
SECRET = "walnutgrove"
LINE = f"tacacs-server key {SECRET}"
CLEAN = "tacacs-server key [REDACTED]"


def holders():
    rows = {table.__name__: table._base_manager.values(*names) for table, names in text_columns().items()}
    return {name for name, values in rows.items() if SECRET in str(list(values))}


@pytest.fixture
def unredacted(monkeypatch):
    """Stores records as a release would that knew no secrets."""

    def store_(*records, change=None):
        with monkeypatch.context() as patch:
            patch.setattr("kb.writing.reconciling.redact", str)
            patch.setattr("kb.writing.purged.redact", str)
            bugs = [each.bug for each in store([Record(**fields) for fields in records], Author("import"))]
            if change:
                edit(bugs[0], lambda record: record.but(**change), Author("ann", by_hand=True))
        return bugs

    return store_


def test_a_base_of_0_1_0_loses_only_its_secrets(tmp_path, command, client):
    base = tmp_path / "kb.sqlite3"
    base.write_bytes(gzip.decompress((RELEASES / "0.1.0.sqlite3.gz").read_bytes()))
    command("restore", base)
    whole = command("export_bugs")
    hook = "https://hooks.slack.com/services/T0000000/B0000000/" + "aB3" * 8
    with closing(sqlite3.connect(base)) as old, old:
        for table, column in [
            *(("bug", "body"), ("comment", "body"), ("verification", "steps")),
            *(("excerpt", "text"), ("sharedresult", "text")),
        ]:
            old.execute(f"UPDATE kb_{table} SET {column} = {column} || ?", [f"\n{LINE}"])
        old.execute("UPDATE kb_change SET old = json_quote(?) WHERE field = 'workaround'", [LINE])
        old.execute("UPDATE kb_webhook SET url = ?", [hook])

    command("restore", "--replace", base)

    assert holders() == set()
    assert command("export_bugs").replace(f"\\n{CLEAN}", "").replace(CLEAN, "") == whole
    assert all(text.endswith(CLEAN) for text in Excerpt.objects.values_list("text", flat=True))
    assert Webhook.objects.get().url == hook
    assert client.get("/api/v1/bugs", {"q": SECRET}).json()["count"] == 0
    assert client.post("/api/v1/match", {"text": ERROR}, "application/json").json()["verdict"] == "known"
    assert list(integrity.faults()) == []
    if connection.vendor == "sqlite":
        files = Path(connection.settings_dict["NAME"]).parent.glob(
            Path(connection.settings_dict["NAME"]).name + "*"
        )
        assert not any(SECRET.encode() in file.read_bytes() for file in files)


def test_it_gives_what_an_import_would_give_today(unredacted, client):
    fields = {
        "title": LINE,
        "body": f"Error: the switch refused {LINE}",
        "comments": [{"key": "1", "body": LINE}],
        "symptoms": [{"text": f"Error: refused {LINE}"}, {"required": [LINE]}],
        "suggested_remedies": [{"text": LINE}],
        "errata": [{"name": "ACME-1", "title": LINE}],
    }
    (old,) = unredacted(
        {"id": "1", **fields}, change={"workaround": LINE, "dismissed_errors": [{"text": LINE}]}
    )
    assert len(holders()) == 7
    prepare_database()
    assert holders() == set()
    assert client.get("/api/v1/bugs", {"q": SECRET}).json()["count"] == 0
    history = Change.objects.count()
    assert store([Record(id="1", **fields)], Author("import"))[0].outcome == "unchanged"
    assert (record_of(Bug.objects.get(pk=old.pk)).workaround, Change.objects.count()) == (CLEAN, history)


def test_limits_and_unique_names_hold(unredacted):
    full = "pwd=ab1\n".ljust(FIELD_LIMIT, ".")
    fixes = [{"url": f"https://ci:{SECRET}{n}@git.example.com/pull/1"} for n in (1, 2)]
    unredacted({"id": "1", "title": "Hangs", "fixes": fixes}, change={"component": full[:200], "cause": full})
    prepare_database()
    record = record_of(Bug.objects.get())
    assert (len(record.component), len(record.cause), record.cause[:14]) == (
        200,
        FIELD_LIMIT,
        "pwd=[REDACTED]",
    )
    assert (Fix.objects.count(), holders()) == (2, set())


def test_it_resumes_and_runs_once_for_each_edition(unredacted, monkeypatch):
    unredacted(*({"id": str(n), "title": "Hangs", "body": LINE} for n in range(5)))
    monkeypatch.setattr(redacting_again, "_MOST_REWRITTEN_IN_A_TURN", 2)
    with monkeypatch.context() as patch:
        patch.setattr(redacting_again, "refresh_derived", Mock(side_effect=[None, KeyboardInterrupt]))
        with pytest.raises(KeyboardInterrupt):
            prepare_database()
    assert Bug.objects.filter(body=CLEAN).count() == 2
    prepare_database()
    assert (Bug.objects.filter(body=CLEAN).count(), RedactionPass.objects.get().found) == (5, 5)

    Bug.objects.update(body=LINE)
    prepare_database()
    assert holders() == {"Bug"}
    monkeypatch.setattr("kb.management.database.REDACTION_EDITION", RedactionPass.objects.get().edition + 1)
    prepare_database()
    assert holders() == set()
