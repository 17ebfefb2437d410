"""Which changes have excerpts matched again, and what one bad excerpt costs."""

import pytest

from kb.models.runs import Excerpt, Sighting
from kb.runs import background, grouping, rematching
from tests.runs.ci import BUSY, DEADLOCK, STALLED, change, report


@pytest.mark.parametrize(
    ("fields", "queued"),
    [
        ({"comments": [{"key": "1", "body": "Seen again."}]}, 0),
        ({"status": "closed", "workaround": "Retry.", "fixed_in": ["1.2.5"]}, 0),
        ({"verifications": [{"result": "reproduced", "build": "1.2.0"}]}, 0),
        ({"errata": [{"name": "WSA-1", "release": "1.2.5"}]}, 0),
        ({"symptoms": [{"required": ["signer queue"]}]}, 2),
        ({"restricted": True}, 2),
    ],
)
def test_only_a_change_that_bears_on_matching_queues_excerpts(add_bug, fields, queued):
    bug = add_bug(product="Widget", symptoms=[{"required": ["is busy"]}])
    report(BUSY, STALLED)
    background.catch_up()
    change(bug, **fields)
    rematching.follow_changed_bugs()
    assert Excerpt.objects.filter(rematches__gt=0).count() == queued


def failing_on(text, function):
    def fail(asked, *rest):
        if text in asked:
            raise RecursionError
        return function(asked, *rest)

    return fail


def test_an_excerpt_that_cannot_be_matched_holds_up_no_other(add_bug, monkeypatch, caplog):
    for error in (BUSY, STALLED, DEADLOCK):
        report(error)
    monkeypatch.setattr(rematching, "match_errors", failing_on(STALLED, rematching.match_errors))
    for error in (BUSY, STALLED, DEADLOCK):
        add_bug(symptoms=[{"text": error}])
    background.catch_up()
    assert set(Sighting.objects.values_list("excerpt__headline", flat=True)) == {BUSY, DEADLOCK}
    assert (rematching.is_behind(), "was skipped" in caplog.text) == (False, True)


def test_an_excerpt_that_cannot_be_analysed_holds_up_no_other(db, monkeypatch):
    for error in (BUSY, STALLED, DEADLOCK):
        report(error)
    monkeypatch.setattr(grouping, "terms_of", failing_on(BUSY, grouping.terms_of))
    background.catch_up()
    assert not Excerpt.objects.filter(group=None).exists()
