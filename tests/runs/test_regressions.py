import hmac

import pytest
from django.utils import timezone

from kb.importing.sync import sync
from kb.models.deliveries import Delivery
from kb.models.trackers import Tracker
from kb.runs import background, regressions
from kb.runs.sightings import report_hit
from tests.runs.ci import ANYONE, BUSY, change, listening, report


def raised():
    background.catch_up()
    return [
        (each.regression.branch, each.runs, each.people)
        for each in regressions.summaries(regressions.open_regressions_for(ANYONE), ANYONE)
    ]


@pytest.mark.parametrize(
    "setup",
    [
        {"build": "1.2.4"},
        {"build": "1.3.0"},
        {"build": ""},
        {"build": "4f2a9c1"},
        {"build": "1.2.6", "product": "Gadget"},
    ],
)
def test_a_build_that_is_not_surely_fixed_raises_nothing(bug, setup):
    report(BUSY, **setup)
    assert raised() == []


def test_a_fixed_build_raises_one_on_the_bug_in_the_queue_and_at_the_webhook(bug, hook, client, add_user):
    run = report(BUSY, build="1.2.5", platform="AWS")
    report(BUSY, build="1.2.6")
    report_hit(bug, add_user(), version="1.2.7")
    assert hook.heard == []
    assert raised() == [("1.2", 2, 1)]
    for address in (bug.get_absolute_url(), "/qa/", "/ci/", "/ci/regressions/"):
        assert "1.2 builds that should be fixed" in client.get(address).text
    (heard,) = hook.heard
    assert heard.json["text"] == "Possible regression on 1.2.5 on AWS: bug BUG-1, Volumes stay attached"
    assert (heard.json["event"], heard.json["run"]["url"]) == ("regression", run.url)
    assert (
        heard.headers["X-Signature-256"]
        == "sha256=" + hmac.new(hook.row.secret.encode(), heard.body, "sha256").hexdigest()
    )


def test_it_follows_the_record_of_the_fix(bug):
    report(BUSY, build="1.2.3")
    change(bug, fixed_in=["1.2.2"])
    assert raised() == [("1.2", 1, 0)]
    change(bug, fixed_in=["1.2.9"])
    assert raised() == []


def test_once_closed_only_a_later_sighting_raises_it(bug, client_of):
    report(BUSY, build="1.2.5")
    address = f"/ci/regressions/{bug.regressions.get().pk}/close/"
    assert client_of("editor").post(address, {"reason": "Mislabelled."}).status_code == 403
    client_of("qa").post(address, {"reason": "Mislabelled."})
    change(bug, severity="low")
    assert raised() == []
    report(BUSY, build="1.2.5")
    assert raised() == [("1.2", 1, 0)]


def test_a_restricted_fix_raises_it_for_insiders_alone(add_bug, hook):
    check = {"result": "verified", "build": "1.2.5", "restricted": True}
    bug = add_bug(title="zorblax", affects=["1.2.0"], symptoms=[{"text": BUSY}], verifications=[check])
    report(BUSY, build="1.2.5")
    assert (raised(), bug.regressions.count()) == ([], 1)
    assert (hook.heard[0].json["restricted"], b"zorblax" in hook.heard[0].body) == (True, False)


def test_a_title_cannot_call_on_a_chat(bug, hook):
    change(bug, title="<!channel> @here")
    report(BUSY, build="1.2.5")
    background.catch_up()
    assert hook.heard[0].json["text"].endswith("&lt;!channel&gt; @\N{ZERO WIDTH SPACE}here")


def test_a_failed_sync_is_announced_once(hook):
    tracker = Tracker.objects.create(name="main", kind="jira", address=hook.url, token_variable="UNSET_TOKEN")
    for _ in range(2):
        sync(tracker)
    background.catch_up()
    assert [(each.json["event"], each.json["tracker"]) for each in hook.heard] == [("sync_failed", "main")]


def test_a_delivery_is_tried_again_and_follows_no_redirect(hook, client_of):
    administrator = client_of("administrator")
    administrator.post(f"/webhooks/{hook.row.pk}/test/")
    with listening() as elsewhere:
        hook.status, hook.headers = 307, {"Location": elsewhere.url}
        background.catch_up()
    assert (len(hook.heard), elsewhere.heard) == (1, [])
    assert "It answered 307." in administrator.get("/webhooks/").text
    hook.status = 200
    Delivery.objects.update(due=timezone.now())
    background.catch_up()
    assert (len(hook.heard), list(Delivery.objects.values_list("due", "error"))) == (2, [(None, "")])


def test_a_delivery_is_given_up_in_the_end(hook, client_of):
    hook.status = 500
    client_of("administrator").post(f"/webhooks/{hook.row.pk}/test/")
    while Delivery.objects.exclude(due=None).update(due=timezone.now()):
        background.catch_up()
    assert len(hook.heard) == 9


def test_only_an_administrator_sets_a_web_address(client_of):
    assert client_of("qa").get("/webhooks/").status_code == 403
    assert (
        "starts with https://"
        in client_of("administrator").post("/webhooks/", {"url": "chat.example.org"}).text
    )
