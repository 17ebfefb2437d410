import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb.models import Platform, Verification
from tests.pages import form_in

ERROR = "Error: attaching volume data to node worker failed: device /dev/xvdf is busy"
PASS = {"result": "verified", "method": "manual", "build": "1.2.1"}
SEARCH = PASS | {"method": "ci_search", "window_hours": 168, "runs": 500, "hits": 0}


@pytest.fixture
def bug(add_bug):
    return add_bug(symptoms=[{"text": ERROR}], fixed_in=["1.2.1"])


@pytest.fixture
def api(client_of, bug):
    client = client_of("qa", token=True)
    return lambda body, path=f"bugs/{bug.pk}/verifications": client.post(
        f"/api/v1/{path}", body, "application/json"
    )


def state(client, bug):
    return client.get(f"/api/v1/bugs/{bug.pk}/verifications").json()["state"]


def test_a_record_says_who_and_when_and_holds_no_secret(client_of, bug):
    qa = client_of("qa")
    form = PASS | {
        "evidence_log": 'Done. password: "Aaaa1-Bbbb2-Cccc3"',
        "evidence_links": "https://ci.example.org/1",
    }
    page = qa.post(f"/bugs/{bug.pk}/verify/", form, follow=True)
    check = Verification.objects.get()
    assert (check.tester, check.evidence_links) == (qa.user.username, ["https://ci.example.org/1"])
    assert check.performed
    assert "Bbbb2" not in check.evidence_log
    assert "shows none of the bug" in page.text
    assert state(qa, bug) == "verified"


def test_a_pass_whose_log_shows_the_error_is_questioned_and_keeps_the_file(client_of, bug):
    qa, url = client_of("qa"), f"/bugs/{bug.pk}/verify/"
    log = SimpleUploadedFile("run.log.gz", gzip.compress(f"starting\n{ERROR}\n".encode()))
    page = qa.post(url, PASS | {"log_file": log})
    assert "still shows" in page.text
    assert ERROR in page.context["form"]["evidence_log"].value()
    assert not Verification.objects.exists()
    qa.post(url, PASS | {"evidence_log": ERROR, "insist": "on"})
    assert state(qa, bug) == "verified"


@pytest.mark.parametrize("doubtful", [PASS | {"evidence_log": ERROR}, SEARCH | {"hits": 2}])
def test_the_api_questions_too(api, doubtful):
    assert api(doubtful).status_code == 409
    assert api(doubtful | {"insist": True}).status_code == 201


def test_other_errors_in_a_passing_log_are_no_reason_to_ask(api):
    assert (
        api(PASS | {"evidence_log": "ERROR http2: client connection lost\nInstall complete"}).status_code
        == 201
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": None}, "states its window"),
        ({"hits": 501}, "more hits than runs"),
        ({"runs": 0}, "no runs"),
        ({"build": " "}, "Name the build"),
        ({"performed": "2999-01-01T00:00:00Z"}, "future"),
        ({"tester": "someone-else"}, "tester"),
        ({"evidence_links": ["javascript:alert(1)"]}, "http"),
    ],
)
def test_an_incomplete_record_is_refused(api, changes, message):
    reply = api(SEARCH | changes)
    assert reply.status_code == 422
    assert message in reply.text


def test_clean_runs_are_weighed_against_the_rate_at_which_it_was_seen(api, client, bug):
    api(SEARCH | {"result": "reproduced", "build": "1.2.0", "runs": 10_000, "hits": 17})
    assert "is 56%; 95% takes 1,926" in api(SEARCH).json()["proof"]
    assert "95% takes 1,926" in client.get(f"/bugs/{bug.pk}/").text
    assert "95% takes 1,761" in client.get("/qa/confidence/?rate=0.17").text
    assert client.get("/api/v1/qa/confidence?rate=0.0017").json()["runs_needed"] == 1761


def test_retracting_a_failure_restores_the_pass(api, client, bug):
    api(PASS)
    retraction = f"verifications/{api(PASS | {'result': 'failed'}).json()['id']}/retraction"
    assert state(client, bug) == "failed"
    assert api({"reason": " "}, retraction).status_code == 422
    assert api({"reason": "Wrong cluster"}, retraction).json()["retracted_by"] == "qa-1"
    assert api({"reason": "Another reason"}, retraction).status_code == 422
    assert (state(client, bug), Verification.objects.count()) == ("verified", 2)
    assert "Wrong cluster" in client.get(f"/bugs/{bug.pk}/").text


def test_a_suggestion_counts_once_confirmed(add_bug, client_of):
    bug, qa = add_bug(verifications=[PASS | {"suggested": True}]), client_of("qa")
    assert state(qa, bug) == "untested"
    qa.post(f"/verifications/{bug.verifications.get().pk}/confirm/")
    assert (state(qa, bug), bug.verifications.count()) == ("verified", 1)


