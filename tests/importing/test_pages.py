import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from kb.limits import LOG_LIMIT
from kb.models import Bug, Comment
from kb.models.trackers import Tracker
from tests.importing.trackers import Bugzilla, FakeTracker
from tests.pages import form_in
from tests.sources.reading import ERROR

PAGE = f"Description of problem:\n<b>It stalls</b> with password=hunter2hunter2\n\nActual results:\n{ERROR}\n"


def save(client, preview, **fields):
    return client.post("/import/save/", {"parcel": preview.context["parcel"], **fields}, follow=True)


def test_only_editors_import_and_only_administrators_define_trackers(client, client_of):
    assert client.get("/import/").status_code == 302
    assert client_of("reader").post("/import/", {"text": PAGE}).status_code == 403
    assert client_of("editor").get("/trackers/").status_code == 403


def test_preview_saves_nothing_and_save_saves_it(client_of):
    editor = client_of("editor")
    uploads = [
        SimpleUploadedFile("a.csv.gz", gzip.compress(b"id,title\n1,<i>Stalls\n2,\n")),
        SimpleUploadedFile("b", b""),
    ]
    preview = editor.post("/import/", {"uploads": uploads, "text": PAGE})
    for text in ("Bugs: 2 created. Refused: 2.", "a.csv.gz, line 3", "&lt;i&gt;Stalls", "lease renewal"):
        assert text in preview.text
    assert not Bug.objects.exists()
    assert "Bugs: 2 created." in save(editor, preview).text
    assert "hunter2" not in str(list(Bug.objects.values()))


def test_refused_text_is_kept_with_the_cause(client_of):
    response = client_of("editor").post("/import/", {"text": "Lunch is at noon"})
    assert response.status_code == 400
    assert "none of the kinds" in response.text
    assert "Lunch is at noon" in response.text


def test_limit_counts_after_unpacking(client_of):
    upload = SimpleUploadedFile("a.gz", gzip.compress(b" " * (LOG_LIMIT + 1), 1))
    assert "25 MB" in client_of("editor").post("/import/", {"uploads": upload}).text


def test_preview_is_good_only_for_whoever_saw_it(client_of):
    preview = client_of("editor").post("/import/", {"text": PAGE})
    assert "expired" in save(client_of("qa"), preview).text
    assert not Bug.objects.exists()


@pytest.mark.parametrize("accepts", [True, False])
def test_merge_needs_consent(accepts, client_of, add_bug):
    add_bug(body=ERROR)
    editor = client_of("editor")
    preview = editor.post("/import/", {"text": PAGE})
    assert "Bugs: 1 merged." in preview.text
    saved = save(editor, preview, merge=[preview.context["shown"][0].offer] * accepts)
    assert f"Bugs: 1 {'merged' if accepts else 'created'}." in saved.text
    assert Bug.objects.count() == 2 - accepts


def uploaded(client, text, name="list.csv"):
    return client.post("/import/", {"uploads": SimpleUploadedFile(name, text.encode())})


def test_preview_says_what_the_bugs_page_will(client_of):
    editor = client_of("editor")
    fields = {"summary": "Stalls", "status": {"name": "Open"}, "fixVersions": [{"name": "2.4.3"}]}
    preview = editor.post("/import/", {"text": json.dumps({"key": "WID-7", "fields": fields})})
    for shown in (preview, save(editor, preview)):
        assert "<dt>Target</dt><dd>2.4.3" in shown.text
        assert "<dt>Fixed in" not in shown.text


def test_preview_shows_before_and_after_and_the_result_links_to_the_bugs(client_of, add_bug):
    add_bug(id="1", title="Stalls", workaround="Wait")
    editor = client_of("editor")
    preview = uploaded(editor, "id,title,workaround\n1,Stalls,Restart\n2,Crashes,\n")
    assert "<del>Wait</del><ins>Restart</ins>" in preview.text
    saved = save(editor, preview)
    assert "Bugs: 1 created, 1 updated." in saved.text
    assert all(f'href="{bug.get_absolute_url()}"' in saved.text for bug in Bug.objects.all())


def test_editor_previews_a_restricted_bug_of_their_own_file(client_of):
    assert "Restricted" in uploaded(client_of("editor"), "id,title,private\n1,Stalls,yes\n").text


def test_columns_are_listed_and_chosen(client_of):
    editor = client_of("editor")
    preview = uploaded(editor, "Kennung;Kurztext;Abhilfe\n7;Stalls;Restart\n")
    assert "not read:</strong> Kennung, Kurztext, Abhilfe" in preview.text
    preview = form_in(preview, "Update the preview").send(editor, column_0="id", column_1="title")
    assert "not read:</strong> Abhilfe" in preview.text
    preview = form_in(preview, "Save").send(editor, column_2="workaround")
    assert not Bug.objects.exists(), "a result that nobody saw was saved"
    form_in(preview, "Save").send(editor)
    assert Bug.objects.values_list("external_id", "title", "workaround").get() == ("7", "Stalls", "Restart")


