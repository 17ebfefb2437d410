import pytest

from kb.editing.duplicates import set_original
from kb.models import Bug
from kb.models.runs import ChangedBugs, Excerpt
from kb.runs import background, rematching
from kb.runs.sightings import statistics_of
from tests.runs.ci import ANYONE, BUSY, DEADLOCK, STALLED, change, report, waiting

INCONSISTENT = (
    "Error: Provider produced inconsistent result after apply\n"
    'When applying changes to module.vpc.%s, provider "aws" produced an unexpected new value: it is now absent.'
)


def hits(bug):
    background.catch_up()
    statistics = statistics_of(bug, ANYONE, 30)
    return statistics.total.hits if statistics else 0


def test_the_most_frequent_come_first_and_passing_runs_add_none(bug, client):
    for errors in ([STALLED], [DEADLOCK, BUSY], [DEADLOCK]):
        report(*errors)
    report(STALLED, "Error: the cache is cold and will be filled", outcome="passed")
    groups = client.get("/api/v1/inbox").json()
    assert [(each["headline"], each["runs"], each["is_in_passing_runs"]) for each in groups] == [
        (DEADLOCK, 2, False),
        (STALLED, 1, True),
    ]


def test_variants_are_grouped_and_look_alikes_are_not(db):
    trace = (
        "java.io.IOException: the journal of the ledger is sealed and takes no further entries\n"
        + "".join(
            f"\tat org.ledger.Journal.{name}(Journal.java:7)\n"
            for name in ("append", "write", "flush", "commit", "apply")
        )
    )
    for error in (trace, f"{trace}\tat org.ledger.Main.retry(Main.java:3)"):
        report(error)
    for resource in (
        "aws_route_table.private_routes[0]",
        "aws_route_table.private_routes[2]",
        "aws_nat_gateway.nat_gw[0]",
    ):
        report(INCONSISTENT % resource)
    assert Excerpt.objects.count() == 3
    background.catch_up()
    assert [runs for _, runs in waiting()] == [2, 2, 1]


def test_one_click_makes_a_bug_and_earlier_runs_are_matched(db, client_of):
    for build in ("2.1.7", "2.1.3"):
        report(STALLED, product="Widget", build=build, platform="gcp", days_ago=3)
    editor, address = client_of("editor"), f"/ci/failures/{Excerpt.objects.get().pk}/add/"
    assert client_of("reader").post(address).status_code == 403
    pages = {editor.post(address).url for _ in range(2)}
    bug = Bug.objects.get()
    assert pages == {bug.get_absolute_url()}
    assert (bug.title, bug.product.name, bug.platforms.get().name, bug.versions.get().version) == (
        STALLED,
        "Widget",
        "GCP",
        "2.1.3",
    )
    assert (hits(bug), waiting(), rematching.is_behind()) == (2, [], False)


def test_a_group_is_attached_by_the_id_of_a_bug(bug, client_of):
    report(STALLED)
    editor, address = client_of("editor"), f"/ci/failures/{Excerpt.objects.get().pk}/attach/"
    assert "No bug has that id" in editor.post(address, {"other": "NONE-1"}).text
    editor.post(address, {"other": bug.external_id})
    assert (hits(bug), waiting()) == (1, [])


def test_an_ignored_group_leaves_the_inbox_until_it_is_brought_back(db, client_of):
    report(STALLED)
    editor, address = client_of("editor"), f"/ci/failures/{Excerpt.objects.get().pk}/ignore/"
    editor.post(address)
    assert (waiting(), "signer queue" in editor.get("/ci/inbox/?ignored=1").text) == ([], True)
    editor.post(address, {"undo": ""})
    assert waiting() == [(STALLED, 1)]


@pytest.mark.parametrize(
    "symptom", [{"text": STALLED}, {"required": ["signer queue"]}, {"pattern": "rotat.on"}]
)
def test_a_new_symptom_reaches_earlier_runs_and_takes_its_sightings_when_it_goes(bug, symptom):
    report(STALLED)
    report(BUSY)
    background.catch_up()
    change(bug, symptoms=[{"text": BUSY}, symptom])
    assert (hits(bug), waiting()) == (2, [])
    change(bug, symptoms=[{"text": BUSY}])
    assert (hits(bug), waiting()) == (1, [(STALLED, 1)])


def test_what_only_the_whole_log_showed_survives_matching_again(add_bug):
    needs_both = add_bug(symptoms=[{"required": ["signer queue", "step pack is done"]}])
    ruled_out = add_bug(symptoms=[{"text": DEADLOCK, "forbidden": ["step sign is done"]}])
    report(STALLED, DEADLOCK)
    for bug in (needs_both, ruled_out):
        change(bug, status="assigned")
    assert (hits(needs_both), hits(ruled_out)) == (1, 0)


def test_sightings_follow_a_duplicate_to_its_original_and_back(bug, add_bug, add_user):
    duplicate, editor = add_bug(symptoms=[{"text": STALLED}]), add_user("editor")
    report(STALLED)
    set_original(duplicate, bug.key, editor)
    assert (hits(bug), hits(duplicate)) == (1, 0)
    set_original(duplicate, None, editor)
    assert (hits(bug), hits(duplicate)) == (0, 1)


def test_a_large_import_is_followed_once_it_pauses(add_bug):
    report(STALLED)
    bug = add_bug(symptoms=[{"text": STALLED}])
    ChangedBugs.note(range(1000, 2000))
    assert hits(bug) == 0
    ChangedBugs.objects.update(noted="2024-01-01T00:00Z")
    assert hits(bug) == 1


def test_a_bug_that_is_added_while_a_run_is_recorded_is_not_missed(add_bug, monkeypatch):
    from kb.runs import excerpts

    keep, added = excerpts.store_excerpts, []

    def keep_late(*arguments):
        added.append(add_bug(symptoms=[{"text": STALLED}]))
        background.catch_up()
        return keep(*arguments)

    monkeypatch.setattr(excerpts, "store_excerpts", keep_late)
    report(STALLED)
    assert hits(*added) == 1


@pytest.mark.parametrize("is_added_later", [False, True])
def test_a_forbidden_phrase_in_another_failure_rules_an_earlier_run_out(add_bug, is_added_later):
    report(DEADLOCK)
    report(DEADLOCK, STALLED)
    symptoms = [{"text": DEADLOCK, "forbidden": ["signer queue"]}]
    bug = add_bug(symptoms=[{"text": DEADLOCK}] if is_added_later else symptoms)
    if is_added_later:
        assert hits(bug) == 2
        change(bug, symptoms=symptoms)
    assert hits(bug) == 1


@pytest.mark.parametrize(("restricted", "expected"), [(False, 0), (True, 1)])
def test_a_duplicates_forbidden_phrase_counts_for_those_who_may_see_it(add_bug, restricted, expected):
    report(DEADLOCK, STALLED)
    bug = add_bug(id="original", symptoms=[{"text": DEADLOCK}])
    symptom = {"text": BUSY, "forbidden": ["signer queue"], "restricted": restricted}
    add_bug(symptoms=[symptom], links=[{"kind": "duplicate_of", "id": "original"}])
    assert hits(bug) == expected
