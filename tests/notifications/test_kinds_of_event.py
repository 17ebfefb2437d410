"""What a new kind of event can rely on, and what it must not forget."""

from pathlib import Path

import pytest

from kb.models.deliveries import Delivery, TeamEvent
from kb.models.watches import WatchEvent
from kb.notifications import webhooks
from kb.notifications.digests import WORDING
from kb.notifications.payloads import bug_facts, payload_of
from tests.runs.ci import change


def test_every_watch_event_has_its_wording():
    assert set(WORDING) == set(WatchEvent)


@pytest.mark.parametrize("event", webhooks.EVENTS)
def test_every_event_is_in_the_manual(event):
    assert f"`{event}`" in Path("docs/api.md").read_text()


def test_an_event_that_no_webhook_could_choose_is_refused(db):
    with pytest.raises(ValueError, match="TeamEvent"):
        webhooks.queue(payload_of("sync_faild", "It failed.", "/"))


def test_an_event_is_dropped_if_its_bug_is_restricted_while_it_waits(bug, hook):
    webhooks.queue(payload_of(TeamEvent.SYNC_FAILED, bug.title, "/", bug=bug_facts(bug)))
    change(bug, restricted=True)
    assert webhooks.deliver_next()
    assert (hook.heard, Delivery.objects.count()) == ([], 0)
