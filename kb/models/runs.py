"""What CI reports and what follows from it. Rows that pages count over carry their own `day`, in UTC."""

import secrets
from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from kb.linked_pages import run_path
from kb.models.accounts import User
from kb.models.bugs import Bug
from kb.models.visibility import BugPartQuerySet, Viewer, sees_restricted


class Target(models.Model):
    """A build on a platform. Any part may be unknown."""

    product = models.CharField(max_length=200, blank=True)
    build = models.CharField(max_length=200, blank=True)
    platform = models.CharField(max_length=200, blank=True)
    build_is_read = models.BooleanField(default=False, help_text="Read from the log, not stated.")
    branch = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["build", "platform", "product", "build_is_read"], name="target_unique"
            )
        ]

    def __str__(self) -> str:
        return " on ".join(filter(None, [self.build, self.platform]))


class Run(models.Model):
    key = models.CharField(max_length=32, unique=True, help_text="A digest of what tells it from others.")
    name = models.CharField(max_length=200)
    url = models.URLField(max_length=2000, blank=True)
    target = models.ForeignKey(Target, models.PROTECT, related_name="+", db_index=False)
    failed = models.BooleanField()
    finished = models.DateTimeField()
    reporter = models.CharField(max_length=200, blank=True)
    ruled_out = models.JSONField(null=True, help_text="The bugs whose forbidden phrases its logs held.")

    class Meta:
        indexes = [
            models.Index(fields=["finished", "id"], name="runs_in_time"),
            models.Index(fields=["name", "finished"], name="runs_of_job"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return run_path(self.pk)


class RunCount(models.Model):
    """A day's runs, counted as they arrive, so that no share has to count them again."""

    day = models.DateField()
    product = models.CharField(max_length=200, blank=True)
    branch = models.CharField(max_length=200, blank=True)
    platform = models.CharField(max_length=200, blank=True)
    runs = models.PositiveIntegerField(default=0)
    failed = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["day", "product", "branch", "platform"], name="run_count_unique")
        ]

    def __str__(self) -> str:
        return f"{self.runs} runs on {self.day}"


class Excerpt(models.Model):
    """One distinct failure, kept once however many runs have it. Its text is emptied when it expires."""

    fingerprint = models.CharField(max_length=64, unique=True)
    headline = models.TextField(blank=True)
    text = models.TextField(blank=True)
    day = models.DateField(help_text="Of the latest run that had it, which the text comes from.")
    ignored = models.BooleanField(default=False)

    # Background work: see kb.runs.grouping and kb.runs.rematching.
    analysis = models.PositiveSmallIntegerField(default=0, db_index=True, help_text="What built `terms`.")
    terms = models.BinaryField(default=b"")
    group = models.BigIntegerField(null=True, db_index=True, help_text="The id of the first one like it.")
    rematches = models.PositiveIntegerField(default=0, help_text="Changes to bugs since it was last matched.")

    class Meta:
        indexes = [
            models.Index(fields=["day"], condition=~Q(text=""), name="kept_excerpts"),
            models.Index(fields=["rematches", "day"], condition=Q(rematches__gt=0), name="queued_excerpts"),
        ]

    def __str__(self) -> str:
        return self.headline


class OccurrenceQuerySet(models.QuerySet["Occurrence"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self if sees_restricted(viewer) else self.filter(restricted=False)

    def without(self, sightings: models.QuerySet["Sighting"]) -> Self:
        """Selects the occurrences that none of these sightings explains."""
        return self.filter(~Exists(sightings.filter(run=OuterRef("run"), excerpt=OuterRef("excerpt"))))


class Occurrence(models.Model):
    """A failure in a run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="occurrences", db_index=False)
    excerpt = models.ForeignKey(Excerpt, models.CASCADE, related_name="occurrences", db_index=False)
    day = models.DateField()
    source = models.CharField(max_length=300, blank=True, help_text="The log or the test.")
    harmless = models.BooleanField(help_text="The run passed, and no test had to be tried again for it.")
    restricted = models.BooleanField(default=False, help_text="Only a restricted record makes it a failure.")

    objects = OccurrenceQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "excerpt"], name="occurs_once_a_run")]
        indexes = [
            models.Index(fields=["excerpt", "day"], name="occurrences_of_excerpt"),
            models.Index(fields=["day"], condition=Q(harmless=False), name="harmful_occurrences"),
        ]

    def __str__(self) -> str:
        return f"Excerpt {self.excerpt_id} in run {self.run_id}"


class Regression(models.Model):
    """A bug seen on builds of one branch that should be fixed. It stays open until QA closes it."""

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="regressions")
    branch = models.CharField(max_length=200, blank=True)
    restricted = models.BooleanField(default=False)
    raised = models.DateTimeField(default=timezone.now)
    closed = models.DateTimeField(null=True)
    closed_by = models.CharField(max_length=200, blank=True)
    reason = models.TextField(blank=True)

    objects = BugPartQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["bug", "branch", "restricted"], condition=Q(closed=None), name="one_open_regression"
            )
        ]

    def __str__(self) -> str:
        return f"Possible regression on {self.branch}"


class Sighting(models.Model):
    """A bug in one failure of a run, or met by a person. A run may have several: count distinct runs."""

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="sightings", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="sightings", db_index=False)
    excerpt = models.ForeignKey(Excerpt, models.CASCADE, null=True, related_name="sightings")
    person = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    target = models.ForeignKey(Target, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    run_failed = models.BooleanField(default=False)
    harmless = models.BooleanField(default=False)
    symptom = models.CharField(max_length=16, blank=True, help_text="A digest of it, as it then read.")
    restricted = models.BooleanField(default=False)
    regression = models.ForeignKey(Regression, models.SET_NULL, null=True, related_name="sightings")

    objects = BugPartQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "excerpt", "bug"], name="sighted_once_a_failure"),
            models.UniqueConstraint(
                fields=["person", "bug", "day", "target"],
                condition=Q(person__isnull=False),
                name="sighted_once_a_day",
            ),
        ]
        indexes = [
            models.Index(fields=["bug", "day"], name="sightings_of_bug"),
            models.Index(fields=["day"], name="sightings_in_time"),
        ]

    def __str__(self) -> str:
        return f"Bug {self.bug_id} on {self.day}"


class ChangedBugs(models.Model):
    """Bugs that earlier runs have not been matched with since they changed."""

    bug_ids = models.JSONField()
    bears_on_matching = models.BooleanField(default=True, help_text="Else only on which builds are fixed.")
    noted = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "changed bugs"

    def __str__(self) -> str:
        return f"{len(self.bug_ids)} changed bugs"

    @classmethod
    def note(cls, bug_ids: Collection[int], *, bears_on_matching: bool = True) -> None:
        if bug_ids:
            cls.objects.create(bug_ids=list(bug_ids), bears_on_matching=bears_on_matching)


def new_key() -> str:
    return secrets.token_urlsafe(24)


class SharedResult(models.Model):
    """A redacted paste under a link. It is matched anew for each reader, so each sees only what they may."""

    key = models.CharField(max_length=32, unique=True, default=new_key)
    text = models.TextField()
    answer = models.JSONField(null=True, blank=True, help_text="Of a long log. See kb.runs.saved_answers.")
    product = models.CharField(max_length=200, blank=True)
    version = models.CharField(max_length=200, blank=True)
    platform = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="shared_results")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Result shared on {self.created:%Y-%m-%d}"

    def get_absolute_url(self) -> str:
        return reverse("shared_result", args=[self.key])
