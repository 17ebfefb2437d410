from base64 import b64encode

import pytest
from django.contrib.auth.models import AnonymousUser

from kb.importing import importer
from kb.models import Bug, Change, Comment, Erratum
from kb.models.trackers import Tracker
from tests.importing.trackers import (
    Bugzilla,
    Discourse,
    FakeTracker,
    GitHub,
    GitLab,
    Jira,
    JiraCloud,
    RedHatBugzilla,
)

every_kind = pytest.mark.parametrize("kind", [Bugzilla, Jira, JiraCloud, GitHub, GitLab, Discourse])


def filled(server, count=10):
    for number in range(1, count + 1):
        server.change(number)
    return server


def titles():
    return sorted(Bug.objects.values_list("title", flat=True))


def all_titles(server):
    return sorted(bug.title for bug in server.bugs.values())


@every_kind
def test_pages_to_the_end_then_brings_only_changes(kind, serve, command):
    server = filled(serve(kind))
    server.change(*range(11, 22))
    server.change(3, comments=[f"Comment {number}" for number in range(9)])
    assert command("sync").out == "widget: Bugs: 21 created.\n"
    assert Comment.objects.count() == 9
    assert command("sync").out == "widget: No bugs or errata.\n"
    server.change(5, title="Renamed")
    assert command("sync").out == "widget: Bugs: 1 updated.\n"
    assert titles() == all_titles(server)


@every_kind
@pytest.mark.parametrize("same_time", [False, True])
def test_bug_that_changes_meanwhile_hides_no_other(kind, same_time, serve, command):
    server = serve(kind)
    server.change(*range(1, 11)) if same_time else filled(server)

    def change_after_the_first_page(request):
        is_list = request.query.keys() & {"updated_after", "offset", "jql", "since", "page"}
        if is_list and (pages.append(request) or len(pages) == 2):
            server.change(1, title="Renamed")

    pages = []
    server.interfere = change_after_the_first_page
    command("sync")
    command("sync")
    assert titles() == all_titles(server)


@every_kind
def test_failure_midway_keeps_what_came_and_resumes(kind, serve, command, waits):
    server = filled(serve(kind))
    server.interfere = lambda request: len(server.requests) > 12 and (500, "Oops", {})
    assert command("sync").failed
    assert waits[:4] == [1, 2, 4, 8]
    assert "answered 500" in Tracker.objects.get().problems[0]
    assert 0 < Bug.objects.count() < 10
    server.interfere = lambda request: None
    assert not command("sync").failed
    assert titles() == all_titles(server)
    assert Tracker.objects.get().problems == []


def test_kill_between_storing_and_the_checkpoint(serve, command, monkeypatch):
    server = filled(serve(Bugzilla), 60)
    batches = []

    def store_twice_only(records, *others, store=importer.store_cleaned):
        if len(batches) == 2:
            raise KeyboardInterrupt
        batches.append(records)
        return store(records, *others)

    with monkeypatch.context() as patch:
        patch.setattr(importer, "store_cleaned", store_twice_only)
        with pytest.raises(KeyboardInterrupt):
            command("sync")
    assert Tracker.objects.get().is_unfinished
    assert "10 created" in command("sync").out
    assert titles() == all_titles(server)


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        ((429, "", {"Retry-After": "7"}), 7),
        ((503, "", {"Retry-After": "Thu, 01 Jan 1970 00:17:00 GMT"}), 20),
        ((403, "", {"Retry-After": "9"}), 9),
        ((403, "", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}), 31),
        ((403, {"message": "You have exceeded a secondary rate limit"}, {}), 60),
        ((200, "[{", {"Content-Length": "99"}), 1),
    ],
)
def test_waits_as_long_as_it_is_told(answer, wait, serve, command, waits):
    server = filled(serve(GitHub), 2)
    server.interfere = lambda request: len(server.requests) == 1 and answer
    assert not command("sync").failed
    assert (waits, Bug.objects.count()) == ([wait], 2)


@every_kind
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, "<html>Sign in</html>", {}), "perhaps to sign in"),
        ((200, '{"bu', {}), "broken JSON"),
        ((200, {"odd": 1}, {}), "This is not what"),
    ],
)
def test_wrong_answer_is_named(kind, answer, cause, serve, command):
    serve(kind).interfere = lambda request: answer
    assert cause in command("sync").err
    assert not Bug.objects.exists()


@pytest.mark.parametrize(
    ("kind", "token", "header", "value"),
    [
        (RedHatBugzilla, "tok-0123456789", "Authorization", "Bearer tok-0123456789"),
        (Jira, "tok-0123456789", "Authorization", "Bearer tok-0123456789"),
        (
            JiraCloud,
            "qa@example.com:tok-0123456789",
            "Authorization",
            f"Basic {b64encode(b'qa@example.com:tok-0123456789').decode()}",
        ),
        (GitHub, "tok-0123456789", "Authorization", "Bearer tok-0123456789"),
        (Discourse, "qa-1:tok-0123456789", "Api-Key", "tok-0123456789"),
    ],
)
def test_token_goes_in_a_header(kind, token, header, value, serve, command):
    server = filled(serve(kind, token), 1)
    command("sync")
    assert server.requests[-1].headers[header] == value
    assert "tok-" not in str([request.query for request in server.requests])


@pytest.mark.parametrize("status", [400, 500])
def test_token_reaches_no_message_log_or_row(status, serve, command, caplog):
    server = serve(Bugzilla)
    refusal = (status, {"error": True, "message": f"{server.token} is not valid"}, {})
    server.interfere = lambda request: request.query.get("Bugzilla_api_key") == server.token and refusal
    result = command("sync")
    assert "[token] is not valid" in result.err
    assert server.token not in result.out + result.err + caplog.text + str(list(Tracker.objects.values()))


