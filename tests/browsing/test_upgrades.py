import random

import pytest
from django.contrib.auth.models import AnonymousUser
from pydantic import TypeAdapter

from kb.answers.version_advice import assess
from kb.browsing.grouped_lists import by_effect
from kb.browsing.upgrades import plan_upgrade
from kb.client.command import exit_status
from kb.models import Product, Release
from kb.models.visibility import Operator
from kb.records import Record
from kb.report.schema import Report
from kb.search.matches import Answer, Confidence, Match
from kb.verdicts.by_verdict import newly_met
from kb.verdicts.releases import ProductReleases
from kb.writing import Author, store

pytestmark = pytest.mark.django_db
PUBLIC = AnonymousUser()


@pytest.fixture
def bugs(add_bug):
    """Three bugs of 2.1.0 with three different fixes, and one that came and went between them."""
    facts = {
        "disk": {"affects": ["2.1.0"], "fixed_in": ["2.1.2", "2.2.0"]},
        "route": {"affects": ["2.1.0"], "fixed_in": ["2.1.5", "2.2.1"]},
        "clock": {"affects": ["2.1.0"], "fixed_in": ["2.2.3"]},
        "panic": {"affects": ["2.1.5"], "fixed_in": ["2.1.6"], "platforms": ["AWS"]},
        "planned": {"affects": ["2.3.0"], "targets": ["2.1.9"], "status": "Open", "platforms": ["Azure"]},
    }
    return {
        name: add_bug(id=name, title=f"The {name} bug", product="Widget", **each)
        for name, each in facts.items()
    }


def plan(version="2.1.0", platform="", viewer=PUBLIC):
    return plan_upgrade(Product.objects.get(), version, platform, viewer)


def numbers(plan):
    return {each.release.text: (each.fixes, each.leaves, each.unclear, each.brings) for each in plan.options}


def test_each_release_that_exists_is_weighed_and_two_are_recommended(bugs):
    found = plan(platform="AWS")
    assert numbers(found) == {
        "2.1.2": (1, 2, 0, 0),
        "2.1.5": (2, 1, 0, 1),
        "2.1.6": (2, 1, 0, 0),
        "2.2.0": (1, 2, 0, 0),
        "2.2.1": (2, 1, 0, 0),
        "2.2.3": (3, 0, 0, 0),
        "2.3.0": (1, 0, 2, 0),
    }
    assert [each.release.text for each in found.recommended] == ["2.1.6", "2.2.3"]
    assert "fixes 2 of the 3 known issues and brings none" in found.on_branch.reason
    assert numbers(plan(platform="Mainframe"))["2.1.5"] == (2, 1, 0, 0)


def test_a_grave_bug_outweighs_several_others(bugs, add_bug):
    add_bug(product="Widget", affects=["2.1.3"], severity="critical", restricted=True)
    assert [plan(viewer=each).on_branch.release.text for each in (PUBLIC, Operator())] == ["2.1.6", "2.1.2"]


def test_nothing_is_recommended_without_a_reason(bugs):
    assert (plan("1.0.0").recommended, plan("1.0.0").known) == ([], 0)
    found = plan("2.1.6", "AWS")
    assert (found.on_branch, found.beyond.release.text) == (None, "2.2.3")
    assert "No later release of 2.1 on record fixes it" in found.summary


def test_packages_move_within_their_distribution(add_bug):
    add_bug(product="Widget", affects=["2.36-9+deb12u3"], fixed_in=["2.36-9+deb12u7", "2.40-1+deb13u1"])
    add_bug(product="Widget", affects=["2.36.0"], fixed_in=["2.36.1"])
    assert numbers(plan("2.36-9+deb12u4")) == {"2.36-9+deb12u7": (1, 1, 0, 0)}


def test_the_picture_agrees_with_the_comparison_of_two_releases():
    chance = random.Random(3)
    versions = [f"1.{minor}.{patch}" for minor in (0, 1, 2, 5) for patch in range(4)]
    versions += ["1.0.1-2.el9", "1.0.2-1.el9", "1.1.0-1.el9", "1.1.0-rc.1"]
    store(
        [
            Record(
                id=str(number),
                title="Fails",
                product="Widget",
                affects=chance.sample([*versions, "1.1", ">=1.0.2,<1.2.1"], chance.randint(1, 2)),
                fixed_in=chance.sample(versions, chance.randint(0, 2)),
                status=chance.choice(["", "", "Open"]),
                platforms=chance.choice([[], ["AWS"], ["GCP"]]),
                solved_by_configuration=chance.random() < 0.1,
            )
            for number in range(150)
        ],
        Author("import"),
    )
    for version, day in {"1.0.1": "2020-01-01", "1.1.0": "2020-06-01", "1.0.3": "2020-09-01"}.items():
        Release.objects.create(product=Product.objects.get(), version=version, released=day)
    releases = ProductReleases(Product.objects.get(), PUBLIC)
    for present in ("1.0.0", "1.1", "1.0.0-1.el9"):
        found = plan(present, "AWS")
        assert len(found.options) > 2
        for option in found.options:
            groups = by_effect(releases, found.version, option.release, "AWS", 0)
            expected = tuple(groups[name].total for name in ("left", "remains", "unclear", "new"))
            assert numbers(found)[option.release.text] == expected, (present, option)
            new = by_effect(releases, found.version, option.release, "", 0)["new"].total
            assert releases.listings.filter(newly_met("", found.version, option.release)).count() == new