@pytest.fixture
def record(client_of, add_bug):
    """Sends a pass for a new bug of Widget, and returns the reply."""
    client = client_of("qa", token=True)

    def record_(bug, **check):
        path = f"/api/v1/bugs/{add_bug(product='Widget', **bug).pk}/verifications"
        return client.post(path, PASS | check, "application/json")

    return record_


SEEN_AND_FIXED = {"affects": ["1.2.0"], "fixed_in": ["1.2.5"]}


@pytest.mark.parametrize(
    ("bug", "build", "question"),
    [
        (SEEN_AND_FIXED, "1.2.0", "was seen in 1.2.0"),
        (SEEN_AND_FIXED, "Widget 1.2.0", "was seen in 1.2.0"),
        (SEEN_AND_FIXED, "1.2.3", "only for 1.2.5"),
        (SEEN_AND_FIXED, "1.1.9", "only for 1.2.5"),
        ({"affects": ["1.2.0"]}, "1.2.0", "was seen in 1.2.0"),
        ({"affects": ["1.2"], "fixed_in": ["1.4.0"]}, "1.2.7", "only for 1.4.0"),
        ({"affects": ["1.2.7"], "fixed_in": ["1.2.5"]}, "1.2.6", "was seen in 1.2.7"),
        ({"targets": ["1.2.5"]}, "1.2.4", "only for 1.2.5"),
        (SEEN_AND_FIXED, "the latest", "cannot be read"),
        (SEEN_AND_FIXED, "1f2a9c1", "a commit"),
        (SEEN_AND_FIXED, "1.2.x", "a whole branch"),
        (SEEN_AND_FIXED, "Gadget 1.2.5", "another product"),
        (SEEN_AND_FIXED, "1.2.1O", "Did you mean 1.2.10"),
    ],
)
def test_a_pass_on_a_doubtful_build_is_questioned(record, bug, build, question):
    reply = record(bug, build=build)
    assert (reply.status_code, Verification.objects.count()) == (409, 0)
    assert question in reply.json()["detail"]
    assert record(bug, build=build, insist=True).status_code == 201


@pytest.mark.parametrize(
    ("bug", "check"),
    [
        *((SEEN_AND_FIXED, {"build": each}) for each in ("1.2.5", "1.2.5-rc1", "widget-1.2.9", "1.3.0")),
        (SEEN_AND_FIXED, {"build": "1.2.5 (build 77)"}),
        (SEEN_AND_FIXED, {"build": "1.2.0-0.nightly-2024-05-01-120000"}),
        (SEEN_AND_FIXED, {"build": "1.2.0", "result": "reproduced"}),
        ({"affects": ["1.2.0"]}, {"build": "1.2.1"}),
        ({"affects": ["1.2.5"], "fixed_in": ["1.2.5"]}, {"build": "1.2.5"}),
        ({"platforms": ["AWS"]}, {"platform": "gcp"}),
        ({}, {"platform": "gcp"}),
        ({"platforms": ["linux/amd64"]}, {"platform": "Linux/AMD64"}),
        ({"platforms": ["Linux, 64-bit"]}, {"platform": "Linux, 64-bit"}),
    ],
)
def test_an_ordinary_record_is_not_questioned(record, bug, check):
    assert record(bug, **check).status_code == 201


@pytest.mark.parametrize(
    "platform", ["AWS, GCP", "aws/gcp", "Azure vSphere", "AWS and Metal-X", "Lab 1; Lab 2"]
)
def test_several_platforms_never_become_a_new_one(record, platform):
    reply = record({"platforms": ["Metal-X"]}, platform=platform, insist=True)
    assert (reply.status_code, "Name one platform" in reply.text) == (422, True)
    assert [each.name for each in Platform.objects.all()] == ["Metal-X"]


def test_a_platform_that_the_bug_does_not_name_is_questioned(record):
    assert "for AWS, not for “AWZ”" in record({"platforms": ["AWS"]}, platform="AWZ").json()["detail"]
    assert record({"platforms": ["AWS"]}, platform="all").json()["platform"] == ""


def test_a_platform_that_nothing_names_is_questioned_until_a_record_names_it(record, add_bug):
    add_bug(platforms=["Project Heron"], restricted=True)
    assert "names the platform “AWZ”. Did you mean AWS?" in record({}, platform="AWZ").json()["detail"]
    assert "Heron" not in record({}, platform="Project Hero").json()["detail"]
    assert record({}, platform="linux/amd64").status_code == 409
    add_bug(verifications=[{"result": "verified", "build": "1.0.0", "platform": "linux/amd64"}])
    assert record({}, platform="linux/amd64").status_code == 201


def test_a_record_leads_to_the_same_for_another_platform(client_of, bug):
    qa = client_of("qa")
    page = qa.post(f"/bugs/{bug.pk}/verify/", PASS | {"platform": "AWS"}, follow=True)
    form_in(qa.get(page.context["next_platform"]), "Record it").send(qa, platform="GCP")
    assert [(c.build, c.platform.name) for c in bug.verifications.all()] == [
        ("1.2.1", "AWS"),
        ("1.2.1", "GCP"),
    ]