def test_missing_token_stops_the_run(serve, command, monkeypatch):
    server = serve(Jira)
    monkeypatch.delenv("WIDGET_TOKEN")
    assert "WIDGET_TOKEN is not set" in command("sync").err
    assert not server.requests


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_other_server_is_never_asked(header, serve, command):
    server, other = serve(GitHub), serve(FakeTracker)
    answers = {
        "Location": (302, "", {header: other.origin}),
        "Link": (200, [], {header: f'<{other.origin}>; rel="next"'}),
    }
    server.interfere = lambda request: request.path.endswith("issues") and answers[header]
    assert "another server" in command("sync").err
    assert not other.requests


def test_repeated_page_token_ends_the_run(serve, command):
    serve(JiraCloud).interfere = lambda request: (
        "jql" in request.query and {"issues": [], "nextPageToken": "a"}
    )
    assert "same page twice" in command("sync").err


@every_kind
def test_bug_that_turns_private_is_restricted(kind, serve, command):
    server = filled(serve(kind), 2)
    command("sync")
    server.change(2, private=True)
    command("sync")
    assert Bug.objects.get(title="Bug 2").restricted
    assert Bug.objects.get(title="Bug 1").restricted == (kind is GitHub)


@pytest.mark.parametrize("kind", [Bugzilla, Jira, JiraCloud, GitHub, GitLab, Discourse])
def test_bug_that_is_no_longer_shown_is_restricted(kind, serve, command):
    server = filled(serve(kind), 3)
    command("sync")
    server.change(2, hidden=True)
    assert "Now private: 1" in command("sync").out
    assert [bug.title for bug in Bug.objects.filter(restricted=True)] == ["Bug 2"]


@pytest.mark.parametrize("later", ["!{}", ""], ids=["marked", "no longer shown"])
def test_comment_that_turns_private_takes_its_facts_along(later, serve, command):
    server = serve(Bugzilla)
    text = "Fixed by https://github.com/hush/hush/pull/1. Verified on 9.9.9-hush.\n\nWorkaround: hush"
    server.change(1, comments=[text])
    command("sync")
    assert command("export_bugs", "--public").out.count("hush") > 8
    server.change(1, comments=[later.format(text)])
    command("sync")
    assert "hush" not in command("export_bugs", "--public").out
    assert "hush" not in str(list(Change.objects.visible_to(AnonymousUser()).values()))
    assert "hush" in Comment.objects.get().body


@pytest.mark.parametrize("kind", [Jira, GitHub])
def test_linked_pull_request_is_the_fix(kind, serve, command):
    filled(serve(kind), 1)
    command("sync")
    assert [each.fix.url[-6:] for each in Bug.objects.get().fixes.all()] == ["pull/1"]


def test_saved_issue_keeps_the_fix_that_only_sync_can_see(serve, command, load):
    server = filled(serve(Jira), 1)
    command("sync")
    assert not load(server.shape(server.bugs[1])).failed
    assert Bug.objects.get().fixes.count() == 1


def test_csaf_directory(serve, command):
    server = serve(FakeTracker)
    files = {
        "/changes.csv": '"2024/b.json","2024-03-02T00:00:00+00:00"\n"2024/a.json","2024-03-01T00:00:00Z"\n"2023/c.json","2023-03-01T00:00:00Z"\n'
    }
    files |= {
        f"/2024/{name}.json": {"document": {"title": "Update", "tracking": {"id": name}}} for name in "ab"
    }
    server.interfere = lambda request: files.get(request.path)
    Tracker.objects.create(name="errata", kind="csaf", address=server.address, query="2024/")
    assert command("sync", "errata").out == "errata: Errata: 2 created.\n"
    assert sorted(map(str, Erratum.objects.all())) == ["a", "b"]
    assert command("sync").out == "errata: No bugs or errata.\n"


def test_keeps_running_on_an_interval(serve, command, monkeypatch):
    server = filled(serve(Bugzilla), 1)
    pauses = []

    def pause(seconds):
        pauses.append(seconds)
        if len(pauses) == 2:
            raise KeyboardInterrupt
        server.change(2)

    monkeypatch.setattr("kb.management.commands.sync.time.sleep", pause)
    monkeypatch.setattr("kb.management.commands.sync.connection", type("Kept", (), {"close": list}))
    with pytest.raises(KeyboardInterrupt):
        command("sync", "--every", "2")
    assert (pauses, Bug.objects.count()) == ([120, 120], 2)


@pytest.mark.parametrize(
    ("kind", "page"),
    [(Bugzilla, "show_bug.cgi?id=2"), (Jira, "browse/WID-2"), (GitHub, "issues/2"), (Discourse, "t/bug/2/5")],
)
def test_import_by_address_is_the_bug_that_sync_brings(kind, page, serve, command):
    server = filled(serve(kind), 2)
    assert command("import_bugs", f"{server.address}/{page}").out == "Bugs: 1 created.\n"
    assert command("sync").out == "widget: Bugs: 1 created, 1 unchanged.\n"


def test_import_of_a_file_by_address(serve, command):
    server = serve(FakeTracker)
    server.interfere = lambda request: request.path == "/bugs.csv" and "id,title\n1,Stalls\n"
    result = command("import_bugs", f"{server.origin}/bugs.csv", f"{server.origin}/gone.csv?key=hush")
    assert Bug.objects.get().key == ("local", "1")
    assert "gone.csv answered 404" in result.err
    assert "hush" not in result.err


def test_private_category_that_the_forum_leaves_out_of_its_list(serve, command):
    server = filled(serve(Discourse), 2)
    server.lists_categories = False
    server.change(2, private=True)
    assert not command("sync").failed
    assert [bug.title for bug in Bug.objects.filter(restricted=True)] == ["Bug 2"]
