import pytest

from kb.sources.entries import TrackerReport
from kb.sources.report_records import updated
from tests.sources.reading import ERRATUM_NOTICE, ERROR, links

PULL = "https://github.com/acme/widget/pull/5"
BUILD = "2.4.0-0.nightly-2024-03-01-101010"
OTHER_ERROR = "java.lang.IllegalStateException: cache is closed\n\tat com.example.Cache.get(Cache.java:9)"


def thread(*comments, **fields):
    comments = [
        {"key": number} | (each if isinstance(each, dict) else {"body": each})
        for number, each in enumerate(comments, 1)
    ]
    return updated(
        None, TrackerReport(**{"id": "41", "title": "Stalls", "body": ERROR, "comments": comments} | fields)
    )


def standing(facts):
    return " ".join("suggested" if fact.suggested else "stated" for fact in facts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Fixed by {PULL}.", "stated"),
        (f"This was resolved in [the PR]({PULL}/files)", "stated"),
        (f"The fix is in\n{PULL}", "stated"),
        (f"Fix: {PULL}", "stated"),
        (f"{PULL} has merged", "stated"),
        (f"Fixed by [1].\n\n[1] {PULL}", "stated"),
        (f"Fixed by {PULL} Moving to QE, but it may take a while.", "stated"),
        (f"This should be fixed by {PULL}", "suggested"),
        (f"I opened {PULL}", "suggested"),
        (f"PR: {PULL}", "suggested"),
        (f"See {PULL}", ""),
        (f"This was introduced by {PULL}", ""),
        (f"It is not fixed by {PULL}", ""),
        (f"Was it fixed by {PULL}?", ""),
        (f"A similar problem was fixed in {PULL}", ""),
        (f"The build includes the fix for -\n{PULL}", ""),
        (f"> Fixed by {PULL}\nAre you sure", ""),
        ("Fixed in https://github.com/acme/widget/blob/main/ledger.go#L5", ""),
    ],
)
def test_fix_links(text, expected):
    fixes = thread(text).fixes
    assert standing(fixes) == expected
    assert all((fix.url, fix.source) == (PULL, "1") for fix in fixes)


def test_upstream_fix_and_the_change_that_brings_it_in():
    record = thread(f"The upstream fix is {PULL}", f"The upstream fix was vendored in {PULL}0")
    assert [fix.upstream for fix in record.fixes] == [True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Verified.", ("verified", "", False)),
        (f"Verified on - {BUILD}", ("verified", BUILD, False)),
        (f"Verified with:\n{BUILD}", ("verified", BUILD, False)),
        (f"$ widget version\n{BUILD}\n\nMoving to VERIFIED", ("verified", BUILD, False)),
        ("I have verified the fix in widget-2.4.3-1.el9.x86_64", ("verified", "2.4.3-1.el9", False)),
        ("Verified on 2.4.3, the error is not seen any more", ("verified", "2.4.3", False)),
        ("Verified in 3.5s from 10.0.0.1", ("verified", "", False)),
        ("Verification failed on 2.4.2", ("failed", "2.4.2", False)),
        ("Reproduced on 2.4.1", ("reproduced", "2.4.1", False)),
        ("Verified on 2.4.2, it still fails", ("reproduced", "2.4.2", True)),
        ("Verified on 2.4.2. The problem still occurs.", ("reproduced", "2.4.2", True)),
        ("Verified with 2.4.2: the fix does not work", ("reproduced", "2.4.2", True)),
        ("Searched CI, no errors found in 2.5", ("verified", "2.5", True)),
        ("Not verified yet", None),
        ("This can be verified on 2.4.3", None),
        ("Has it been verified on 2.4.3?", None),
        ("Moving to QE for verification.", None),
        ("I verified that the disk is full", None),
        ("Will move to verified once it ships", None),
        ("I can't reproduce on 2.4.1", None),
        ("> Verified on 2.4.3\nThanks", None),
        ("```\nVerified: OK\n```", None),
    ],
)
def test_verifications(text, expected):
    found = [(each.result, each.build, each.suggested) for each in thread(text).verifications]
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("text", "build"),
    [("Verified with Firefox 102.1", ""), ("Verified by upgrading from 2.4.1 to 3.0.2", "3.0.2")],
)
def test_build_is_the_one_that_was_tested(text, build):
    assert thread(text, affects=["2.4"]).verifications[0].build == build


@pytest.mark.parametrize("joint", [".\nV", " and v"])
def test_two_results_in_one_comment_keep_their_own_builds(joint):
    found = thread(f"Reproduced on 2.4.1{joint}erified on 2.4.3.").verifications
    assert [(each.result, each.build) for each in found] == [("reproduced", "2.4.1"), ("verified", "2.4.3")]


