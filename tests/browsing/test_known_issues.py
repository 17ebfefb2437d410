"""Which bugs are the known issues of a version and a platform. CI runs these on both databases."""

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.management import call_command
from django.urls import reverse

from kb import starter
from kb.browsing.filters import known_issues
from kb.management.database import prepare_database
from kb.models import Bug, Erratum, Platform, Product
from kb.models.browsing import Listing, VersionRecord, VersionSpan
from kb.models.visibility import Operator
from kb.records import Advisory
from kb.verdicts import version_records
from kb.verdicts.releases import read_build
from kb.writing import remove, store_advisory

pytestmark = pytest.mark.django_db
PUBLIC = AnonymousUser()


def counts(client, facet, **filters):
    choices = client.get("/api/v1/bugs", filters).json()["facets"][facet]
    return {choice["value"]: choice["count"] for choice in choices}


def effects(client, **question):
    sections = client.get("/upgrade/", question).context["sections"]
    for section in sections.values():
        assert client.get(f"/api/v1/bugs?{section.query}").json()["count"] == section.count
    return {
        name: sorted(row.bug.external_id for row in each.rows)
        for name, each in sections.items()
        if each.count
    }


def test_a_branch_has_the_bugs_of_all_its_releases(add_bug, listed, client):
    for name, seen, fixed in [
        ("early", "4.14.0", "4.14.2"),
        ("mine", "4.14.9", "4.14.20 4.15.0"),
        ("lingers", "4.14.9 4.15.0", "4.15.4"),
        ("next", "4.15.0", "4.15.3"),
    ]:
        add_bug(id=name, product="OpenShift", affects=seen.split(), fixed_in=fixed.split())
    assert sorted(listed(product="OCP", version="4.14")) == ["early", "lingers", "mine"]
    assert effects(client, version="4.14.10", to="4.15") == {
        "new": ["next"],
        "remains": ["lingers"],
        "left": ["mine"],
    }
    assert effects(client, version="4.14", to="4.15.4") == {"left": ["lingers", "mine"], "unclear": ["early"]}
    assert "Affects some releases" in client.get("/bugs/?version=4.14").text


def test_two_numbers_are_a_release_where_the_product_names_its_releases_so(add_bug, verdict, client):
    bug = add_bug(id="lease", product="Broker", affects=["3.2"], fixed_in=["3.2.1"])
    other = add_bug(product="Ledger", affects=["3.2"], fixed_in=["3.2.1"])
    assert verdict(bug, "3.2") == "unknown"
    add_bug(product="Broker", affects=["3.0"], fixed_in=["3.1"])
    assert (verdict(bug, "3.2"), verdict(bug, "3.2.x"), verdict(other, "3.2")) == (
        "affected",
        "unknown",
        "unknown",
    )
    assert effects(client, product="Broker", version="3.2", to="3.2.1") == {"left": ["lease"]}
    add_bug(product="Broker", affects=["3.2.0"], restricted=True)
    assert (verdict(bug, "3.2"), verdict(bug, "3.2", Operator())) == ("affected", "unknown")


def test_a_range_is_listed_wherever_it_reaches(add_bug, verdict):
    bug = add_bug(product="Widget", affects=[">=5.4,<6.0.1"])
    labels = [verdict(bug, each) for each in ("5.3.0", "5.4.1", "5.12.0", "6.0.1")]
    assert labels == ["not affected", "affected", "affected", "not affected"]


def test_a_range_stays_whole_in_a_spreadsheet_and_in_the_form(tmp_path, client_of):
    (file := tmp_path / "bugs.csv").write_text('id,title,affects\nA,Fails,"5.1, >=5.4, <6.0.1"\n')
    call_command("import_bugs", str(file))
    client_of("editor").post(reverse("add_bug"), {"title": "Hangs", "affects": "5.1, [5.4, 6.0.1)"})
    stored = {bug.title: sorted(each.version for each in bug.versions.all()) for bug in Bug.objects.all()}
    assert stored == {"Fails": ["5.1", ">=5.4,<6.0.1"], "Hangs": ["5.1", "[5.4,6.0.1)"]}


def test_what_is_no_bug_or_long_past_is_no_known_issue(add_bug, listed, verdict, client):
    seen = {"product": "Widget", "affects": ["4.7.4"]}
    invalid = add_bug(id="invalid", status="Closed", resolution="Invalid", **seen)
    twin = add_bug(
        status="Closed", resolution="Duplicate", links=[{"kind": "duplicate_of", "id": "invalid"}], **seen
    )
    add_bug(id="past", **seen)
    add_bug(id="rejected-clone", status="Rejected", product="Widget", affects=["4.19.0"])
    add_bug(id="open", status="Open", links=[{"kind": "backport_of", "id": "rejected-clone"}], **seen)
    add_bug(id="here", product="Widget", affects=["4.19.2"])
    assert (verdict(invalid, "4.7.4"), verdict(twin, "4.7.4")) == ("unknown", "unknown")
    assert sorted(listed(version="4.7.4")) == ["open", "past"]
    assert sorted(listed(version="4.19.2")) == ["here", "open"]
    assert counts(client, "certainty", version="4.19.2") == {"recorded": 1, "inferred": 1}
    assert listed(version="4.19.2", certainty="inferred") == ["open"]
    assert "1 on record, 1 inferred" in client.get("/releases/?version=4.19.2").text
    assert listed(resolution="INVALID") == ["invalid"]


