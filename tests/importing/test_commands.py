import json
import multiprocessing

import pytest

from kb.importing import batching, preparing
from kb.models import Bug, Comment, Erratum, Fix, Platform, Product, Release, Verification
from kb.records import Record
from kb.writing import Author, edit, records_of, remove
from tests.sources.reading import ERRATUM_NOTICE, ERROR

BY_HAND = Author("editor-1", by_hand=True)
PULL = "https://github.com/acme/widget/pull/5"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def bugzilla(*comments, **fields):
    bug = {
        "id": 41,
        "summary": "Stalls",
        "last_change_time": "2024-03-05T00:00:00Z",
        "depends_on": [],
    } | fields
    thread = [{"text": text, "time": "2024-03-01T00:00:00Z"} for text in (ERROR, *comments)]
    return {"bugs": [bug | {"comments": thread}]}


def stored():
    return records_of([Bug.objects.get()])[0]


def test_bad_line_fails_the_command_and_keeps_the_rest(load):
    result = load(lines({"id": 1, "title": "a", "body": ERROR}, {"id": 2}, {"id": 3, "title": "c"}))
    assert result.failed
    assert "line 2: The title is missing." in result.err
    assert result.out == "Bugs: 2 created. Refused: 1.\n"
    assert Bug.objects.get(external_id="1").symptoms.get().text == ERROR


def test_repeat_changes_nothing(load):
    export = bugzilla(
        f"Fixed by {PULL}", "Verified on 2.4.3", "Workaround: password=hunter2hunter2", ERRATUM_NOTICE
    )
    assert load(export).out == "Bugs: 1 created.\n"
    assert load(export).out == "Bugs: 1 unchanged.\n"
    assert "hunter2" not in stored().model_dump_json()


def test_dry_run_saves_nothing(load):
    out = load(bugzilla(f"Fixed by {PULL}", product="Widget", summary="\x1b[2JStalls"), "--dry-run").out
    assert "created bugzilla 41:  [2JStalls (symptoms 1, fixes 1, comments 1)" in out
    assert not any(model.objects.exists() for model in (Bug, Fix, Product))


def test_missing_file(command):
    assert "nowhere.csv: No such file" in command("import_bugs", "nowhere.csv").err


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_folder_with_comments_before_their_bug(options, command, tmp_path, monkeypatch):
    monkeypatch.setattr("kb.importing.batching._BATCH_COUNT", 1)
    (tmp_path / "a.json").write_text(
        json.dumps({"bugs": {"41": {"comments": [{"text": ERROR}, {"text": "Verified."}]}}})
    )
    (tmp_path / "b.csv").write_text("bug_id,short_desc\n41,Stalls\n")
    (tmp_path / "README.md").write_text("Exports")
    assert not command("import_bugs", tmp_path, *options).failed
    assert Verification.objects.count() == (0 if options else 1)


def test_comments_without_their_bug(load):
    assert "a bug that is not in the base" in load({"bugs": {"41": {"comments": [{"text": "a"}]}}}).err


def test_poorer_export_takes_nothing_away(load):
    load(
        bugzilla(f"Fixed by {PULL}", "Workaround: wait", blocks=[50], groups=["staff"]),
        "--tracker",
        "bugs.example.com",
    )
    before = stored()
    assert load("bug_id,short_desc,bug_status\n41,Stalls,CLOSED\n").out == "Bugs: 1 updated.\n"
    assert stored() == before.but(status="CLOSED")


def test_older_export_does_not_undo_a_newer_one(load):
    load(bugzilla(f"Fixed by {PULL}", status="CLOSED"))
    assert load(bugzilla(status="NEW", last_change_time="2024-02-01T00:00:00Z")).out == "Bugs: 1 unchanged.\n"


