import pytest

from kb import starter
from kb.answers.customer_replies import customer_reply_about
from kb.models.trackers import Tracker

pytestmark = pytest.mark.django_db
ROUTE_TABLE = starter.records()[0].symptoms[0].text
ERROR = "Error: the flux capacitor refused a jigawatt surcharge"
OTHER_ERROR = "panic: certificate rotation stalled because the signer queue is full"
CALM = "\nINFO carrying on" * 10 + "\n"


def reply(client, text, **fields):
    return client.post("/", {"text": text, **fields}).context["customer_reply"]


@pytest.fixture
def add_known(add_bug):
    known = {"product": "Widget", "affects": ["1.0.0"], "symptoms": [{"text": ERROR}]}
    return lambda **fields: add_bug(**known | fields)


def test_it_says_what_is_wrong_what_to_do_which_release_and_where_to_read(client, add_known):
    add_known(
        title="Surcharges are refused",
        url="https://bugs.example.org/7",
        cause="The meter overflows.",
        workaround="Restart the meter.",
        errata=[{"name": "WSA-1", "release": "1.0.4", "url": "https://example.org/WSA-1"}],
    )
    assert reply(client, ERROR, version="1.0.0") == (
        "This is a known issue in Widget: Surcharges are refused.\n\n"
        "What is wrong:\nThe meter overflows.\n\n"
        "What to do now:\nRestart the meter.\n\n"
        "The fix:\nYour version, 1.0.0, is affected. The nearest release with the fix is 1.0.4 (WSA-1).\n\n"
        "More information:\nhttps://bugs.example.org/7\nhttps://example.org/WSA-1\n"
    )


@pytest.mark.parametrize(
    ("fields", "version", "said"),
    [
        ({"fixed_in": ["1.0.4", "2.0.0"]}, "", "It is fixed in 1.0.4, 2.0.0."),
        ({"fixed_in": ["1.0.4"]}, "banana", "It is fixed in 1.0.4."),
        ({"fixed_in": ["1.0.4"]}, "1.0.9", "1.0.9, should already have the fix, which was released in 1.0.4"),
        ({"fixed_in": ["1.0.4"], "affects": ["1.0.0", "2.0.0"]}, "2.0.0", "no release after yours"),
        ({"fixed_in": ["1.0.4"], "status": "Open"}, "1.0.0", "No release is known to fix it."),
        ({"status": "Closed", "resolution": "Invalid"}, "1.0.0", "closed as not being a defect"),
        ({}, "1.0.0", "We know of no workaround."),
        ({"solved_by_configuration": True, "solution": "Set it."}, "1.0.0", "No upgrade is needed"),
    ],
)
def test_it_promises_only_what_is_on_record(client, add_known, fields, version, said):
    add_known(**fields)
    assert said in reply(client, ERROR, version=version)


def test_nobody_is_told_to_upgrade_to_what_they_have(client, add_known):
    add_known(fixed_in=["1.0.4"], solution="Upgrade to 1.0.4.", workaround="Restart it.")
    text = reply(client, ERROR, version="1.0.9")
    assert "Restart it." in text
    assert "Upgrade" not in text


def test_the_version_of_another_product_is_not_judged(client, add_known, add_bug):
    add_known(fixed_in=["1.0.4"])
    add_bug(product="Gadget")
    assert "1.0.9" not in reply(client, ERROR, product="Gadget", version="1.0.9")


def test_an_insider_copies_what_a_visitor_would(client, client_of, add_known):
    add_known(
        errata=[{"name": "WSA-9", "release": "1.0.7", "url": "https://example.org/9", "restricted": True}],
        fixes=[{"url": "https://example.org/pull/9", "restricted": True}],
    )
    add_known(title="Embargoed", restricted=True, symptoms=[{"text": OTHER_ERROR}], fixed_in=["6.6.6"])
    insider = client_of(reads_restricted=True)
    page = insider.post("/", {"text": ERROR + CALM + OTHER_ERROR, "version": "1.0.0"})
    assert all(secret in page.context["as_markdown"] for secret in ("Embargoed", "1.0.7"))

    for version in ("1.0.0", "1.0.9"):
        text = reply(insider, ERROR + CALM + OTHER_ERROR, version=version)
        assert text == reply(client, ERROR + CALM + OTHER_ERROR, version=version)
        assert "errors that this does not explain" in text
    assert reply(insider, OTHER_ERROR) == ""


def test_several_bugs_are_numbered(client, add_known):
    add_known(title="First")
    add_known(title="Second", symptoms=[{"text": OTHER_ERROR}])
    text = reply(client, ERROR + CALM + OTHER_ERROR)
    assert text.startswith("Your log shows 2 known issues.\n\nIssue 1: ")
    assert "does not explain" not in text


def test_one_release_is_named_for_several_bugs_from_what_is_public(client_of, add_known):
    add_known(fixed_in=["1.0.2"])
    early = {"name": "WSA-9", "release": "1.0.3", "restricted": True}
    add_known(symptoms=[{"text": OTHER_ERROR}], fixed_in=["1.0.6"], errata=[early])
    text = reply(client_of(reads_restricted=True), ERROR + CALM + OTHER_ERROR, version="1.0.0")
    assert "One upgrade, to 1.0.6, fixes issues 1 and 2." in text
    assert "1.0.3" not in text


def test_a_look_alike_gets_no_reply(client):
    starter.load()
    assert client.get("/?example=look-alike").context["customer_reply"] == ""


@pytest.mark.parametrize(
    "url", ["http://jira/7", "https://bugs.corp/7", "http://10.0.0.5/7", "https://synced.example.org/7"]
)
def test_a_link_that_a_customer_cannot_open_is_left_out(add_known, url):
    Tracker.objects.create(
        name="a", kind="jira", address="https://synced.example.org", token_variable="A_TOKEN"
    )
    assert "http" not in customer_reply_about(add_known(url=url))


@pytest.mark.parametrize("is_public", [True, False])
def test_the_page_here_is_linked_only_on_a_public_site(add_known, settings, is_public):
    settings.SITE_URL, settings.PUBLIC = "https://known.example.org", is_public
    bug = add_known()
    assert (f"https://known.example.org/bugs/{bug.pk}/" in customer_reply_about(bug)) == is_public


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("## Steps\nFlush the **journal**.", "Steps\nFlush the journal."),
        ("See [the guide](https://example.org/a_b).", "See the guide (https://example.org/a_b)."),
        (
            "Run:\n```sh\n## all\nrm **a** \\\n  b\n```\nDone.",
            "Run:\n    ## all\n    rm **a** \\\n      b\nDone.",
        ),
        ("Delete **/*.pyc and `**x**` in __init__", "Delete **/*.pyc and `**x**` in __init__"),
    ],
)
def test_it_has_no_markup_and_its_commands_are_whole(add_known, written, sent):
    assert f"What to do now:\n{sent}\n" in customer_reply_about(add_known(workaround=written))


def test_the_answer_for_colleagues_marks_the_restricted_parts_of_a_public_bug(client, add_known, add_user):
    add_known(
        fixes=[{"url": "https://example.org/w/pull/9", "restricted": True}],
        errata=[{"name": "WSA-1"}, {"name": "WSA-2", "restricted": True}],
    )
    client.force_login(add_user(reads_restricted=True))
    page = client.post("/", {"text": ERROR})
    marked = [line for line in page.context["as_markdown"].splitlines() if "(restricted)" in line]
    assert [line.partition(":")[0] for line in marked] == ["- Fix (restricted)", "- Erratum (restricted)"]
    assert page.text.count('<span class="badge warn">Restricted</span>') == 2
