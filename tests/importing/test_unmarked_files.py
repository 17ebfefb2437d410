"""A tracker's file that cannot say what is private reaches strangers only when someone says that it may."""

import json

import pytest

from kb.importing.unmarked_files import is_unmarked
from kb.models import Bug
from kb.sources.client import BEGINNING
from kb.sources.http import Http
from kb.sources.kinds import synced_kinds
from tests.importing.test_documents import issue
from tests.importing.test_pages import PAGE, save
from tests.importing.trackers import Bugzilla, Discourse, GitHub, GitLab, Jira

BUGZILLA_CSV = "bug_id,short_desc,bug_status\n41,Stalls,NEW\n42,Hangs,NEW\n"
POST = {"post_number": 1, "username": "ann", "raw": "It stalls"}
UNMARKED = {
    "Bugzilla's CSV": BUGZILLA_CSV,
    "Jira's CSV": "Issue key,Summary\nWID-7,Stalls\n",
    "comments in Jira's CSV": "Issue key,Summary,Security Level,Comment\nWID-7,Stalls,,For staff\n",
    "GitHub": json.dumps(issue(7)),
    "GitLab": json.dumps({"iid": 7, "project_id": 1, "title": "Stalls", "confidential": False}),
    "Discourse": json.dumps({"id": 9, "title": "Stalls", "post_stream": {"posts": [POST]}}),
    "copied text": PAGE,
}
MARKED = {
    "Bugzilla's CSV": "bug_id,short_desc,groups\n41,Stalls,\n",
    "Bugzilla's XML": "<bugzilla><bug><bug_id>41</bug_id><short_desc>Stalls</short_desc></bug></bugzilla>",
    "Jira's CSV": "Issue key,Summary,Security Level,Comment\nWID-7,Stalls,,\n",
    "a spreadsheet": "id,title\n1,Stalls\n",
    "a plain record": json.dumps({"id": 1, "title": "Stalls"}),
}


def restrictions():
    return set(Bug.objects.values_list("restricted", flat=True))


@pytest.mark.parametrize("kind", UNMARKED)
def test_on_a_public_base_the_command_must_be_told(kind, load, settings):
    settings.PUBLIC = True
    refused = load(UNMARKED[kind])
    assert (refused.failed, refused.err.count("--unmarked public"), restrictions()) == (True, 1, set())
    assert not load(UNMARKED[kind], "--unmarked", "restricted").failed
    assert restrictions() == {True}


@pytest.mark.parametrize("kind", MARKED)
def test_a_file_that_can_tell_is_believed(kind, load, settings):
    settings.PUBLIC = True
    assert not load(MARKED[kind]).failed
    assert not load(MARKED[kind], "--unmarked", "restricted").failed
    assert restrictions() == {False}


@pytest.mark.parametrize(("is_public", "options"), [(False, ()), (True, ("--unmarked", "public"))])
def test_it_is_public_behind_a_sign_in_or_when_told(is_public, options, load, settings):
    settings.EXPOSED, settings.PUBLIC = True, is_public
    load(BUGZILLA_CSV, *options)
    assert restrictions() == {False}


@pytest.mark.parametrize("kind", [Bugzilla, Jira, GitHub, GitLab, Discourse])
def test_a_client_knows_what_is_private(kind, serve):
    server = serve(kind)
    server.change(1)
    client = synced_kinds()[kind.kind].client(Http(server.address, server.token))
    (row,) = client.changes(BEGINNING)
    assert [is_unmarked(entry) for entry in client.entries(row.id)] == [False]


@pytest.mark.parametrize("readers", ["public", "restricted"])
def test_on_a_public_base_the_preview_asks(readers, client_of, settings):
    settings.PUBLIC = True
    editor = client_of("editor")
    preview = editor.post("/import/", {"text": BUGZILLA_CSV})
    assert "Who may read these bugs?" in preview.text
    assert save(editor, preview, again="").status_code == 200
    assert "Choose who may read these bugs." in save(editor, preview).text
    assert restrictions() == set()
    save(editor, preview, unmarked=readers)
    assert restrictions() == {readers == "restricted"}


def test_behind_a_sign_in_the_preview_offers_the_choice(client_of):
    editor = client_of("editor")
    preview = editor.post("/import/", {"text": BUGZILLA_CSV})
    assert preview.context["form"]["unmarked"].value() == "public"
    save(editor, preview, unmarked="restricted")
    assert restrictions() == {True}
