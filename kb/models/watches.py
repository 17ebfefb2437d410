"""What people run and watch, and what they have been told. kb.notifications does the telling."""

from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from kb.models.accounts import User
from kb.models.bugs import Bug
from kb.models.runs import new_key
from kb.models.visibility import Viewer, sees_restricted


class WatchEvent(models.TextChoices):
    """What can happen to a watched bug or system, the most urgent first."""

    REGRESSION = "regression", "A fix may have regressed"
    NEW_BUG = "new_bug", "A new bug affects a watched system"
    FIX_SHIPPED = "fix_shipped", "A fix ships for a watched bug or system"
    WORKAROUND = "workaround", "A workaround appears for a watched bug or system"


class SystemQuerySet(models.QuerySet["System"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """Selects the viewer's own systems. Nobody sees another person's."""
        return self.filter(owner=viewer) if isinstance(viewer, User) else self.none()


class System(models.Model):
    """Something that a person runs. It names its product in words, so it outlives that product's bugs."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="systems", db_index=False)
    name = models.CharField(max_length=60)
    product = models.CharField(max_length=200)
    version = models.CharField(max_length=200)
    platform = models.CharField(max_length=200, blank=True)
    tells_team = models.BooleanField(default=False, help_text="Its news also goes to the webhooks.")

    objects = SystemQuerySet.as_manager()

    class Meta:
        ordering = [Lower("name")]
        constraints = [models.UniqueConstraint("owner", Lower("name"), name="system_name_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("system", args=[self.pk])

    @property
    def setup(self) -> dict[str, str]:
        """Its product, version and platform, as the parameters that answers and lists take."""
        return {"product": self.product, "version": self.version, "platform": self.platform}

    @property
    def is_watched(self) -> bool:
        return Watch.objects.filter(system=self, stopped=False).exists()

    @property
    def description(self) -> str:
        return f"{self.product} {self.version}" + (f" on {self.platform}" if self.platform else "")


class Watch(models.Model):
    """A person's interest in one bug or one system. Once stopped, it only keeps its earlier notices."""

    user = models.ForeignKey(User, models.CASCADE, related_name="watches")
    bug = models.ForeignKey(Bug, models.CASCADE, null=True, related_name="watches")
    version = models.CharField(max_length=200, blank=True, help_text="Limits a bug's news to its branch.")
    system = models.OneToOneField(System, models.CASCADE, null=True, related_name="watch")
    stopped = models.BooleanField(default=False)
    stop_key = models.CharField(max_length=32, unique=True, default=new_key)
    known = models.JSONField(default=dict, help_text="For each topic, the bugs for which it is no news.")

    class Meta:
        verbose_name_plural = "watches"
        constraints = [
            models.UniqueConstraint(fields=["user", "bug"], name="bug_watched_once"),
            models.CheckConstraint(condition=Q(bug=None) ^ Q(system=None), name="watch_has_one_subject"),
        ]

    def __str__(self) -> str:
        return str(self.system or self.bug)


class WatchBacklog(models.Model):
    """Bugs that the watches have not been compared with since they changed."""

    bug_ids = models.JSONField()
    noted = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{len(self.bug_ids)} changed bugs"

    @classmethod
    def note(cls, bug_ids: Collection[int]) -> None:
        if bug_ids:
            cls.objects.create(bug_ids=list(bug_ids))


class BulletinQuerySet(models.QuerySet["Bulletin"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """Selects the bulletins with news for the viewer, the latest first."""
        return self.filter(pk__in=Notice.objects.visible_to(viewer).values("bulletin")).order_by("-pk")


class Bulletin(models.Model):
    """All the notices that one spell of changes caused. Each reader gets their part as one message."""

    created = models.DateTimeField(default=timezone.now, db_index=True)

    objects = BulletinQuerySet.as_manager()

    def __str__(self) -> str:
        return f"News of {self.created:%Y-%m-%d %H:%M}"


class NoticeQuerySet(models.QuerySet["Notice"]):
    def public(self) -> Self:
        return self.filter(restricted=False, bug__restricted=False)

    def visible_to(self, viewer: Viewer) -> Self:
        """Selects the viewer's own published notices, except those that they may no longer read."""
        if not isinstance(viewer, User):
            return self.none()
        own = self.filter(watch__user=viewer, bulletin__isnull=False)
        return own if sees_restricted(viewer) else own.public()


class Notice(models.Model):
    """One event for one watch. It holds no text of its bug, so that it shows only what the bug still does."""

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="notices", db_index=False)
    bug = models.ForeignKey(Bug, models.CASCADE, related_name="notices")
    topic = models.CharField(max_length=255, help_text="Tells it from this bug's other notices.")
    event = models.CharField(max_length=20, choices=WatchEvent)
    version = models.CharField(max_length=200, blank=True, help_text="The fix, or the branch that regressed.")
    restricted = models.BooleanField(default=False)
    bulletin = models.ForeignKey(Bulletin, models.CASCADE, null=True, related_name="notices")
    read = models.BooleanField(default=False)

    objects = NoticeQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["watch", "bug", "topic"], name="noticed_once")]
        indexes = [models.Index(fields=["watch"], condition=Q(read=False), name="unread_notices")]

    def __str__(self) -> str:
        return f"{self.topic} for bug {self.bug_id}"