def test_testers_passing_log_is_a_suggestion_and_its_errors_are_no_symptoms():
    log = {"author": "qa-1", "body": f"{OTHER_ERROR}\nINFO Install complete!\nversion {BUILD}"}
    record = thread(f"Fixed by {PULL}", log, qa_contact="qa-1")
    assert [(each.build, each.suggested, each.source) for each in record.verifications] == [
        (BUILD, True, "2")
    ]
    assert [each.text for each in record.symptoms] == [ERROR]
    assert not thread(f"Fixed by {PULL}", log, qa_contact="qa-2").verifications


def test_errors_in_comments():
    assert standing(thread(ERROR.replace("41", "58"), OTHER_ERROR).symptoms) == "stated suggested"
    assert standing(thread(OTHER_ERROR, body="It stalls").symptoms) == "stated"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ERRATUM_NOTICE, "stated"),
        (
            "This issue has been addressed in the following products:\n\nWidget\n\nVia RHBA-2024:0101 https://e.com/RHBA-2024-0101.html",
            "stated",
        ),
        ("Fixed in RHBA-2024:0101", "suggested"),
        ("It began after RHBA-2024:0101", ""),
        ("Not fixed in RHBA-2024:0101", ""),
        ("\n".join(f"> {line}" for line in ERRATUM_NOTICE.splitlines()), ""),
    ],
)
def test_errata(text, expected):
    errata = thread(text).errata
    assert standing(errata) == expected
    assert all(each.name == "RHBA-2024:0101" for each in errata)


def test_clone_does_not_inherit_what_its_description_quotes():
    body = f"+++ This bug was initially created as a clone of Bug #40 +++\n\nVerified on 2.5.0\n\n{ERRATUM_NOTICE}"
    record = thread(body=body, links=[{"kind": "depends_on", "id": "40"}])
    assert ("backport_of", "40") in links(record)
    assert not record.errata
    assert not record.verifications


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("*** This bug has been marked as a duplicate of bug 7 ***", {"resolution": "DUPLICATE"}, "stated"),
        ("*** This bug has been marked as a duplicate of bug 7 ***", {"status": "ASSIGNED"}, "suggested"),
        ("Could be a dup of #7", {"status": "closed"}, "suggested"),
        ("This is not a duplicate of bug 7", {"resolution": "DUPLICATE"}, ""),
        ("It is related to 7 retries", {}, ""),
    ],
)
def test_links(text, fields, expected):
    assert standing(thread(text, **fields).links) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Workaround: set `retries=3`\n\nAdditional info:\nnone", "set `retries=3`"),
        ("### Workaround\n\nRestart it", "Restart it"),
        ("Thanks. As a workaround, restart it.", "As a workaround, restart it."),
        ("Is there any way to work around this?", ""),
        ("Workaround: none known", ""),
        ("The workaround is not helping", ""),
    ],
)
def test_workarounds(text, expected):
    assert thread(text).workaround == (expected and f"{expected}\n\n*From comment 1.*")


@pytest.mark.parametrize(
    ("fields", "platforms", "affects"),
    [
        ({"title": "[WIDonRHV] stalls"}, ("oVirt",), ()),
        ({"title": "aws_lease stalls in module.azure.main"}, (), ()),
        ({"body": "Platform: GCP, but not AWS"}, ("GCP",), ()),
        ({"body": "Version:\n$ widget version\nwidget 2.4.1", "product": "Widget"}, (), ("2.4.1",)),
        ({"body": "$ java version 17.0.1\nVersion: kernel 5.14.0", "product": "Widget"}, (), ()),
        ({"body": f"Seen with {BUILD}", "affects": ["2.4"]}, (), ("2.4", BUILD)),
        ({"body": f"Seen with {BUILD}", "affects": ["3.0"]}, (), ("3.0",)),
    ],
)
def test_setup(fields, platforms, affects):
    record = thread(**fields)
    assert (record.platforms, record.affects) == (platforms, affects)


def test_nothing_from_a_private_comment_reaches_an_unrestricted_field():
    texts = [
        OTHER_ERROR,
        'source = "acme/cache"\nversion = "9.9.9"\nPlatform: AWS',
        "Workaround: hush. Root cause: hush",
        "The problem came from a hush setting",
        f"Fixed by {PULL}. Verified on 2.4.3. Related: bug 12345",
        ERRATUM_NOTICE,
    ]
    record = thread(*({"body": text, "restricted": True} for text in texts))
    facts = ("symptoms", "fixes", "errata", "links", "verifications", "comments")
    assert all(
        getattr(record, name)
        and all(each.restricted for each in getattr(record, name) if each != record.symptoms[0])
        for name in facts
    )
    assert record.model_dump(exclude=set(facts)) == thread().model_dump(exclude=set(facts))
