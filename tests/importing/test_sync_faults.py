"""The ways in which real trackers hide a change, refuse a token or fail on one bug."""

import re
from types import SimpleNamespace

import pytest

from kb.editing.bugs import add_comment
from kb.models import Bug, Comment, Erratum
from kb.models.trackers import SyncItem, Tracker
from kb.records import Record
from kb.sources.jira import client as jira
from kb.writing import Author, edit, merge, store
from tests.importing.trackers import Bugzilla, Discourse, FakeTracker, GitHub, GitLab, Jira, JiraCloud
from tests.stored import record_of

every_kind = pytest.mark.parametrize("kind", [Bugzilla, Jira, JiraCloud, GitHub, Discourse])


@pytest.fixture
def synced(serve, command):
    """A tracker with three bugs, after a first run."""

    def synced_(kind, query="", **fields):
        server = serve(kind)
        Tracker.objects.update(query=query)
        for number in (1, 2, 3):
            server.change(number, **fields)
        assert not (result := command("sync")).failed, result.err
        return server

    return synced_


def bug(number):
    return Bug.objects.get(title=f"Bug {number}")


def restricted():
    return sorted(Bug.objects.filter(restricted=True).values_list("title", flat=True))


def test_expired_jira_token_fails_the_run_and_restricts_nothing(synced, command):
    server = synced(JiraCloud)
    server.interfere = server.refuse_token
    assert "did not accept the token" in command("sync").err
    assert not restricted()


@every_kind
def test_token_that_expires_during_the_recheck_restricts_nothing(kind, synced, command):
    server = synced(kind)
    server.bugs[2].hidden = True
    server.interfere = lambda request: (
        re.search(r"\b2(?:\.json)?$", request.path) and (401, {"message": "Bad"}, {})
    )
    assert "may have expired" in command("sync").err
    assert not restricted()


def with_many_bugs(synced, kind, count, monkeypatch):
    """A tracker whose further bugs are stored as a sync would have left them, which takes less time."""
    monkeypatch.setattr("tests.importing.trackers.PAGE", 100)
    server = synced(kind)
    first = bug(1)
    server.bugs |= {n: SimpleNamespace(**vars(server.bugs[1]) | {"number": n}) for n in range(4, count + 1)}
    shared = {"tracker": first.tracker, "updated": first.updated, "resolution": first.resolution}
    ids = {n: f"{first.external_id[:-1]}{n}" for n in range(4, count + 1)}
    store([Record(id=key, title=f"Bug {n}", **shared) for n, key in ids.items()], Author("import"))
    server.requests.clear()
    return server


@pytest.mark.parametrize("kind", [Bugzilla, Jira, JiraCloud, GitHub, GitLab, Discourse])
def test_one_sync_notices_a_hidden_bug_among_many(kind, synced, command, monkeypatch):
    server = with_many_bugs(synced, kind, 620, monkeypatch)
    server.bugs[2].hidden = server.bugs[611].hidden = True
    assert "Now private: 2." in command("sync").out
    assert restricted() == ["Bug 2", "Bug 611"]
    assert len(server.requests) < 45


def test_bugzilla_that_lowers_the_limit_is_asked_for_the_rest(synced, command, monkeypatch):
    server = with_many_bugs(synced, Bugzilla, 70, monkeypatch)
    server.bugs[70].hidden = True
    server.interfere = lambda request: (
        "id" in request.query and {"bugs": server.answer(request.path, request.query)["bugs"][:20]}
    )
    assert command("sync").out == "widget: No bugs or errata. Now private: 1.\n"
    assert len(server.requests) < 12


def test_jira_that_refuses_a_search_over_one_key_is_asked_by_halves(synced, command, monkeypatch):
    server = with_many_bugs(synced, Jira, 90, monkeypatch)
    server.bugs[70].hidden = True
    server.interfere = lambda request: '"WID-70"' in request.query.get("jql", "") and (400, {}, {})
    assert command("sync").out == "widget: No bugs or errata. Now private: 1.\n"
    assert len(server.requests) < 25


def test_bugs_past_the_budget_take_turns(synced, command, monkeypatch):
    server = synced(Discourse)
    monkeypatch.setattr("kb.sources.discourse.client.DiscourseClient.rechecks", 2)
    for number in (1, 2, 3):
        server.bugs[number].hidden = True
    assert "Now private: 2." in command("sync").out
    assert "Now private: 1." in command("sync").out