def advice(bugs, names, log="It failed.", **given):
    matches = [Match(bugs[name], Confidence.KNOWN, 1.0) for name in names.split()]
    assessment = assess(Answer([log], matches), PUBLIC, **given)
    return {assessment.of(match).advice for match in matches}


@pytest.mark.parametrize(
    ("names", "platform", "sentences"),
    [
        ("disk", "", "Upgrade to 2.1.2, the nearest release with the fix."),
        (
            "route",
            "",
            "Upgrade to 2.1.5, the nearest release with the fix. It brings another known bug: panic.",
        ),
        (
            "disk route",
            "AWS",
            "Upgrade to 2.1.5, which fixes both known bugs here. It brings another known bug: panic.",
        ),
        ("disk route", "GCP", "Upgrade to 2.1.5, which fixes both known bugs here."),
        ("disk route clock", "AWS", "Upgrade to 2.2.3, which fixes all 3 known bugs here."),
    ],
)
def test_an_answer_names_one_release_and_what_it_brings(bugs, names, platform, sentences):
    assert advice(bugs, names, version="Widget 2.1.0", platform=platform) == {sentences}


def test_an_answer_says_so_when_no_release_fixes_all(bugs, add_bug):
    bugs["open"] = add_bug(product="Widget", affects=["2.1.0"], status="Open")
    assert advice(bugs, "disk open", version="2.1.0") == {
        "Upgrade to 2.1.2, which fixes 1 of the 2 known bugs here. No release on record fixes them all.",
        "",
    }


@pytest.mark.parametrize(("stated", "is_regression"), [("2.1.0", False), ("2.1.5", True), ("2.1.6", True)])
def test_a_regression_needs_the_version_in_the_log_to_be_fixed_too(add_bug, client, stated, is_regression):
    error = "Error: the storage controller rejected the lease"
    add_bug(product="Widget", symptoms=[{"text": error}], affects=["2.1.0"], fixed_in=["2.1.2"])
    question = {"text": f"Widget {stated} started\n{error}", "version": "2.1.6"}
    reply = client.post("/api/v1/match", question, "application/json").json()
    assert reply["possible_regression"] == reply["matches"][0]["possible_regression"] == is_regression
    assert exit_status(TypeAdapter(Report).validate_python(reply)) == (4 if is_regression else 3)
    page = client.post("/", question).text
    assert (f"The log states {stated}. Did it come from 2.1.6, as given?" in page) == (stated != "2.1.6")


def test_the_api(bugs, client):
    reply = client.get("/api/v1/upgrades", {"version": "widget 2.1.0", "platform": "AWS"}).json()
    assert (reply["known"], reply["on_branch"]["release"], reply["beyond"]["fixes"]) == (3, "2.1.6", 3)
    for query, message in {
        "version=2.1.0": "Give the product",
        "product=Widget&version=x": "cannot be read",
    }.items():
        response = client.get(f"/api/v1/upgrades?{query}")
        assert (response.status_code, message in response.json()["detail"]) == (400, True)


def test_planning_an_upgrade_in_a_browser(page, bugs, assert_accessible):
    page.goto("/releases/?product=Widget&version=2.1.0")
    page.get_by_role("link", name="Plan an upgrade").click()
    page.get_by_text("On your branch").wait_for()
    assert_accessible(page)
    page.get_by_role("link", name="2.1.5", exact=True).click()
    page.locator("#new").get_by_role("link", name="The panic bug").wait_for()


def test_the_answer_page_and_the_match_api_give_the_one_release(add_bug, client, bugs):
    errors = {
        "2.1.2": "Error: the storage controller rejected the lease",
        "2.1.5": "KeyError: 'ledger_shard_map'",
    }
    for fix, error in errors.items():
        add_bug(product="Widget", symptoms=[{"text": error}], affects=["2.1.0"], fixed_in=[fix])
    question = {"text": ("\nStarting the next step" * 12 + "\n").join(errors.values()), "version": "2.1.0"}
    (upgrade,) = client.post("/api/v1/match", question, "application/json").json()["upgrades"]
    assert (upgrade["release"], len(upgrade["fixes"]), upgrade["brings"]) == ("2.1.5", 2, 1)
    assert client.get(upgrade["page"]).context["sections"]["new"].count == 1
    assert "The panic bug" in client.post("/", question).text


def test_a_fix_that_failed_later_on_its_branch_is_not_counted_as_one(add_bug):
    add_bug(product="Widget", affects=["1.0.1", "1.0.5"], fixed_in=["1.0.3", "1.1.0"])
    found = plan("1.0.2")
    assert [each.release.text for each in found.options if each.fixes] == ["1.1.0"]