def test_edits_survive_and_local_comments_are_not_mined(load):
    load(bugzilla(f"Fixed by {PULL}"))
    local = {"key": "local-1", "body": "Verified on 2.4.3"}
    edit(
        Bug.objects.get(),
        lambda record: record.but(title="Mine", fixes=[], comments=[*record.comments, local]),
        BY_HAND,
    )
    load(bugzilla(f"Fixed by {PULL}", "More", summary="Theirs", status="CLOSED"))
    record = stored()
    assert (record.title, record.status, record.fixes, record.verifications) == ("Mine", "CLOSED", (), ())
    assert {(each.key, each.restricted) for each in record.comments} == {
        ("1", False),
        ("2", False),
        ("local-1", False),
    }


def test_csv_does_not_publish_a_comment_known_to_be_private(load):
    comment = {"id": "900", "body": "Internal *note*", "visibility": {"type": "role"}}
    load(
        {
            "key": "WID-7",
            "self": "https://jira.example.com/rest/api/2/issue/1",
            "fields": {"summary": "Stalls", "comment": {"comments": [comment]}},
        }
    )
    load("Summary,Issue key,Comment\nStalls,WID-7,01/Mar/24 10:00;dev-1;Internal *note*\n")
    assert [(each.key, each.restricted) for each in Comment.objects.all()] == [("900", True)]


def test_same_number_in_two_trackers(load):
    load(bugzilla(), "--tracker", "a.example.com")
    load(bugzilla(), "--tracker", "b.example.com")
    load(bugzilla(summary="Another bug"))
    assert Bug.objects.count() == 3


ADVISORY = {
    "document": {
        "title": "Widget 2.4.3 update",
        "tracking": {"id": "ACBA-2024:1"},
        "references": [
            {"url": "https://jira.example.com/browse/WID-7"},
            {"url": "https://bugs.example.com/show_bug.cgi?id=41"},
        ],
    }
}


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    ("bug", "is_covered"),
    [
        ({"id": "41", "title": "a", "tracker": "bugs.example.com"}, True),
        ({"id": "41", "title": "a", "url": "https://bugs.example.com/show_bug.cgi?id=41"}, True),
        ("Summary,Issue key\na,WID-7\n", True),
        ({"id": "41", "title": "a"}, False),
        ({"id": "WID-7", "title": "a", "tracker": "other.example.com"}, False),
    ],
)
def test_advisory_and_bug_meet_in_either_order(order, bug, is_covered, load):
    for content in order([ADVISORY, bug]):
        load(content)
    assert load(ADVISORY).out == "Errata: 1 unchanged.\n"
    assert [each.release for each in stored().errata] == ["2.4.3"] * is_covered


def test_report_without_id_is_offered_its_likely_duplicate(load, add_bug):
    original = add_bug(body=ERROR)
    page = f"Description of problem:\nIt stalls\n\nActual results:\n{ERROR}\n"
    assert f"seems to be the same bug as {original}" in load(page).out
    assert Bug.objects.count() == 2
    assert load(page, "--merge").out.endswith("Bugs: 1 merged.\n")
    assert load(page).out == "Bugs: 1 unchanged.\n"
    assert Bug.objects.get() == original


EVERYTHING = {
    "dismissed_errors": [{"text": "Error: another ledger is sealed"}],
    "suggested_remedies": [{"text": "Restart it.", "rank": 1}, {"text": "Wait.", "rank": 2}],
    "suggested_fixed_in": ["9.9"],
    "id": "41", "tracker": "bugs.example.com", "title": "Stalls \u2028 ☃", "body": ERROR, "url": "https://bugs.example.com/41",
    "product": "Widget", "component": "Ledger", "status": "CLOSED", "resolution": "ERRATA", "severity": "high",
    "qa_contact": "qa-1", "created": "2024-03-01T10:00:00.123456Z", "updated": "2024-03-02T10:00:00Z", "restricted": True,
    "environment": "e", "cause": "c", "workaround": "w", "solution": "s", "solved_by_configuration": True,
    "affects": ["2.4.1"], "fixed_in": ["2.4.3"], "not_affected": ["2.3"], "targets": ["2.5"], "platforms": ["Moon"],
    "symptoms": [{"text": "t", "required": ["a"], "forbidden": ["b"], "pattern": "c+", "suggested": True}],
    "fixes": [{"url": PULL, "upstream": True, "note": "n", "source": "1"}],
    "errata": [{"name": "ACBA-2024:2", "title": "t", "issued": "2024-03-03", "release": "2.4.3"}],
    "links": [{"kind": "blocks", "id": "50"}],
    "comments": [{"key": "1", "author": "dev-1", "body": "b", "restricted": True}],
    "verifications": [
        {"result": "verified", "method": "ci_search", "build": "2.4.3", "platform": "Moon", "tester": "qa-1", "runs": 9, "hits": 0},
        {"result": "failed", "evidence_log": "l", "retraction": "Wrong build", "retracted_by": "qa-1", "retracted": "2024-03-04T00:00:00Z"},
    ],
}  # fmt: skip