@every_kind
def test_restriction_ends_when_the_bug_is_public_again(kind, synced, command):
    server = synced(kind)
    server.bugs[2].hidden = True
    assert "Now private: 1." in command("sync").out
    assert command("sync").out == "widget: No bugs or errata.\n"
    server.bugs[2].hidden = False
    assert "Public again: 1." in command("sync").out
    assert not restricted()


def test_other_restrictions_stay(synced, command, add_user):
    server = synced(Bugzilla)
    edit(bug(1), lambda record: record.but(restricted=True), Author("editor-1", by_hand=True))
    server.change(2, private=True)
    server.bugs[3].hidden = True
    command("sync")
    add_comment(bug(3), "The customer is Initech.", add_user("administrator"))
    server.change(1, 2, 3, private=False, hidden=False)
    command("sync")
    assert restricted() == ["Bug 1", "Bug 2", "Bug 3"]


def test_bug_that_comes_back_marked_private_stays_restricted(synced, command):
    server = synced(Jira)
    server.bugs[2].hidden = True
    command("sync")
    server.change(2, hidden=False, private=True)
    command("sync")
    assert restricted() == ["Bug 2"]


def test_repository_that_is_gone_and_comes_back(synced, command):
    server = synced(GitHub)
    server.interfere = lambda request: (404, {"message": "Not Found"}, {})
    result = command("sync")
    assert (result.failed, len(restricted())) == (True, 3)
    server.interfere = lambda request: None
    assert "Public again: 3." in command("sync").out


def test_transferred_issue_is_restricted_and_not_read_from_its_new_home(synced, command):
    server = synced(GitHub)
    server.bugs[2].moved, server.bugs[2].title = True, "hush"
    assert not command("sync").failed
    assert restricted() == ["Bug 2"]


def test_moved_jira_issue_follows_its_new_key(synced, command):
    server = synced(Jira)
    server.bugs[2].moved = server.bugs[2].private = True
    server.interfere = lambda r: r.path.endswith("/WID-2") and server.shape(server.bugs[2]) | {"key": "SEC-9"}
    command("sync")
    assert (restricted(), Bug.objects.count()) == (["Bug 2"], 3)


@pytest.mark.parametrize("kind", [Jira, JiraCloud])
def test_internal_service_desk_comment_is_restricted(kind, synced):
    synced(kind, comments=["Thanks", "!hush"])
    assert set(Comment.objects.values_list("body", "restricted")) == {("Thanks", False), ("hush", True)}


@pytest.mark.parametrize("kind", [Jira, JiraCloud, GitHub])
def test_release_arrives_though_no_bug_changed(kind, synced, command):
    server = synced(kind, target="2.6")
    assert record_of(bug(1)).fixed_in == ()
    server.released.add("2.6")
    assert command("sync").out == "widget: Bugs: 3 updated.\n"
    assert record_of(bug(1)).fixed_in == ("2.6",)
    assert command("sync").out == "widget: No bugs or errata.\n"
    server.released.clear()
    command("sync")
    assert record_of(bug(1)).fixed_in == ()


def test_accepted_answer_arrives_though_the_topic_was_not_bumped(synced, command):
    server = synced(Discourse, comments=["Raise the lease time."])
    server.bugs[2].solved = True
    assert command("sync").out == "widget: Bugs: 1 updated.\n"
    assert bug(2).solution.startswith("Raise the lease time.")
    assert command("sync").out == "widget: No bugs or errata.\n"


def test_advisory_that_appears_days_after_its_own_time(serve, command):
    server = serve(FakeTracker)
    files = {"/changes.csv": "b.json,2024-03-09T00:00:00Z\n"}
    server.interfere = lambda request: files.get(request.path)

    def publish(name):
        files[f"/{name}.json"] = {"document": {"title": "Update", "tracking": {"id": name}}}

    publish("b")
    Tracker.objects.create(name="errata", kind="csaf", address=server.address)
    command("sync")
    files["/changes.csv"] += "a.json,2024-03-01T00:00:00Z\n"
    assert "Skipped a.json" in command("sync").err
    publish("a")
    assert command("sync").out == "errata: Errata: 1 created.\n"
    assert (Erratum.objects.count(), Tracker.objects.get().problems) == (2, [])
    assert [request.path for request in server.requests].count("/b.json") == 1


