"""A bug and its backports are one known issue, in every place that counts known issues."""

import pytest
from django.contrib.auth.models import AnonymousUser

from kb.agents.local import LocalTools
from kb.models.visibility import Operator
from kb.writing import remove

pytestmark = pytest.mark.django_db
ORIGINAL = {"id": "original", "product": "Widget", "affects": ["2.1.0"], "fixed_in": ["2.2.0"]}


def copy_of(kind="backport_of", **fields):
    return {"id": "copy", "product": "Widget", "links": [{"kind": kind, "id": "original"}]} | fields


def test_the_pages_the_api_and_the_tool_give_one_count(add_bug, client):
    add_bug(**ORIGINAL)
    add_bug(**copy_of(title="Its backport", fixed_in=["2.1.4"]))
    asked = {"product": "Widget", "version": "2.1.0"}

    reply = client.get("/api/v1/upgrades", asked).json()
    assert (reply["known"], reply["on_branch"]["fixes"], reply["beyond"]["fixes"]) == (1, 1, 1)
    said = LocalTools(AnonymousUser()).plan_upgrade(**asked, platform="")
    assert ("has 1 known issue" in said, "Fixes 1:" in said, "Its backport" in said) == (True, True, False)
    page = client.get("/upgrade/", asked)
    assert page.context["plan"].known == client.get(page.context["known"]).context["listed"].count == 1

    left = client.get("/upgrade/", asked | {"to": "2.1.4"}).context["sections"]["left"]
    (known,) = client.get("/releases/", asked).context["known"]
    _, cell = client.get("/heat-map/", {"product": "Widget"}).context["bars"][-1]
    for count, query in ((left.count, left.query), (known.count, known.query), (cell.bugs, cell.query)):
        assert count == client.get(f"/api/v1/bugs?{query}").json()["count"] == 1
    assert client.get("/api/v1/bugs", asked).json()["count"] == 2


@pytest.mark.parametrize(
    ("original", "copy", "is_counted"),
    [
        ({}, copy_of(affects=["1.0.0"]), False),
        ({"platforms": ["AWS"]}, copy_of(), False),
        ({"platforms": ["AWS"]}, copy_of(platforms=["GCP"]), True),
        ({"platforms": ["AWS"]}, copy_of(platforms=["All"]), True),
        ({}, copy_of(product="Gadget", affects=["2.1.0"]), True),
        ({"status": "Closed", "resolution": "Invalid"}, copy_of(affects=["2.1.0"], status="Open"), True),
        ({}, copy_of("duplicate_of", affects=["2.1.3"]), False),
        ({}, copy_of("duplicate_of", affects=["1.0.0"]), True),
        ({}, copy_of("duplicate_of", affects=["2.1.0"], fixed_in=["2.1.1"]), True),
        ({"links": [{"kind": "backport_of", "id": "copy"}]}, copy_of(), False),
    ],
)
def test_a_copy_counts_only_where_it_adds_something(add_bug, listed, original, copy, is_counted):
    add_bug(**ORIGINAL | original)
    add_bug(**copy)
    assert set(listed(repeats="hidden")) == {"original", *["copy"] * is_counted}


def test_a_copy_stands_in_for_an_original_that_is_restricted_or_gone(add_bug, listed):
    original = add_bug(**ORIGINAL, restricted=True)
    add_bug(**copy_of(affects=["2.1.0"]))
    assert (listed(repeats="hidden"), listed(Operator(), repeats="hidden")) == (["copy"], ["original"])
    remove([original])
    assert listed(Operator(), repeats="hidden") == ["copy"]


def fixed_by(client, release):
    fixed = client.get("/releases/", {"product": "Widget", "version": release}).context["fixed"]
    assert fixed.count == len(fixed.rows) == client.get(f"/api/v1/bugs?{fixed.query}").json()["count"]
    return [row.bug.external_id for row in fixed.rows]


def test_a_release_lists_a_fixed_bug_and_its_backport_once(add_bug, client, listed):
    add_bug(**ORIGINAL)
    add_bug(**copy_of(fixed_in=["2.1.4"]))
    assert fixed_by(client, "2.1.4") == fixed_by(client, "2.2.0") == ["original"]
    assert set(listed(product="Widget", fixed_in="2.1.4")) == {"original", "copy"}


def test_a_release_lists_one_backport_when_its_erratum_leaves_the_original_out(add_bug, client):
    add_bug(id="own", product="Widget", errata=[{"name": "WSA-1", "release": "3.0.1"}])
    add_bug(**ORIGINAL | {"product": "Gadget"})
    for name in ("first", "second"):
        add_bug(**copy_of(id=name, product="Gadget", errata=[{"name": "WSA-1"}]))
    assert set(fixed_by(client, "3.0.1")) == {"own", "first"}
