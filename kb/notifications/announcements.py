"""The events that webhooks hear of whether or not anyone watches."""

from collections.abc import Sequence
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from kb.models.deliveries import Delivery, TeamEvent, Webhook
from kb.models.runs import Excerpt, Regression, Run, Target
from kb.models.trackers import Tracker
from kb.models.watches import WatchBacklog, WatchEvent
from kb.notifications.payloads import bug_facts, item_of, payload_of
from kb.notifications.webhooks import queue, restricted_regression

_REPEAT_SYNC_FAILURE_AFTER = timedelta(hours=6)
_FAILURES_NAMED = 10


def announce_regression(regression: Regression, target: Target, run: Run | None) -> None:
    bug = regression.bug
    WatchBacklog.note([bug.pk])
    if bug.restricted or regression.restricted:
        queue(restricted_regression())
        return
    payload = payload_of(
        WatchEvent.REGRESSION,
        f"Possible regression on {target}: bug {bug.external_id}, {bug.title[:300]}",
        bug.get_absolute_url(),
        restricted=False,
        bug=bug_facts(bug),
        build=target.build,
        platform=target.platform,
        run=run and {"id": run.pk, "name": run.name, "url": run.url},
    )
    queue(payload)


def announce_unknown_failures(failures: Sequence[tuple[Excerpt, int]]) -> None:
    """Queues one message about these failures, each given with the number of runs that had it."""
    items = [
        item_of(
            f"Unknown failure in {runs:,} runs: {excerpt.headline[:200]}",
            reverse("failure", args=[excerpt.pk]),
            runs=runs,
        )
        for excerpt, runs in failures[:_FAILURES_NAMED]
    ]
    summary = items[0]["summary"] if len(items) == 1 else f"{len(failures):,} new frequent failures in CI"
    queue(payload_of(TeamEvent.UNKNOWN_FAILURE, summary, reverse("inbox"), count=len(failures), items=items))


def announce_failed_sync(tracker: Tracker, error: str) -> None:
    """Queues a message about the error. A tracker that stays down is announced only a few times a day."""
    error = error.partition("\n")[0][:300]
    lately = Delivery.objects.filter(created__gt=timezone.now() - _REPEAT_SYNC_FAILURE_AFTER)
    if not lately.filter(payload__tracker=tracker.name, payload__error=error).exists():
        summary = f"The sync of {tracker.name} failed: {error}"
        page = reverse("trackers")
        queue(payload_of(TeamEvent.SYNC_FAILED, summary, page, tracker=tracker.name, error=error))


def announce_test(webhook: Webhook) -> None:
    payload = payload_of("test", "Known Bugs can reach this webhook.", reverse("webhooks"))
    webhook.deliveries.create(payload=payload)