@pytest.mark.parametrize(
    ("kind", "query"),
    [(Bugzilla, "https://b.example.com/buglist.cgi?list_id=9&resolution=---"), (GitHub, "state=open")],
)
def test_search_for_open_bugs_follows_them_to_their_end(kind, query, synced, command, monkeypatch):
    monkeypatch.setattr("kb.importing.sync._Run._recheck_some", lambda run: None)
    server = synced(kind, query, open=True)
    server.change(2, 4, open=False)
    server.change(5, open=True)
    assert command("sync").out == "widget: Bugs: 1 created, 1 updated.\n"
    assert bug(2).status.lower() == "closed"
    assert bug(5)


def test_bug_that_leaves_the_query_is_still_followed(synced, command):
    server = synced(Bugzilla, "component=Ledger")
    server.change(2, component="Pantry")
    command("sync")
    assert bug(2).component == "Pantry"


@pytest.mark.parametrize(
    "query",
    [
        "j_top=OR&f1=component&o1=equals&v1=Ledger&f2=component&o2=equals&v2=Journal",
        "f2=component&o2=equals&v2=Ledger",
        "f1=noop&f3=OP&j3=OR&f4=component&o4=equals&v4=Ledger&f7=component&o7=equals&v7=Journal",
    ],
)
def test_custom_search_and_the_time_both_hold(query, synced, command):
    server = synced(Bugzilla, query)
    server.change(4, component="Pantry")
    server.change(5)
    server.requests.clear()
    assert command("sync").out == "widget: Bugs: 1 created.\n"
    search = next(request.query for request in server.requests if "offset" in request.query)
    assert [each["id"] for each in server.search(search)] == [5]


@pytest.mark.parametrize(
    ("kind", "query", "cause"),
    [
        (Bugzilla, "prodcut=Widget", "Did you mean product?"),
        (Bugzilla, "cf_taem=Storage", "Did you mean cf_team?"),
        (Bugzilla, "Widget", "name=value"),
        (Bugzilla, "quicksearch=ledger", "Edit Search"),
        (GitHub, "label=bug", "Did you mean labels?"),
    ],
)
def test_query_that_would_import_everything_is_refused(kind, query, cause, serve, command):
    serve(kind).change(1)
    Tracker.objects.update(query=query)
    assert cause in command("sync").err
    assert not Bug.objects.exists()


def test_servers_own_fields_are_known(synced):
    synced(Bugzilla, "cf_team=Storage&cf_team_type=substring&flagtypes_name=x&email1=qa&emailtype1=exact")
    assert Bug.objects.count() == 3


def test_issue_closed_as_a_duplicate_is_linked_until_it_reopens(synced, command):
    server = synced(GitHub)
    server.change(2, original=1)
    command("sync")
    assert bug(2).links.values_list("kind", "target", "suggested").get() == ("duplicate_of", bug(1).pk, False)
    server.change(2, original=None, open=True)
    command("sync")
    assert not bug(2).links.exists()


def test_scoped_token_goes_through_the_gateway(serve, command, monkeypatch):
    site = serve(JiraCloud, "qa@example.com:tok-0123456789")
    site.interfere = site.refuse_token
    with JiraCloud().running() as gateway:
        gateway.change(1)
        monkeypatch.setattr(jira, "_GATEWAY", gateway.origin)
        monkeypatch.setattr(jira, "_CLOUD_SITE", re.compile(re.escape(site.address)))
        assert not command("sync").failed
    assert all(request.path.startswith("/ex/jira/c10d/rest/") for request in gateway.requests)
    assert (bug(1).tracker, bug(1).url) == (
        site.origin.removeprefix("http://"),
        f"{site.origin}/browse/WID-1",
    )


def test_gateway_as_the_address_still_names_the_site(serve, command):
    server = serve(JiraCloud)
    server.change(1)
    Tracker.objects.update(address=f"{server.origin}/ex/jira/c10d")
    command("sync")
    assert (bug(1).tracker, Tracker.objects.get().site) == ("acme.example.com", "acme.example.com")
    assert bug(1).url == "https://acme.example.com/browse/WID-1"


