"""A version that is given alone is judged only for a product that it can be a version of."""

import pytest

from kb.models import Bug, Product, Release
from kb.models.runs import Regression, Run
from kb.report.jobs import Job, Log, StatedSetup
from kb.runs import background
from kb.runs.recording import record
from kb.runs.targets import target_of, version_for

pytestmark = pytest.mark.django_db
LEASE = "Error: the storage controller rejected the lease of volume pantry"
QUOTA = "panic: quota ledger overflowed while compacting the journal"


@pytest.fixture
def products(add_bug):
    add_bug(id="cluster", product="Cluster", body=LEASE, affects=["4.14.1"], fixed_in=["4.14.5"])
    add_bug(id="provider", product="Provider", body=QUOTA, affects=["0.36.0"], fixed_in=["0.37.0"])


@pytest.fixture
def ask(client):
    def ask_(text, version, **more):
        reply = client.post(
            "/api/v1/match", {"text": text, "version": version} | more, "application/json"
        ).json()
        known = [each for each in reply["matches"] if each["confidence"] == "known"]
        return reply["setup"]["product"], {
            each["bug"]["external_id"]: each["version_verdict"]["status"] for each in known
        }

    return ask_


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        (LEASE, "4.14.2", ("Cluster", {"cluster": "affected"})),
        (QUOTA, "v0.37.1", ("Provider", {"provider": "fixed"})),
        (QUOTA, "1.0.0", ("Provider", {"provider": "fixed"})),
        (QUOTA, "4.14.2", ("", {"provider": "unknown"})),
        (QUOTA, "4.16.0-0.nightly-2024-05-01-111315", ("", {"provider": "unknown"})),
        (f"{LEASE}\n\n{QUOTA}", "4.14.2", ("Cluster", {"cluster": "affected", "provider": "unknown"})),
        (f"{LEASE}\n\n{QUOTA}", "0.36.2", ("Provider", {"cluster": "unknown", "provider": "affected"})),
        (f"{LEASE}\n\n{QUOTA}", "9.0.0", ("", {"cluster": "unknown", "provider": "unknown"})),
        (f"Starting Cluster 9.0.0\n{QUOTA}", "9.0.0", ("Cluster", {"provider": "unknown"})),
    ],
)
def test_whose_version_it_is(text, version, expected, products, ask):
    assert ask(text, version) == expected


def test_the_product_that_is_given_is_believed(products, ask):
    assert ask(QUOTA, "4.14.2", product="Provider") == ("Provider", {"provider": "fixed"})


def test_a_release_shows_that_a_product_has_the_version(products, ask):
    Release.objects.create(product=Product.objects.named("Provider"), version="4.14.0", released="2024-01-01")
    assert ask(QUOTA, "4.14.2") == ("Provider", {"provider": "fixed"})


def test_a_base_of_one_product_needs_no_name(add_bug, ask):
    add_bug(id="provider", product="Provider", body=QUOTA, affects=["0.36.0"], fixed_in=["0.37.0"])
    add_bug(id="secret", product="Cluster", affects=["4.14.1"], restricted=True)
    assert ask(QUOTA, "4.14.2") == ("", {"provider": "fixed"})


def test_a_run_keeps_its_build_as_given_and_still_shows_a_regression(add_bug, add_user):
    add_bug(product="Cluster", body=LEASE, affects=["4.14.1"], fixed_in=["4.14.5"])
    add_bug(product="Provider", body=QUOTA, affects=["4.2.0"], fixed_in=["4.2.1"])
    job = Job("nightly", "", "1", "failed", None)
    record(job, [Log(LEASE)], StatedSetup("", "4.14.6", ""), add_user("editor"))
    background.catch_up()
    assert (Run.objects.get().target.product, Regression.objects.get().bug.product.name) == ("", "Cluster")


def test_a_runs_build_is_no_version_of_a_product_that_has_none_like_it(products):
    target = target_of("", "4.14.6", "")
    assert [version_for(bug, target) for bug in Bug.objects.order_by("pk")] == ["4.14.6", ""]


def test_a_restricted_bug_changes_nothing_in_how_a_build_is_read_for_a_public_one(add_bug):
    public = add_bug(id="provider", product="Provider", affects=["0.36.0"], fixed_in=["0.37.0"])
    target = target_of("", "4.14.6", "")
    before = version_for(public, target)
    secret = add_bug(id="secret", product="Cluster", affects=["4.14.1"], restricted=True)
    assert (version_for(public, target), version_for(secret, target)) == (before, "4.14.6")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"version": "4.14.2"}, {"cluster", "ownerless"}),
        ({"branch": "4.14"}, {"cluster", "ownerless"}),
        ({"version": "4.2.1"}, {"store"}),
        ({"version": "0.36.5"}, {"provider", "agent"}),
        ({"version": "4.20.0"}, {"store", "ownerless"}),
        ({"version": "4.14.2", "product": "Agent"}, {"agent"}),
    ],
)
def test_a_list_keeps_to_the_products_that_have_the_version(query, expected, products, add_bug, client):
    add_bug(id="agent", product="Agent", affects=["0.36.1"], status="open")
    add_bug(id="store", product="Store", affects=["4.2.0"], status="open")
    add_bug(id="ownerless", affects=["4.13.0"], status="open")
    assert {each["external_id"] for each in client.get("/api/v1/bugs", query).json()["bugs"]} == expected
    assert client.get("/bugs/", query).status_code == 200


def test_a_list_asks_for_the_product_of_a_version_that_none_has(products, client):
    reply = client.get("/api/v1/bugs", {"version": "9.0.0"})
    assert (reply.status_code, "Choose the product" in reply.text) == (400, True)
