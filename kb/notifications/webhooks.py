"""Tells the administrator's webhooks of the events that each has chosen. They hear nothing restricted."""

import hmac
import json
from datetime import timedelta

import requests
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from kb.models import Bug
from kb.models.deliveries import Delivery, TeamEvent, Webhook
from kb.models.runs import Regression
from kb.models.watches import Bulletin, Notice, WatchEvent
from kb.notifications.digests import digest_of
from kb.notifications.outbox import TIMEOUT, NotDeliveredError, NothingToSayError, send_next
from kb.notifications.payloads import Payload, news_payload, payload_of, teams_card

EVENTS = dict(WatchEvent.choices) | dict(TeamEvent.choices)
_ITEMS_AN_EVENT = 5
_MOST_REGRESSIONS = 5
_LONGEST_HOLD = timedelta(minutes=10)


def subscribed_to(event: str) -> list[Webhook]:
    if event not in EVENTS:
        raise ValueError(f"No webhook can choose the event {event}. Add it to TeamEvent.")
    return [webhook for webhook in Webhook.objects.order_by("pk") if event in webhook.events]


def queue(payload: Payload) -> None:
    webhooks = subscribed_to(payload["event"])
    Delivery.objects.bulk_create(Delivery(webhook=each, payload=payload) for each in webhooks)


def queue_bulletin(bulletin: Bulletin) -> None:
    """Queues a bulletin for its webhooks. The text is written at each attempt, from what is public then."""
    payload = payload_of("news", "News of watched bugs and systems", reverse("browse"))
    for webhook in Webhook.objects.all():
        if _notices_for(webhook, bulletin).exists():
            webhook.deliveries.create(payload=payload, bulletin=bulletin)


def restricted_regression() -> Payload:
    """Returns a payload that names no bug, since the readers of a chat need not be insiders."""
    summary = "Possible regression in a restricted record."
    return payload_of(WatchEvent.REGRESSION, summary, reverse("qa_queue"), restricted=True)


def deliver_next(*, more_regressions_may_follow: bool = False) -> bool:
    """Make one attempt that is due. Returns whether there was one."""
    waiting = Delivery.objects.select_related("webhook")
    untried = Delivery.objects.filter(due__isnull=False, attempts=0, payload__event=WatchEvent.REGRESSION)
    if more_regressions_may_follow:
        waiting = waiting.exclude(pk__in=untried.filter(created__gt=timezone.now() - _LONGEST_HOLD))
    else:
        _fold_regressions(untried)
    return send_next(waiting, _post)


def _fold_regressions(untried: QuerySet[Delivery]) -> None:
    """Replaces a burst of waiting messages about regressions with one, as an import can raise hundreds."""
    for webhook_id in set(untried.values_list("webhook", flat=True)):
        if (burst := untried.filter(webhook=webhook_id)).count() > _MOST_REGRESSIONS:
            with transaction.atomic():
                if count := burst.delete()[0]:
                    summary = f"{count:,} possible regressions"
                    payload = payload_of("regressions", summary, reverse("regressions"), count=count)
                    Delivery.objects.create(webhook_id=webhook_id, payload=payload)


def _notices_for(webhook: Webhook, bulletin: Bulletin) -> QuerySet[Notice]:
    # A regression that CI raised has been announced by itself, whether or not anyone watches.
    raised = Regression.objects.filter(bug=OuterRef("bug"), branch=OuterRef("version"), closed=None)
    return (
        Notice.objects.public()
        .filter(bulletin=bulletin, event__in=webhook.events)
        .exclude(watch__system__tells_team=False)
        .exclude(Q(Exists(raised), event=WatchEvent.REGRESSION))
    )


def _current_payload(delivery: Delivery) -> Payload:
    """Returns what may be sent now, since a bug may have been restricted while the delivery waited."""
    if delivery.bulletin:
        groups = digest_of(_notices_for(delivery.webhook, delivery.bulletin), _ITEMS_AN_EVENT)
        if not groups:
            raise NothingToSayError
        return news_payload(groups)
    bug = delivery.payload.get("bug")
    if not bug or Bug.objects.filter(pk=bug["id"], restricted=False).exists():
        return dict(delivery.payload)
    if delivery.payload["event"] == WatchEvent.REGRESSION:
        return restricted_regression()
    raise NothingToSayError


def _post(delivery: Delivery) -> None:
    webhook = delivery.webhook
    payload = {"id": delivery.pk, "time": delivery.created.isoformat(), **_current_payload(delivery)}
    message = teams_card(payload) if webhook.format == Webhook.Format.TEAMS else payload
    body = json.dumps(message, ensure_ascii=False).encode()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "knownbugs",
        "X-Signature-256": f"sha256={hmac.new(webhook.secret.encode(), body, 'sha256').hexdigest()}",
    }
    try:
        with requests.post(
            webhook.url, body, headers=headers, timeout=TIMEOUT, allow_redirects=False, stream=True
        ) as response:
            status = response.status_code
    except (requests.RequestException, ValueError) as error:
        raise NotDeliveredError(f"It could not be reached ({type(error).__name__}).") from error
    if not 200 <= status < 300:
        raise NotDeliveredError(f"It answered {status}.")