def test_a_release_fixed_what_its_erratum_covers_under_any_product(add_bug, client):
    bugs = [add_bug(product=name) for name in ("Security Response", "Storage", "")]
    hidden = add_bug(product="Storage", restricted=True)
    store_advisory(
        Advisory(
            name="WSA-1", product="Widget", release="4.14.7", bugs=[each.key for each in (*bugs, hidden)]
        )
    )
    erratum = client.get(Erratum.objects.get().get_absolute_url())
    release = client.get(Erratum.objects.get().release.get_absolute_url())
    assert release.status_code == 200
    assert release.context["fixed"].count == erratum.context["covered"].count == 3
    assert client.get(f"/api/v1/bugs?{release.context['fixed'].query}").json()["count"] == 3
    assert client.get("/upgrade/?product=Widget&version=4.14.7").status_code == 200


@pytest.mark.parametrize(
    ("platform", "own"), [("Amazon", ["aws"]), ("metal x", ["metal", "metal-2"]), ("GCP", [])]
)
def test_one_rule_for_platforms(add_bug, listed, client, platform, own):
    recorded = {
        "all": ["All"],
        "aws": ["AWS"],
        "both": ["Azure", "all"],
        "metal": ["Metal-X"],
        "metal-2": ["metal_x"],
        "none": [],
    }
    bugs = {
        name: add_bug(id=name, product="Widget", affects=["1.0.0"], platforms=each)
        for name, each in recorded.items()
    }
    expected, question = sorted(["all", "both", "none", *own]), {"version": "1.0.0", "platform": platform}
    assert sorted(listed(**question)) == expected
    assert effects(client, **question, to="1.0.1") == {"remains": expected}
    assert client.get("/api/v1/upgrades", question | {"product": "Widget"}).json()["known"] == len(expected)
    assert known_issues(Product.objects.get(), "1.0.0", platform, PUBLIC).count() == len(expected)
    notes = {
        name: client.get(f"/api/v1/bugs/{bug.pk}/verdict", question).json() for name, bug in bugs.items()
    }
    assert [name for name, reply in notes.items() if not reply["platform_note"]] == expected
    assert counts(client, "platform") == {"Metal-X": 5, "AWS": 4, "(none)": 3}
    assert Platform.objects.filter(name__istartswith="metal").count() == 1


def test_a_component_has_one_name(add_bug, listed, client):
    for component in ("General", "general", "General", "Émigré", "émigré"):
        add_bug(component=component)
    assert counts(client, "component") == {"General": 3, "Émigré": 2}
    assert (len(listed(component="GENERAL")), len(listed(component="ÉMIGRÉ"))) == (3, 2)


def test_the_starter_bugs(listed, verdict, client):
    starter.load()
    qovery = {"product": "Qovery Terraform provider", "version": "0.37.0"}
    assert listed(**qovery, certainty="configuration") == ["qovery-container"]
    assert "Depends on configuration" in client.get("/releases/", qovery).text
    assert listed(**qovery | {"version": "0.38.0"}) == []
    bug = Bug.objects.get(external_id="2033256")
    assert [verdict(bug, each) for each in ("4.16.20", "OCP 4.11.1", "OCP 4.9.2")] == [
        "probably fixed",
        "fixed",
        "affected",
    ]
    assert "Did you mean 4.14.10?" in client.get(f"/bugs/{bug.pk}/?version=4.14.1O").text
    assert "Did you mean 4.14.10?" in client.get("/api/v1/bugs?version=4.14.1O").json()["detail"]


def test_a_typed_build_is_read_for_its_product_and_counts_as_evidence(add_bug, verdict):
    bug = add_bug(
        product="Ledger", affects=["3.1.0"], verifications=[{"result": "verified", "build": "ledger-3.1.5"}]
    )
    assert read_build("Ledger 3.1.5", bug.product, PUBLIC).text == "3.1.5"
    assert verdict(bug, "3.1.5 (build 77)") == "fixed"


def test_what_earlier_rules_judged_is_judged_again_at_the_start(add_bug, listed, monkeypatch):
    add_bug(id="old", affects=["1.0.0"])
    VersionSpan.objects.all().delete()
    monkeypatch.setattr(version_records, "RULES_EDITION", version_records.RULES_EDITION + 1)
    prepare_database()
    assert listed(version="1.0.0") == ["old"]
    assert VersionRecord.objects.count() == Listing.objects.count() == 1


@pytest.mark.parametrize(("version", "label"), [("3.7", "affected"), ("3.7a", "affected"), ("3.7c", "fixed")])
def test_a_lettered_release_follows_the_one_that_it_patches(add_bug, verdict, version, label):
    assert verdict(add_bug(product="Mux", affects=["3.7"], fixed_in=["3.7b"]), version) == label


def test_counts_follow_each_write_and_each_viewer(add_bug, client, client_of):
    def components(reader):
        return {
            each["label"]: each["count"] for each in reader.get("/api/v1/bugs").json()["facets"]["component"]
        }

    add_bug()
    first = add_bug(component="Disk\ncache")
    assert components(client) == components(client) == {"Disk cache": 1, "Not recorded": 1}
    add_bug(component="Keys", restricted=True)
    assert ("Keys" in components(client_of(reads_restricted=True)), "Keys" in components(client)) == (
        True,
        False,
    )
    remove([first])
    assert components(client) == {"Not recorded": 1}
