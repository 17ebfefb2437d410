"""The version filter agrees with the verdict, whatever changes. The `verdict` fixture checks both."""

import random

import pytest
from django.contrib.auth.models import AnonymousUser

from kb.models import Bug, Release
from kb.models.browsing import CodedValue, VersionRecord
from kb.models.visibility import Operator
from kb.records import Advisory, Record
from kb.verdicts.stored import verdicts_for
from kb.writing import Author, edit, remove, store, store_advisory

pytestmark = pytest.mark.django_db
EDITOR = Author("editor", by_hand=True)
SEEN = {"product": "Widget", "affects": ["1.0.0"]}
FIXED = {"product": "Widget", "status": "Closed", "resolution": "Fixed", "fixed_in": ["1.0.5"]}


def change(bug, **fields):
    edit(bug, lambda record: record.but(**fields), EDITOR)


def test_fixed_in_counts_only_while_the_bug_is_closed_as_fixed(add_bug, verdict):
    bug = add_bug(**SEEN | FIXED)
    assert verdict(bug, "1.0.5") == "fixed"
    change(bug, status="Reopened")
    assert verdict(bug, "1.0.5") == "probably affected"


@pytest.mark.parametrize(
    ("release", "label"),
    [("widget-1.0.5", "fixed"), ("Widget v1.0.5", "fixed"), ("gadget-1.0.5", "affected")],
)
def test_a_release_may_be_named_after_its_own_product(add_bug, verdict, release, label):
    assert verdict(add_bug(**SEEN, fixed_in=[release]), "1.0.5") == label


@pytest.mark.parametrize("clone_first", [False, True])
def test_a_backport_clones_fix_counts_for_the_whole_family(add_bug, verdict, clone_first):
    link = {"links": [{"kind": "backport_of", "id": "original"}]}
    records = [{"id": "original", **SEEN}, {"id": "sibling", "product": "Widget", **link}, FIXED | link]
    bugs = [add_bug(**record) for record in (reversed(records) if clone_first else records)]
    assert {(verdict(bug, "1.0.4"), verdict(bug, "1.0.5")) for bug in bugs} == {("affected", "fixed")}


@pytest.mark.parametrize(
    "undo",
    [
        lambda clone: change(clone, links=[]),
        lambda clone: change(clone, links=[{"kind": "backport_of", "id": "original", "suggested": True}]),
        lambda clone: change(clone, product="Gadget"),
        lambda clone: remove([clone]),
    ],
)
def test_a_former_clone_counts_no_longer(add_bug, verdict, undo):
    original = add_bug(id="original", **SEEN)
    undo(add_bug(**FIXED, links=[{"kind": "backport_of", "id": "original"}]))
    assert verdict(original, "1.0.5") == "affected"


def test_a_duplicate_takes_its_originals_fix_but_gives_none(add_bug, verdict):
    original = add_bug(id="original", **SEEN)
    duplicate = add_bug(**SEEN | FIXED, links=[{"kind": "duplicate_of", "id": "original"}])
    assert verdict(original, "1.0.5") == "affected"
    change(duplicate, resolution="Duplicate")
    change(original, **FIXED | {"fixed_in": ["1.0.7"]})
    assert (verdict(duplicate, "1.0.5"), verdict(duplicate, "1.0.7")) == ("probably affected", "fixed")


def test_an_erratum_covers_its_own_bugs_and_none_through_a_shared_fix(add_bug, verdict):
    fix = {"fixes": [{"url": "https://forge.example.org/w/widget/pull/3"}]}
    covered, other = add_bug(**SEEN, **fix), add_bug(**SEEN, **fix)
    advisory = Advisory(name="WSA-1", product="Widget", release="1.0.5", bugs=[covered.key])
    store_advisory(advisory)
    assert (verdict(covered, "1.0.5"), verdict(other, "1.0.5")) == ("fixed", "affected")
    store_advisory(advisory.but(release="1.0.6"))
    assert verdict(covered, "1.0.5") == "affected"


@pytest.mark.parametrize(
    "facts",
    [
        {"errata": [{"name": "WSA-1", "release": "1.0.5", "suggested": True}]},
        {"errata": [{"name": "GSA-1", "release": "1.0.5", "product": "Gadget"}]},
        {"verifications": [{"result": "verified", "build": "1.0.5", "suggested": True}]},
        {"verifications": [{"result": "verified", "build": "1.0.5", "retraction": "Wrong build."}]},
    ],
)
def test_facts_that_fix_nothing(add_bug, verdict, facts):
    assert verdict(add_bug(**SEEN, **facts), "1.0.5") == "affected"


