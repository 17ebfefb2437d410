"""What an import must not overwrite, drop or bring back."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb.editing.bugs import add_comment, add_symptom, change_bug
from kb.importing import importer, planning
from kb.models import Bug, Change, Platform, Product
from kb.models.history import PurgedSecret
from kb.sources.mining.advice import attributed
from kb.writing import Author, edit, merge, remove
from kb.writing.purged import remember
from tests.sources.reading import ERROR
from tests.stored import record_of

EDITOR = Author("editor-1", by_hand=True)
SECRET = "plum-orchard-ladder"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def bugzilla(*comments):
    thread = [{"text": text, "time": "2024-03-01T00:00:00Z"} for text in (ERROR, *comments)]
    return {"bugs": [{"id": 41, "summary": "Stalls", "comments": thread}]}


def test_import_that_ends_while_another_is_mining_is_kept(load, monkeypatch):
    load("bug_id,short_desc,bug_status,product\n41,Stalls,NEW,Widget\n")
    turn = importer.BulkWriter.turn

    def after_another_import(*arguments):
        monkeypatch.setattr(importer.BulkWriter, "turn", turn)
        load("bug_id,short_desc,bug_status\n41,Stalls,CLOSED\n")
        return turn(*arguments)

    monkeypatch.setattr(importer.BulkWriter, "turn", after_another_import)
    load("bug_id,short_desc,product\n41,Stalls,Gadget\n")
    assert Bug.objects.values_list("status", "product__name").get() == ("CLOSED", "Gadget")


FIRST = "id,title,body\n1,Login fails on Safari,The form is sent and comes back empty\n"


@pytest.mark.parametrize(
    "second",
    [
        "id,title,body\n1,Disk fills up,Old snapshots are never pruned\n",
        "id,title\n1,Login fails on Firefox\n",
        "id,title,body\n1,Login fails,The password service refuses every token\n",
        lines({"id": 1, "title": "Disk fills up"}),
    ],
)
def test_another_teams_bug_with_the_same_id_replaces_nothing(second, load):
    load(FIRST)
    result = load(second)
    assert result.failed
    assert all(text in result.err for text in ("Login fails on Safari", "--tracker NAME", "--replace"))
    assert Bug.objects.get().revision == 1
    assert load(second, "--tracker", "storage").out == "Bugs: 1 created.\n"
    assert load(second, "--replace").out == "Bugs: 1 updated.\n"


@pytest.mark.parametrize(
    "row",
    [
        "1,Login fails on Safari,Cookies are blocked in private windows",
        "1,Sign-in is broken,The form is sent and comes back empty. Only in private windows.",
        "1,Login fails on Safari 17,",
        "1,Logins fail on Safari,",
    ],
)
def test_reworded_bug_is_updated(row, load):
    load(FIRST)
    assert load(f"id,title,body\n{row}\n").out == "Bugs: 1 updated.\n"


def test_bug_that_a_person_reworded_is_still_its_lists(load):
    load(FIRST)
    edit(Bug.objects.get(), lambda record: record.but(title="Cookies", body="See the vendor's notes"), EDITOR)
    assert load(FIRST).out == "Bugs: 1 unchanged.\n"


def test_other_rows_of_another_list_do_not_mix_in(load, monkeypatch):
    monkeypatch.setattr("kb.importing.batching._BATCH_COUNT", 2)
    load(FIRST)
    result = load("id,title\n1,Disk fills up\n2,Quota is ignored\n3,Backups stall\n")
    assert (result.out, Bug.objects.count()) == ("Refused: 3.\n", 1)


def test_one_replaced_row_holds_up_no_other(load):
    load("id,title\n1,Login loops\n2,Logout hangs\n")
    result = load("id,title\n1,Login loops\n2,Disk fills up\n3,Backups stall\n")
    assert result.out == "Bugs: 1 created, 1 unchanged. Refused: 1.\n"


def test_two_lists_in_one_import(command, tmp_path):
    (tmp_path / "a.csv").write_text(FIRST)
    (tmp_path / "b.csv").write_text("id,title\n1,Disk fills up\n")
    assert "b.csv: The id 1 belongs to" in command("import_bugs", tmp_path).err
    assert Bug.objects.get().title == "Login fails on Safari"


def test_two_lines_with_one_id(load):
    versions = [{"title": "Stalls"}, {"title": "Stalls", "status": "closed"}, {"title": "Disk fills up"}]
    result = load(lines(*({"id": 1, "tracker": "storage"} | each for each in versions)))
    assert "“Disk fills up” was left out" in result.err
    assert Bug.objects.values_list("title", "status").get() == ("Stalls", "closed")


def test_command_names_the_columns_that_it_does_not_read(load):
    sheet = "id,title,Owner,What we do\n1,Stalls,qa-1,Restart it\n"
    assert "Columns not read: Owner, What we do." in load(sheet).err
    result = load(sheet, "--column", "what we do=workaround", "--column", "Owner=")
    assert (result.err, Bug.objects.get().workaround) == ("", "Restart it")
    assert "FIELD is empty or one of" in load(sheet, "--column", "Owner=boss").err


def test_merge_keeps_both_workarounds_and_the_other_title(add_bug, load):
    kept = add_bug(title="Stalls", workaround="Restart it.", cause="A race.")
    report = {
        "id": "report-1",
        "title": "Hangs at noon",
        "workaround": "Raise the lease.",
        "cause": "A race.",
    }
    merge(kept, add_bug(**report), EDITOR)
    assert load(report).out == "Bugs: 1 unchanged.\n"
    record = record_of(kept)
    assert (record.workaround, record.cause) == ("Restart it.\n\n---\n\nRaise the lease.", "A race.")
    assert kept.changes.get(field="title").new == "Hangs at noon"


def test_merged_advice_still_leaves_with_its_comment(add_bug):
    kept = add_bug(workaround="Restart it.", comments=[{"key": "4", "body": "Seen."}])
    advice = "Use the acme proxy."
    other = add_bug(id="r", workaround=attributed(advice, "4"), comments=[{"key": "4", "body": advice}])
    merge(kept, other, EDITOR)
    assert record_of(kept).workaround.endswith("*From comment r/4.*")
    edit(kept, lambda r: r.but(comments=[each.but(restricted=True) for each in r.comments]), EDITOR)
    assert record_of(kept).workaround == "Restart it."
    assert "acme" not in str(list(kept.changes.filter(restricted=False).values()))


@pytest.mark.parametrize("model", [Product, Platform])
def test_any_name_leads_to_the_one_row(model, load):
    def named(name, *aliases):
        return load({"record_type": model.__name__.lower(), "id": name, "aliases": aliases})

    named("Widget", "WID")
    named("wid ", "W2")
    named("Acme Widget", "widget")
    assert list(model.objects.values_list("name", "aliases")) == [("Widget", ["WID", "W2", "Acme Widget"])]
    named("Gadget")
    assert "“WID” is a name of Widget" in named("Gadget", "WID").err


REPORT = {"id": "report-1", "title": "Hangs", "workaround": "Wait"}


@pytest.fixture
def export(load, command, add_user, add_bug):
    """The export of a base where people worked, which is then emptied."""
    user = add_user("administrator")
    remember([SECRET], "administrator")
    load(bugzilla(f"It logs {SECRET}", "Spam"))
    bug = Bug.objects.get()
    add_comment(bug, "Ours", user)
    add_comment(bug, "hush", user, restricted=True)
    add_symptom(bug, "Error: quota of pantry exceeded", user)
    change_bug(bug, user, lambda r: r.but(title="Mine", comments=[c for c in r.comments if c.body != "Spam"]))
    merge(bug, add_bug(**REPORT), EDITOR)
    exported = {"all": command("export_bugs").out, "public": command("export_bugs", "--public").out}
    remove([bug])
    PurgedSecret.objects.all().delete()
    return exported


@pytest.mark.parametrize("is_empty", [True, False])
def test_new_base_treats_the_tracker_as_the_old_one_did(is_empty, export, load, command):
    if not is_empty:
        load(bugzilla())
    assert not load(export["all"]).failed
    if is_empty:
        assert command("export_bugs").out == export["all"]
    history = Change.objects.count()
    assert load(export["all"]).out == "Bugs: 1 unchanged.\n"
    assert load(bugzilla(f"It logs {SECRET}", "Spam")).out == "Bugs: 1 unchanged.\n"
    assert load(REPORT).out == "Bugs: 1 unchanged.\n"
    assert Change.objects.count() == history
    record = record_of(Bug.objects.get())
    assert (record.title, len(record.symptoms)) == ("Mine", 2)
    assert {each.body for each in record.comments} == {"It logs (purged)", "Ours", "hush"}


def test_edit_made_in_the_new_base_outlasts_the_export(export, load):
    load(bugzilla())
    edit(Bug.objects.get(), lambda record: record.but(title="Newer"), EDITOR)
    load(export["all"])
    assert Bug.objects.get().title == "Newer"


def test_public_export_has_no_private_edit(export):
    assert "Ours" in export["public"]
    assert "hush" not in export["public"]


def test_an_export_holds_nothing_to_guess_a_purged_secret_from(load, command):
    remember([SECRET], "administrator")
    load({"id": "1", "title": "Hangs", "body": f"It logs {SECRET}"})
    (line,) = command("export_bugs").out.splitlines()
    digest, salt = PurgedSecret.objects.values_list("digest", "salt").get()
    assert not any(each in line for each in (SECRET, digest, salt))


@pytest.mark.parametrize(
    ("stored", "arriving"),
    [
        ("It logs @", "It logs @\nEdit: on AWS too"),
        ("@ is what it logs", "@ is what it logs, twice: @"),
        ("user anonymous is in\nuser @ is in", "user anonymous is in\nuser @ is in"),
        ("The ledger was opened with @ by the job", "Hi. The ledger was opened with @ by the job"),
        ("It logs @", "It logs @\nIt logs everything"),
        ("It logs @ and stops", "Reworded from end to end, with no secret"),
    ],
)
def test_a_marker_keeps_its_secret_out_of_a_base_that_has_no_digest(stored, arriving, load):
    load({"id": "1", "tracker": "wid", "title": "Hangs", "body": stored.replace("@", "(purged)")})
    comments = [{"key": "1", "body": f"Same here with {SECRET}"}] * ("@" in arriving)
    body = arriving.replace("@", SECRET)
    load({"id": "1", "tracker": "wid", "title": "Hangs", "body": body, "comments": comments})
    record = record_of(Bug.objects.get())
    assert record.body == arriving.replace("@", "(purged)")
    assert SECRET not in record.model_dump_json() + str(list(Change.objects.values()))


def test_only_an_administrator_imports_edits(export, client_of):
    editor = client_of("editor")
    preview = editor.post("/import/", {"uploads": SimpleUploadedFile("a.jsonl", export["all"].encode())})
    assert "Only an administrator" in preview.text
    editor.post("/import/save/", {"parcel": preview.context["parcel"]})
    assert (Bug.objects.count(), Change.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    "wrong",
    [
        {"field": "owner"},
        {"field": "title", "new": ""},
        {"field": "comments", "new": 7},
        {"field": "created", "new": ""},
        {"field": "restricted", "new": ""},
    ],
)
def test_malformed_edit_is_refused(wrong, load):
    edits = [{"revision": 2, "made": "2024-03-01T00:00:00Z", "author": "a", "old": ""} | wrong]
    assert load({"id": 1, "title": "Stalls", "edits": edits}).out == "Refused: 1.\n"


def test_only_a_bug_that_changed_meanwhile_is_mined_again(load, monkeypatch):
    load("bug_id,short_desc\n1,Stalls\n2,Hangs\n3,Loops\n")
    storable, mined = planning.storable, []

    def while_a_person_edits(record, stored):
        mined.append(record.id)
        if mined == ["1"]:
            edit(Bug.objects.get(external_id="2"), lambda held: held.but(cause="A race"), EDITOR)
        return storable(record, stored)

    monkeypatch.setattr(planning, "storable", while_a_person_edits)
    result = load("bug_id,short_desc,bug_status\n1,Stalls,NEW\n2,Hangs,NEW\n3,Loops,NEW\n")
    assert (result.out, mined) == ("Bugs: 3 updated.\n", ["1", "2", "3", "2"])


def test_a_sheet_that_gains_ids_does_not_come_in_twice(load):
    load("Title,Description,Status\nStalls,It stalls,open\n")
    numbered = "Bug ID,Title,Description,Status\n1,Stalls,It stalls,closed\n2,Stalls,It stalls,open\n"
    assert load(numbered).out == "Bugs: 1 created, 1 updated.\n"
    assert load(numbered).out == "Bugs: 2 unchanged.\n"
    assert list(Bug.objects.order_by("pk").values_list("status", flat=True)) == ["closed", "open"]
