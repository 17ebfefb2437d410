"""From a thread to "From the discussion", and on to the bug's own fields."""

import json

import pytest

from kb.editing.bugs import change_bug, record_for
from kb.importing.importer import Importer
from kb.models import Bug
from kb.models.visibility import Operator
from kb.sources import recognition
from kb.sources.source_file import SourceFile
from kb.writing import Author
from tests.pages import form_in
from tests.sources.test_remedies import ADVICE, OTHER_ADVICE, issue

ERROR = issue()["body"]


def imported(*comments):
    source = SourceFile.holding("issue.json", json.dumps(issue(*comments, labels=["affects/5.0.2"])).encode())
    list(Importer(Author("import")).run(recognition.read(source)))
    return Bug.objects.get()


def answer(client, **setup):
    return client.post("/api/v1/match", {"text": ERROR} | setup, "application/json").json()["matches"][0]


@pytest.fixture
def editor(db, client_of):
    return client_of("editor")


def test_the_answer_and_the_bug_page_show_the_best_with_its_source(db, client):
    bug = imported("Same here.", ADVICE, "Fixed in v5.1.0")
    for page in (client.get(bug.get_absolute_url()), client.post("/", {"text": ERROR})):
        assert "From the discussion" in page.text
        assert "<code>lease.timeout=60</code>" in page.text
        assert f'href="{bug.get_absolute_url()}#comment-2">Comment by user2' in page.text
        assert "Said to be fixed in <strong>5.1.0" in page.text
        assert "Adopt" not in page.text
    assert answer(client)["bug"]["details"]["suggested_remedy"]["text"] == ADVICE


def test_one_click_adopts_a_remedy_and_imports_keep_it(editor):
    imported(ADVICE, OTHER_ADVICE)
    form_in(editor.post("/", {"text": ERROR}), "Adopt as the workaround").send(editor)
    bug = imported(ADVICE, OTHER_ADVICE, "Thanks.")
    assert bug.workaround == f"{ADVICE}\n\n*From comment 1.*"
    assert "From the discussion" not in editor.get(bug.get_absolute_url()).text


def test_a_dismissed_remedy_gives_way_to_the_next_for_good(editor):
    bug = imported(ADVICE, OTHER_ADVICE)
    form_in(editor.get(bug.get_absolute_url()), "Not a remedy").send(editor)
    imported(ADVICE + " Really.", OTHER_ADVICE)
    assert answer(editor)["bug"]["details"]["suggested_remedy"]["text"] == OTHER_ADVICE


def test_a_remedy_that_changed_after_it_was_read_is_not_adopted(editor):
    form = form_in(editor.get(imported(ADVICE).get_absolute_url()), "Adopt as the workaround")
    imported(OTHER_ADVICE)
    assert "has changed" in editor.get(form.send(editor).url).text
    assert Bug.objects.get().workaround == ""


def test_adopting_never_replaces_a_workaround_written_meanwhile(editor, add_user):
    bug = imported(ADVICE)
    form = form_in(editor.get(bug.get_absolute_url()), "Adopt as the workaround")
    change_bug(bug, add_user("administrator"), lambda record: record.but(workaround="Reboot."))
    form.send(editor)
    assert Bug.objects.get().workaround == "Reboot."


def test_a_suggested_version_gives_no_verdict_until_it_is_confirmed(editor):
    bug = imported("Fixed in v5.1.0")
    assert answer(editor, version="5.1.0")["version_verdict"]["status"] != "fixed"
    form_in(editor.get(bug.get_absolute_url()), "Confirm").send(editor)
    imported("Fixed in v5.1.0", "Thanks.")
    match = answer(editor, version="5.1.0")
    assert match["version_verdict"]["status"] == "fixed"
    assert match["bug"]["details"]["suggested_fixed_in"] == []


def test_a_dismissed_version_stays_away(editor):
    form_in(editor.get(imported("Fixed in v5.1.0").get_absolute_url()), "Dismiss").send(editor)
    record = record_for(imported("Fixed in v5.1.0", "Thanks."), Operator())
    assert record.suggested_fixed_in == record.fixed_in == ()


def test_suggestions_leave_with_a_comment_that_is_restricted(db, client, add_user):
    bug = imported(f"{ADVICE} Fixed in 5.1.0.")

    def restrict(record):
        return record.but(comments=[each.but(restricted=True) for each in record.comments])

    change_bug(bug, add_user("administrator"), restrict)
    for address in (bug.get_absolute_url(), f"{bug.get_absolute_url()}history/", f"/api/v1/bugs/{bug.pk}"):
        text = client.get(address).text
        assert "lease.timeout" not in text
        assert "5.1.0" not in text


def test_a_plain_record_keeps_the_order_of_its_remedies(add_bug):
    bug = add_bug(suggested_remedies=[{"text": "Reboot."}, {"text": "Pray."}], suggested_fixed_in=["2.0"])
    record = record_for(bug, Operator())
    assert [each.text for each in record.suggested_remedies] == ["Reboot.", "Pray."]
    assert record.suggested_fixed_in == ("2.0",)


@pytest.mark.parametrize(
    ("body", "html"),
    [
        ("### Steps\n\nRun it.", "<h5>Steps</h5>"),
        ("1. Run:\n   ```sh\n   ledger <node>\n   ```", "<code>ledger &lt;node&gt;"),
        ("It is **bad**\nvery bad", "<strong>bad</strong><br>"),
        ("<details><summary>Log</summary>\n\n```\n<details>\n```\n</details>", "<p>Log</p>"),
        ("![screen](https://example.com/a.png)", '<a href="https://example.com/a.png"'),
        ("`x` <script>alert(1)</script>", "&lt;script&gt;"),
        ("**a** " + "[a](" * 3000, "**a** [a]([a]("),
        ("# oc get pods\n*** Bug 2 *** __init__", "# oc get pods\n*** Bug 2 *** __init__"),
    ],
)
def test_imported_markdown_is_rendered_and_plain_text_is_left_alone(body, html, add_bug, client):
    for fields in ({"body": body}, {"comments": [{"key": "1", "body": body}]}):
        assert html in client.get(add_bug(**fields).get_absolute_url()).text
