"""Where news is sent, and the messages that are on their way there."""

import re

from django.db import models
from django.utils import timezone

from kb.models.accounts import User
from kb.models.runs import Excerpt, new_key
from kb.models.watches import Bulletin, WatchEvent


class OutgoingMessage(models.Model):
    """A message that waits in the database. It has no `due` once it has arrived or been given up."""

    created = models.DateTimeField(default=timezone.now, db_index=True)
    due = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        abstract = True


class TeamEvent(models.TextChoices):
    """What a webhook can choose to hear of, besides each `WatchEvent`."""

    UNKNOWN_FAILURE = "unknown_failure", "A new unknown failure becomes frequent in CI"
    SYNC_FAILED = "sync_failed", "A sync fails"


def default_events() -> list[str]:
    return [WatchEvent.REGRESSION.value, TeamEvent.SYNC_FAILED.value]


class Webhook(models.Model):
    class Format(models.TextChoices):
        JSON = "json", "JSON, which Slack and Mattermost also take"
        TEAMS = "teams", "Microsoft Teams card"

    name = models.CharField(max_length=60, blank=True)
    url = models.CharField("address", max_length=2000)
    format = models.CharField(max_length=20, choices=Format, default=Format.JSON)
    events = models.JSONField(default=default_events)
    secret = models.CharField(max_length=32, default=new_key, editable=False)

    def __str__(self) -> str:
        return self.name or self.host

    @property
    def host(self) -> str:
        """The host of the address, which is safe to show. The rest is often a secret."""
        return re.split("[/?#]", self.url.partition("://")[2])[0].rpartition("@")[2]


class Delivery(OutgoingMessage):
    """One event or bulletin on its way to a webhook."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    payload = models.JSONField()
    bulletin = models.ForeignKey(Bulletin, models.CASCADE, null=True, related_name="deliveries")

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return str(self.payload["text"])


class AnnouncedFailure(models.Model):
    """An unknown failure that the webhooks have heard of, with all that are grouped with it."""

    excerpt = models.OneToOneField(Excerpt, models.CASCADE, related_name="announcement")

    def __str__(self) -> str:
        return f"Announcement of excerpt {self.excerpt_id}"


class Mailbox(models.Model):
    """Where a person gets their news by e-mail. Each new address gets new keys."""

    user = models.OneToOneField(User, models.CASCADE, related_name="mailbox")
    address = models.EmailField(blank=True)
    confirmed = models.BooleanField(default=False)
    confirm_key = models.CharField(max_length=32, unique=True, default=new_key)
    stop_key = models.CharField(max_length=32, unique=True, default=new_key)
    site = models.URLField(help_text="Where the person opens the site, for links where KB_URL is not set.")

    class Meta:
        verbose_name_plural = "mailboxes"

    def __str__(self) -> str:
        return self.address


class Mail(OutgoingMessage):
    """A bulletin on its way to a mailbox or, with none, the request to confirm the address."""

    mailbox = models.ForeignKey(Mailbox, models.CASCADE, related_name="mails")
    bulletin = models.ForeignKey(Bulletin, models.CASCADE, null=True, related_name="mails")

    def __str__(self) -> str:
        return f"Mail to {self.mailbox}"