def test_export_and_import_lose_nothing(load, command):
    assert EVERYTHING.keys() == Record.model_fields.keys()
    load(lines(EVERYTHING, {"id": "2", "title": "No symptoms", "body": ERROR, "symptoms": []}))
    load(ADVISORY)
    Product.objects.update(scheme="rpm", aliases=["WID"])
    Platform.objects.update(aliases=["Luna"])
    Release.objects.update(released="2024-03-03")

    def snapshot():
        return (
            records_of(list(Bug.objects.order_by("external_id"))),
            list(
                Product.objects.values_list(
                    "name", "scheme", "aliases", "releases__version", "releases__released"
                )
            ),
            list(Platform.objects.values_list("name", "aliases")),
            sorted(
                Erratum.objects.values_list("name", "title", "release__version", "bug_errata__external_id")
            ),
        )

    before, exported = snapshot(), command("export_bugs").out
    for model in (Verification, Bug, Erratum, Fix, Release, Product, Platform):
        model.objects.all().delete()
    assert not load(exported).failed
    assert snapshot() == before
    assert command("export_bugs").out == exported


def test_a_description_that_turns_private_leaves_no_public_copy(load, client):
    def public_text():
        bug = f"/api/v1/bugs/{Bug.objects.get().pk}"
        return client.get(bug).text + client.get(f"{bug}/history").text

    export = bugzilla("Seen again.")
    description = export["bugs"][0]["comments"][0]
    description["text"] = f"Initech says that it is fixed by {PULL}\n\nWorkaround: ask Initech.\n\n{ERROR}"
    load(export)
    assert "Initech" in public_text()
    description["is_private"] = True
    load(export)
    assert "Initech" not in public_text()
    assert "lease renewal" not in public_text()
    assert "Initech" in stored().comments[0].body + stored().comments[1].body


def test_a_product_with_an_unknown_scheme_is_refused_and_harms_no_bug(load):
    product = {"record_type": "product", "id": "Widget", "scheme": "semver"}
    result = load(lines(product, {"id": 1, "title": "a", "product": "Widget", "affects": ["1.2.3"]}))
    assert "line 1: The scheme must be" in result.err
    assert stored().affects == ("1.2.3",)


@pytest.mark.parametrize("is_killed", [False, True])
def test_other_processes_change_no_result(is_killed, load, command, monkeypatch):
    bugs = [bugzilla(f"Fixed by {PULL}", "Workaround: password=hunter2hunter2", id=n) for n in (1, 2, 3, 4)]
    later = [bugzilla("Verified on 2.4.3", id=4), {"id": 5, "title": "Stalls", "body": ERROR}]
    load(lines(*bugs, *later))
    unaided = command("export_bugs").out
    remove(list(Bug.objects.all()))
    prepare, used = preparing._Pending.preparation, []

    def watched(pending):
        for child in multiprocessing.active_children() if is_killed else ():
            child.kill()
        future = pending._future
        used.append(future and not future.exception())
        return prepare(pending)

    monkeypatch.setattr(batching, "_BATCH_COUNT", 1)
    monkeypatch.setattr(preparing._Pending, "preparation", watched)
    monkeypatch.setattr(preparing.os, "cpu_count", lambda: 2)
    assert load(lines(*bugs, *later)).out == "Bugs: 5 created, 1 updated.\n"
    assert any(used) != is_killed
    assert command("export_bugs").out == unaided
