"""The button "Not this bug", and the warnings about symptoms that will not match."""

import pytest

from kb.editing.symptom_warnings import MOST_SYMPTOMS
from kb.models.runs import Sighting
from kb.runs import background
from tests.pages import form_in
from tests.runs.ci import BUSY, STALLED, report

CLOSING_LINE = "note: This error originates from a subprocess, and is likely not a problem with pip."


@pytest.fixture
def editor(db, client_of):
    return client_of("editor")


def verdict(client, text):
    return client.post("/api/v1/match", {"text": text}, "application/json").json()["verdict"]


@pytest.mark.parametrize("symptom", [{"text": BUSY}, {"required": ["is busy"]}])
def test_a_dismissed_error_is_not_known_in_pastes_or_runs_until_that_is_undone(editor, add_bug, symptom):
    bug = add_bug(symptoms=[symptom, {"text": STALLED}])
    report(BUSY)
    background.catch_up()
    button = form_in(editor.post("/", {"text": BUSY}), "Not this bug")
    listed = editor.get(button.send(editor).url)
    button.send(editor)
    background.catch_up()
    assert (bug.dismissed_errors.count(), Sighting.objects.count()) == (1, 0)
    assert verdict(editor, f"2026-03-04T10:00:00Z {BUSY}") != "known"
    assert verdict(editor, STALLED) == "known"
    assert not report(BUSY).sightings.exists()
    assert (
        "Not this bug"
        in editor.get(f"/bugs/{bug.pk}/history/")
        .text.rpartition("Parts of this bug")[2]
        .partition("</nav>")[2]
    )

    editor.post(f"{listed.request['PATH_INFO']}?item={listed.context['rows'][0].key}", {"remove": ""})
    background.catch_up()
    assert (verdict(editor, BUSY), Sighting.objects.count()) == ("known", 2)


def test_this_is_that_bug_takes_a_dismissal_back(editor, add_bug):
    bug = add_bug(symptoms=[{"text": BUSY}])
    editor.post(f"/api/v1/bugs/{bug.pk}/dismissed_errors", {"text": BUSY}, "application/json")
    form_in(editor.post("/", {"text": BUSY}), "This is that bug").send(editor)
    assert (verdict(editor, BUSY), bug.dismissed_errors.count()) == ("known", 0)


def test_a_visitor_cannot_dismiss(client, add_bug):
    bug = add_bug(symptoms=[{"text": BUSY}])
    assert "Not this bug" not in client.post("/", {"text": BUSY}).text
    client.post(f"/bugs/{bug.pk}/dismissed_errors/", {"text": BUSY})
    assert not bug.dismissed_errors.exists()


def test_a_closing_line_is_saved_as_a_symptom_only_after_a_warning(editor, add_bug):
    bug = add_bug()
    page = editor.post(f"/bugs/{bug.pk}/symptoms/", {"text": CLOSING_LINE})
    assert ("only a banner" in page.text, bug.symptoms.count()) == (True, 0)
    editor.post(f"/bugs/{bug.pk}/symptoms/", {"text": CLOSING_LINE, "insist": "on"})
    assert bug.symptoms.count() == 1


def test_a_new_bug_with_such_a_symptom_is_warned_about(editor):
    page = editor.post("/bugs/add/", {"title": "Builds fail", "symptom": CLOSING_LINE}, follow=True)
    assert "only a banner" in page.text


def test_symptoms_past_the_limit_are_reported(client, add_bug):
    bug = add_bug(symptoms=[{"text": f"Error: E{n} stuck"} for n in range(MOST_SYMPTOMS + 1)])
    assert f"Only the latest {MOST_SYMPTOMS}" in client.get(bug.get_absolute_url()).text


def test_a_report_with_more_errors_than_become_symptoms_says_so(client, add_bug):
    parts = [
        "axle",
        "brake",
        "clutch",
        "dynamo",
        "engine",
        "fuse",
        "gear",
        "horn",
        "jack",
        "lamp",
        "mirror",
        "nozzle",
        "piston",
        "rotor",
    ]
    bug = add_bug(body="\n\n".join(f"Error: the {part} is gone" for part in parts))
    assert "quotes over 12 errors" in client.get(bug.get_absolute_url()).text
