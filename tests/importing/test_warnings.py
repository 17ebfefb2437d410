"""An import says so whenever a record is left out, overwritten or stored but not matched."""

import json

import pytest

from kb.logs.symptoms import LONGEST_SYMPTOM
from kb.models import Bug
from kb.search.index.profiles import MOST_SYMPTOMS

FIRST = {"id": 1, "title": "Crash", "body": "In the ledger"}
SECOND = {"id": 1, "title": "Crash", "body": "In the journal"}


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("tracker", ["local", "bugs.example.com"])
@pytest.mark.parametrize("batch", [1, 100])
@pytest.mark.parametrize(("spelled", "unit"), [(lines, "line"), (lambda *records: list(records), "entry")])
def test_second_record_with_one_id_and_title_is_refused(spelled, unit, batch, tracker, load, monkeypatch):
    monkeypatch.setattr("kb.importing.batching._BATCH_COUNT", batch)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    result = load(spelled(FIRST | {"tracker": tracker}, SECOND | {"tracker": tracker}))
    assert result.failed
    assert f"{unit} 2: {unit.capitalize()} 1 has the id 1 too, so “Crash” was left out." in result.err
    assert Bug.objects.get().body == FIRST["body"]


def test_a_copy_of_a_record_is_harmless(load):
    result = load(lines(FIRST, FIRST))
    assert (result.out, result.err) == ("Bugs: 1 created.\n", "")


def test_a_newer_version_counts_and_an_older_is_refused(load):
    old, new = FIRST | {"updated": "2024-03-01T00:00:00Z"}, SECOND | {"updated": "2024-03-02T00:00:00Z"}
    result = load(lines(old, new, old))
    assert "the later record replaces its body, updated." in result.err
    assert "line 3: Line 2 has the id 1 too" in result.err
    assert Bug.objects.get().body == SECOND["body"]


def test_a_later_file_says_what_it_replaces(command, tmp_path):
    (tmp_path / "a.jsonl").write_text(lines(FIRST))
    (tmp_path / "b.jsonl").write_text(lines(SECOND | {"status": "new"}))
    result = command("import_bugs", tmp_path)
    assert result.err == "local 1: This import gives the bug twice, and the later record replaces its body.\n"
    assert not result.failed


@pytest.mark.parametrize(
    ("symptoms", "warning"),
    [
        ([{"text": "Error: " + "x" * LONGEST_SYMPTOM}], "Only the first 12,000 characters"),
        ([{"text": f"Error {number}"} for number in range(MOST_SYMPTOMS + 1)], "Only the latest 250"),
        ([{"pattern": "lease (?=lost)"}], "is never matched. Not an RE2 pattern"),
        ([{"pattern": ".*"}], "is never matched. This pattern matches every log."),
    ],
)
def test_command_preview_and_page_give_the_same_warning(symptoms, warning, load, client_of):
    record, editor = FIRST | {"symptoms": symptoms}, client_of("editor")
    assert warning in editor.post("/import/", {"text": json.dumps(record)}).text
    result = load(record)
    assert warning in result.err
    assert not result.failed
    assert warning in editor.get(Bug.objects.get().get_absolute_url()).text
