import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kb import starter
from kb.limits import LOG_LIMIT

pytestmark = pytest.mark.django_db
ROUTE_TABLE = starter.records()[0].symptoms[0].text
ERROR = "Error: the flux capacitor refused a jigawatt surcharge"


def ask(client, text, **fields):
    return client.post("/api/v1/match", {"text": text, **fields}, "application/json")


def test_a_known_match_says_what_to_do(client):
    starter.load()
    reply = ask(client, ROUTE_TABLE).json()
    match = reply["matches"][0]
    bug, details = match["bug"], match["bug"]["details"]
    assert (reply["verdict"], reply["unexplained"], match["version_verdict"]) == ("known", 0, None)
    assert reply["failures"][0]["matches"][0] == match
    assert bug["page"] == f"http://testserver/bugs/{bug['id']}/"
    assert (details["affects"], details["fixed_in"], details["platforms"]) == (["4.9"], ["4.11.1"], ["AWS"])
    assert (details["fixes"][0]["name"], details["errata"][0]["name"]) == (
        "openshift/installer#5666",
        "RHSA-2022:6103",
    )
    assert any(
        "route_table" in line["text"][start:end] for line in match["lines"] for start, end in line["spans"]
    )


@pytest.mark.parametrize(
    ("version", "status", "regression"), [("4.9.17", "affected", False), ("4.11.20", "fixed", True)]
)
def test_a_version_gets_a_verdict(client, version, status, regression):
    starter.load()
    reply = ask(client, ROUTE_TABLE, version=version).json()
    assert (reply["matches"][0]["version_verdict"]["status"], reply["possible_regression"]) == (
        status,
        regression,
    )


@pytest.mark.parametrize(
    ("text", "status", "cause"),
    [
        (" \n", 422, "nothing to look up"),
        ("\0\1\2" * 99, 422, "binary"),
        ("a" * (LOG_LIMIT + 1), 413, "25 MB"),
    ],
    ids=["empty", "binary", "too large"],
)
def test_a_bad_paste_is_refused_by_name(client, text, status, cause):
    reply = ask(client, text)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_a_bad_request_is_refused(client, settings):
    assert ask(client, ERROR, limit=51).status_code == 422
    assert client.post("/api/v1/match", "{", "application/json").status_code == 400
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert ask(client, ERROR).status_code == 413


def test_no_secret_comes_back_and_nothing_is_written(client, add_bug):
    add_bug(symptoms=[{"text": ERROR}])
    with CaptureQueriesContext(connection) as queries:
        reply = ask(client, f"{ERROR} password=swordfish \ud800")
    assert reply.json()["matches"]
    assert "swordfish" not in reply.text
    assert not [query for query in queries if query["sql"].startswith(("INSERT", "UPDATE"))]


def test_restricted_and_suggested_facts_stay_out(client, client_of, add_bug):
    fixes = [
        {"url": "https://example.com/hidden", "restricted": True},
        {"url": "https://example.com/guess", "suggested": True},
    ]
    errata = [{"name": "hidden", "product": "P", "release": "9.9", "restricted": True}]
    add_bug(product="P", symptoms=[{"text": ERROR}], fixes=fixes, errata=errata)
    outside, inside = (
        ask(each, ERROR).json()["matches"][0]["bug"]["details"]
        for each in (client, client_of(reads_restricted=True))
    )
    assert (outside["fixes"], outside["errata"], outside["fixed_in"]) == ([], [], [])
    assert (len(inside["fixes"]), inside["fixed_in"]) == (1, ["9.9"])


def test_more_matches_cost_no_more_queries(client, add_bug):
    def queries():
        ask(client, ERROR)
        with CaptureQueriesContext(connection) as captured:
            matches = ask(client, ERROR, limit=50, version="1.0").json()["matches"]
        return len(matches), len(captured)

    def add(count):
        for _ in range(count):
            add_bug(
                product="P",
                symptoms=[{"text": ERROR}],
                affects=["1.0"],
                fixes=[{"url": "https://example.com/1"}],
            )

    add(8)  # Enough that some are only weak matches, which have a query of their own.
    _, few = queries()
    add(10)
    assert queries() == (18, few)
