from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from kb.models.runs import Sighting, Target
from kb.models.visibility import Operator
from kb.search.words import grouping
from kb.search.words.ranking import title_likeness
from kb.search.words.results import search


def test_the_title_counts_for_more_than_a_passing_mention(add_bug, find):
    add_bug(id="titled", title="The leader is lost", created="2020-01-01T00:00Z")
    add_bug(id="passing", body="filler words here " * 200 + "leader", created="2024-01-01T00:00Z")
    assert find("leader") == ["titled", "passing"]


def test_the_more_recent_report_comes_first_whatever_the_order_of_import(add_bug, find):
    for year in (2022, 2024, 2020):
        add_bug(id=f"of-{year}", title="Disk is full", created=f"{year}-01-01T00:00Z")
    assert find("disk") == ["of-2024", "of-2022", "of-2020"]


def test_later_bugs_do_not_exist_as_of_an_earlier_time(add_bug, find):
    add_bug(
        id="early",
        title="Disk is full",
        created="2020-01-01T12:00Z",
        links=[{"kind": "duplicate_of", "id": "77"}],
    )
    add_bug(id="77", title="Disk is full", created="2020-01-01T12:01Z")
    add_bug(id="undated", title="Disk is full")
    noon = datetime(2020, 1, 1, 12, tzinfo=UTC)
    assert sorted(find("disk", as_of=noon)) == ["early", "undated"]
    assert find("#77", as_of=noon) == ["early"]
    assert find("disk", as_of=datetime.min.replace(tzinfo=UTC)) == ["undated"]
    assert sorted(find("disk", as_of=datetime.max.replace(tzinfo=UTC))) == ["77", "undated"]


def test_age_is_measured_from_the_time_asked_about(add_bug, find):
    add_bug(id="exact", title="Disk is full", created="2015-01-01T00:00Z")
    add_bug(id="fresh", title="Disk is full again", created="2020-01-01T00:00Z")
    assert find("disk is full")[0] == "exact"
    assert find("disk is full", as_of=datetime(2020, 1, 1, 1, tzinfo=UTC))[0] == "fresh"


def test_a_bug_that_is_often_hit_comes_first_for_those_who_may_see_the_hits(add_bug, find):
    names = ("often", "once", "secretly", "never")
    bugs = {name: add_bug(id=name, title="Disk is full", created="2020-01-01T00:00Z") for name in names}
    target, today = Target.objects.create(), timezone.now().date()
    for name, days in {"often": 3, "once": 1, "secretly": 9}.items():
        for ago in range(days):
            Sighting.objects.create(
                bug=bugs[name], target=target, day=today - timedelta(ago), restricted=name == "secretly"
            )
    assert find("disk") == ["often", "once", "never", "secretly"]
    assert find("disk", Operator())[0] == "secretly"


def test_a_family_is_shown_once_by_its_original(add_bug, find):
    original = add_bug(id="original", title="Quorum is lost")
    duplicate = add_bug(
        id="12", title="etcd has no leader", links=[{"kind": "duplicate_of", "id": "original"}]
    )
    clone = add_bug(
        id="clone", title="[4.9] Quorum is lost", links=[{"kind": "backport_of", "id": "original"}]
    )
    (hit,) = search("etcd leader", AnonymousUser()).hits
    assert (hit.bug_id, hit.found_id) == (original.pk, duplicate.pk)
    found = search("quorum is lost", AnonymousUser())
    assert (len(found.hits), list(found.bug_ids), found.total) == (1, [original.pk, clone.pk], 2)
    assert find("#12") == ["12"]


def test_a_restricted_bug_or_link_joins_no_family_for_others(add_bug, find):
    add_bug(id="hidden", title="Quorum", restricted=True)
    add_bug(id="one", title="Quorum", links=[{"kind": "duplicate_of", "id": "hidden"}])
    add_bug(id="two", title="Quorum", links=[{"kind": "duplicate_of", "id": "hidden"}])
    add_bug(id="three", title="Quorum", links=[{"kind": "duplicate_of", "id": "one", "restricted": True}])
    assert (sorted(find("quorum")), find("quorum", Operator())) == (["one", "three", "two"], ["hidden"])


def test_titles_are_alike_by_their_letters():
    same, longer, unrelated, empty = title_likeness(
        "disk full", ["Disk: FULL", "disk full on boot", "zebra", "!"]
    )
    assert (round(same, 6), unrelated, empty) == (1, 0, 0)
    assert 0 < longer < same


def test_bugs_past_those_that_are_grouped_are_still_listed_and_join_their_families(add_bug, monkeypatch):
    monkeypatch.setattr(grouping, "MOST_GROUPED", 1)
    best = add_bug(id="best", title="Quorum is lost")
    other = add_bug(id="other", title="Disks", body="Quorum is lost.")
    clone = add_bug(body="filler " * 300 + "quorum lost", links=[{"kind": "backport_of", "id": "best"}])
    found = search("quorum is lost", AnonymousUser())
    assert (len(found.hits), list(found.bug_ids), found.total) == (1, [best.pk, clone.pk, other.pk], 3)