def test_bugs_that_were_filed_under_the_gateway_move_to_the_site(serve, command, add_bug):
    server = serve(JiraCloud)
    server.change(1)
    Tracker.objects.update(address=(address := f"{server.origin}/ex/jira/c10d"))
    gateway = Tracker.objects.get().site
    ours = add_bug(id="WID-1", tracker=gateway, url=f"{address}/browse/WID-1")
    other = add_bug(id="WID-2", tracker=gateway, url=f"{server.origin}/ex/jira/0ther/browse/WID-2")
    assert command("sync").out == "widget: Bugs: 1 updated.\n"
    assert dict(Bug.objects.values_list("pk", "tracker")) == {ours.pk: "acme.example.com", other.pk: gateway}


def test_bug_that_was_merged_under_the_gateway_does_not_come_back(serve, command, add_bug):
    server = serve(JiraCloud)
    server.change(1, 2)
    Tracker.objects.update(address=(address := f"{server.origin}/ex/jira/c10d"))
    gateway = Tracker.objects.get().site
    kept, absorbed = (
        add_bug(id=key, tracker=gateway, url=f"{address}/browse/{key}") for key in ("WID-1", "WID-2")
    )
    merge(kept, absorbed, Author("editor-1"))
    assert not command("sync").failed
    assert list(Bug.objects.values_list("pk", "tracker")) == [(kept.pk, "acme.example.com")]


def failing_on(pattern):
    return lambda request: re.search(pattern, request.path) and (500, "Oops", {})


@every_kind
def test_bug_that_always_fails_blocks_no_other_and_is_retried(kind, serve, command, client_of):
    server = serve(kind)
    for number in (1, 2, 3):
        server.change(number, comments=["Seen"])
    server.interfere = failing_on(r"(?:bug/|WID-|issues/|/t/)2\b")
    administrator = client_of("administrator")
    for _ in range(2):
        assert re.search(r"Skipped (WID-)?2: .* answered 500", command("sync").err)
        assert Bug.objects.count() == 2
        assert "Incomplete" in administrator.get("/trackers/").text
    server.interfere = lambda request: None
    assert command("sync").out == "widget: Bugs: 1 created.\n"
    assert "Synced" in administrator.get("/trackers/").text
    assert not SyncItem.objects.exists()


@pytest.mark.parametrize("kind", [Bugzilla, Jira])
def test_bug_that_fails_its_whole_page(kind, serve, command):
    server = serve(kind)
    server.change(1, 2, 3)

    def fail(request):
        is_list = request.query.keys() & {"offset", "jql"}
        is_whole = request.query.get("fields", "*all") == "*all" and "include_fields" not in request.query
        return (500, "Oops", {}) if is_list and is_whole else failing_on(r"(?:bug/|WID-)2\b")(request)

    server.interfere = fail
    assert command("sync").out == "widget: Bugs: 2 created.\n"


def test_server_that_fails_on_every_bug_ends_the_run_and_loses_none(serve, command):
    server = serve(Bugzilla)
    for number in range(1, 21):
        server.change(number)
    server.interfere = failing_on("comment")
    assert "5 bugs in a row" in command("sync").err
    server.interfere = lambda request: None
    assert command("sync").out == "widget: Bugs: 20 created.\n"


def test_skipped_bug_that_is_deleted_is_no_longer_asked_for(serve, command):
    server = serve(Bugzilla)
    server.change(1)
    server.interfere = lambda request: request.path.endswith("comment") and {"bugs": {}}
    assert "Skipped 1" in command("sync").err
    server.bugs[1].hidden = True
    assert not command("sync").failed


def test_tracker_that_is_removed_during_its_run(serve, command, monkeypatch):
    server = serve(Bugzilla)
    server.change(1)
    server.interfere = failing_on("comment")
    monkeypatch.setattr("kb.sources.retrying.time.sleep", lambda seconds: Tracker.objects.all().delete())
    command("sync")
    assert not SyncItem.objects.exists()


def test_page_links_to_the_bugs_and_forgets_another_addresss_runs(synced, client_of, add_bug):
    add_bug(title="Not this tracker's")
    synced(Bugzilla)
    administrator = client_of("administrator")
    link = re.search(r'href="([^"]+)">3 bugs from', administrator.get("/trackers/").text)[1]
    listed = administrator.get(link).text
    assert "Bug 2" in listed
    assert "Not this tracker" not in listed
    changed = {"name": "widget", "kind": "bugzilla", "address": "https://bugs.example.com"}
    page = administrator.post(f"/trackers/{Tracker.objects.get().pk}/", changed, follow=True).text
    assert "Never run" in page
    assert "bugs from" not in page