@pytest.mark.parametrize(
    ("choice", "titles"),
    [
        ({"tracker": "storage"}, ["Login loops", "Disk fills up", "Quota is ignored"]),
        ({"replaces": "on"}, ["Disk fills up", "Quota is ignored"]),
    ],
)
def test_another_list_needs_a_choice(choice, titles, client_of, add_bug):
    add_bug(id="1", title="Login loops")
    editor = client_of("editor")
    preview = uploaded(editor, "id,title\n1,Disk fills up\n2,Quota is ignored\n")
    assert all(text in preview.text for text in ("Same id, different bug", "Login loops", "Disk fills up"))
    save(editor, preview)
    assert Bug.objects.get().title == "Login loops"
    preview = form_in(preview, "Update the preview").send(editor, **choice)
    form_in(preview, "Save").send(editor)
    assert [bug.title for bug in Bug.objects.order_by("pk")] == titles


def test_consent_covers_only_the_bugs_that_were_shown(client_of, add_bug):
    add_bug(id="1", title="Login loops")
    editor = client_of("editor")
    preview = uploaded(editor, "id,title\n1,Disk fills up\n2,Quota is ignored\n")
    preview = form_in(preview, "Update the preview").send(editor, replaces="on")
    later = add_bug(id="2", title="Logout hangs")
    form_in(preview, "Save").send(editor)
    assert Bug.objects.get(pk=later.pk).title == "Logout hangs"


def test_preview_shows_nothing_restricted(client_of, add_bug):
    add_bug(id="1", title="hush", body=ERROR, restricted=True)
    add_bug(id="2", symptoms=[{"text": "hush", "restricted": True}])
    upload = SimpleUploadedFile("a.csv", b"id,title\n1,Mine\n2,Mine\n")
    editor = client_of("editor")
    preview = editor.post("/import/", {"uploads": upload, "text": PAGE})
    assert "may not change this bug" in preview.text
    assert "hush" not in preview.text
    save(editor, preview)
    assert Bug.objects.get(external_id="1").title == "hush"


def test_server_fetches_only_from_defined_trackers(client_of, serve):
    server, other = serve(Bugzilla), serve(FakeTracker)
    server.change(1, comments=["Public", "!hush"])
    server.change(2, private=True, title="hush")
    editor = client_of("editor")
    assert "no tracker" in editor.post("/import/", {"text": f"{other.origin}/show_bug.cgi?id=1"}).text
    assert not other.requests
    assert "hush" not in editor.post("/import/", {"text": f"{server.address}/show_bug.cgi?id=2"}).text
    save(editor, editor.post("/import/", {"text": f"{server.address}/show_bug.cgi?id=1"}))
    assert Comment.objects.get().body == "Public"


TRACKER = {"name": "widget", "kind": "jira", "address": "https://jira.example.com/", "query": "project = WID"}


@pytest.mark.parametrize(
    "wrong",
    [
        {"token_variable": "ghp_0123456789abcdef"},
        {"token_variable": "DATABASE_URL"},
        {"address": "https://qa:hush@jira.example.com"},
        {"address": "file:///srv/bugs"},
        {"address": "https://github.com/acme", "kind": "github"},
        {"query": "product=Widget&api_key=0123456789"},
    ],
)
def test_tracker_never_holds_a_secret_or_a_bad_address(wrong, client_of):
    response = client_of("administrator").post("/trackers/add/", TRACKER | wrong)
    assert list(response.context["form"].errors) == [next(iter(wrong))]
    assert not Tracker.objects.exists()


def test_trackers_are_added_changed_and_removed(client_of):
    administrator = client_of("administrator")
    administrator.post("/trackers/add/", TRACKER)
    now = timezone.now()
    Tracker.objects.update(synced_to=now, started=now, finished=now, error="It answered <500>")
    assert "It answered &lt;500&gt;" in administrator.get("/trackers/").text
    url = f"/trackers/{Tracker.objects.get().pk}/"
    administrator.post(url, TRACKER | {"query": "project = OTHER"})
    assert Tracker.objects.get().synced_to is None
    administrator.post(f"{url}remove/")
    assert not Tracker.objects.exists()


def test_paste_preview_and_merge_in_the_browser(page, sign_in, add_user, add_bug, assert_accessible):
    original = add_bug(title="Ledger stalls", body=ERROR)
    Tracker.objects.create(
        **TRACKER, started=timezone.now(), finished=timezone.now(), error="It answered 500"
    )
    sign_in(page, add_user("administrator"))
    page.goto("/trackers/")
    assert_accessible(page)
    page.get_by_role("link", name="Import once").click()
    assert_accessible(page)
    page.get_by_label("Text or address").fill(PAGE)
    page.get_by_role("button", name="Preview").click()
    assert page.get_by_label("Merge it into that bug").is_checked()
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    page.wait_for_url(f"**{original.get_absolute_url()}")
    assert Bug.objects.get() == original