@pytest.mark.parametrize(
    "facts",
    [
        {"errata": [{"name": "WSA-1", "release": "1.0.5", "restricted": True}]},
        {"verifications": [{"result": "verified", "build": "1.0.5", "restricted": True}]},
        {"links": [{"kind": "backport_of", "id": "hidden"}]},
        {"links": [{"kind": "backport_of", "id": "open", "restricted": True}]},
    ],
)
def test_restricted_facts_change_only_an_insiders_verdict(add_bug, verdict, listed, facts):
    add_bug(id="hidden", restricted=True, **FIXED)
    add_bug(id="open", **FIXED)
    bug = add_bug(**SEEN, **facts)
    assert (verdict(bug, "1.0.5"), verdict(bug, "1.0.5", Operator())) == ("affected", "fixed")
    assert listed(has_fix="yes") == ["open"]
    assert (len(listed()), len(listed(Operator()))) == (2, 3)


def test_a_release_date_takes_effect_at_once(add_bug, verdict, listed):
    bug = add_bug(**SEEN, errata=[{"name": "WSA-1", "release": "1.0.5", "issued": "2024-01-10"}])
    upgrade = {"product": "Widget", "version": "1.0.1", "upgrade_to": "1.1.3"}
    assert (verdict(bug, "1.1.3"), listed(**upgrade, change="unclear")) == ("unknown", [bug.external_id])
    Release.objects.create(product=bug.product, version="1.1.0", released="2024-02-01")
    assert (verdict(bug, "1.1.3"), listed(**upgrade, change="left")) == ("probably fixed", [bug.external_id])


def test_changing_a_products_scheme_in_the_admin(add_bug, verdict, client_of):
    bug = add_bug(product="Widget", affects=["2.0"], fixed_in=["2.0.1"])
    assert verdict(bug, "2.0") == "unknown"
    form = {"name": "Widget", "aliases": "[]", "scheme": "pep440"}
    admin = client_of("administrator", reads_restricted=True)
    assert admin.post(f"/admin/kb/product/{bug.product_id}/change/", form).status_code == 302
    assert verdict(bug, "2.0") == "affected"


def test_evidence_that_no_bug_has_any_more_is_dropped(add_bug):
    first, second = add_bug(**SEEN), add_bug(**SEEN)
    change(first, affects=["2.0.0"])
    change(second, affects=["2.0.0"])
    assert VersionRecord.objects.count() == 1


def test_filters_agree_with_verdicts_on_random_bugs(listed):
    chance = random.Random(1)
    endings = [
        "",
        ".0",
        ".1",
        ".2",
        ".0-rc.1",
        ".1-vendor1",
        *(f".0-0.nightly-2022-0{n}-01-000000" for n in (1, 2)),
    ]
    versions = [f"1.{minor}{ending}" for minor in (0, 1, 3) for ending in endings]

    def some(most):
        return chance.sample(versions, chance.randint(0, most))

    records = [
        Record(
            id=str(number),
            title="Fails",
            product=chance.choice(["Widget", "OpenShift"]),
            affects=some(2),
            fixed_in=some(2),
            targets=some(1),
            verifications=[
                {"result": chance.choice(["verified", "failed"]), "build": each} for each in some(1)
            ],
        )
        for number in range(120)
    ]
    # A version without a product is judged only for the products that have such versions.
    records += [
        Record(id=name, title="Fails", product=name, targets=["2.0.0"]) for name in ("Widget", "OpenShift")
    ]
    store(records, EDITOR)
    bugs = list(Bug.objects.select_related("product"))
    for minor, day in ((0, "2020-01-01"), (1, "2019-01-01"), (3, "2021-01-01")):
        for version in (f"1.{minor}.0", f"1.{minor}.1"):
            Release.objects.create(product=bugs[0].product, version=version, released=day)

    def having(version, *statuses):
        verdicts = verdicts_for(bugs, version, AnonymousUser())
        return {bug.external_id for bug in bugs if verdicts[bug.pk].status in statuses}

    own, had = set(listed(product=bugs[0].product.name)), having("1.0.1", "affected")
    for version in [*versions, "1.2.0", "2.0.0"]:
        has = {
            bug.external_id
            for bug, verdict in zip(bugs, verdicts_for(bugs, version, AnonymousUser()).values(), strict=True)
            if verdict.is_known_issue
        }
        assert set(listed(version=version)) == has, version
        if "nightly" not in version and "vendor" not in version:
            verdicts = verdicts_for(bugs, version, AnonymousUser())
            failed_later = {bug.external_id for bug in bugs if verdicts[bug.pk].fix_failed_later}
            free = having(version, "fixed", "not_affected") - failed_later
            expected = {
                "new": has - had,
                "remains": had & has,
                "left": had & free,
                "unclear": had - has - free,
            }
            upgrade = {"product": bugs[0].product.name, "version": "1.0.1", "upgrade_to": version}
            for name, ids in expected.items():
                assert set(listed(**upgrade, change=name)) == ids & own, (version, name)


def test_a_value_is_kept_only_while_a_bug_has_it(add_bug):
    def components():
        return set(CodedValue.objects.filter(column="component_code").values_list("text", flat=True))

    first, second, third = (add_bug(component=name) for name in ("Shared", "Shared", "Private"))
    change(third, component="Renamed")
    remove([first])
    assert components() == {'"Shared"', '"Renamed"'}
    remove([second, third])
    assert not CodedValue.objects.exists()
