from django.conf import settings
from django.db import models
from django.utils import timezone

from kb.models.bugs import Bug, BugReference
from kb.models.visibility import BugPartQuerySet


class Change(models.Model):
    """One field of a plain record changed, or one item entered or left one of its lists."""

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="changes")
    revision = models.PositiveIntegerField()
    made = models.DateTimeField(default=timezone.now)
    author = models.CharField(max_length=200)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    by_hand = models.BooleanField(help_text="Made by a person, so imports leave it alone.")
    field = models.CharField(max_length=40)
    old = models.JSONField(null=True, blank=True)
    new = models.JSONField(null=True, blank=True)
    restricted = models.BooleanField(default=False)

    objects = BugPartQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.author} changed {self.field}"


class MergedBug(BugReference):
    """The name of a bug that was merged into another. Importing it again enriches that one."""

    into = models.ForeignKey(Bug, models.CASCADE, related_name="merged_bugs")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["external_id", "tracker"], name="bug_merged_once")]

    def __str__(self) -> str:
        return f"{self.external_id} is now {self.into}"


class PurgedSecret(models.Model):
    """Enough to recognise a purged secret when it arrives again: how it starts, its length and its digest."""

    purged = models.DateTimeField()
    author = models.CharField(max_length=200)
    start = models.CharField(max_length=2)
    length = models.PositiveIntegerField()
    salt = models.CharField(max_length=32)
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"A secret of {self.length} characters"


class RedactionPass(models.Model):
    """How far one edition of the redaction rules has come through the text that was stored before it."""

    edition = models.PositiveSmallIntegerField(primary_key=True)
    reached = models.JSONField(default=dict, help_text="For each table, the id of the last row that it read.")
    found = models.PositiveIntegerField(default=0, help_text="How many rows held a secret.")
    is_done = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "redaction passes"

    def __str__(self) -> str:
        return f"Redaction by edition {self.edition}"
