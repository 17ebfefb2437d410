"""The bug, and the parts that belong to it alone: symptoms, versions, links and comments."""

from typing import ClassVar, Self

from django.db import models

from kb.linked_pages import bug_path
from kb.models.catalog import Platform, Product
from kb.models.visibility import BugPartQuerySet, StoredFact, Viewer, sees_restricted
from kb.records import LOCAL_TRACKER, BugKey


class BugQuerySet(models.QuerySet["Bug"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self if sees_restricted(viewer) else self.filter(restricted=False)


class Bug(models.Model):
    tracker = models.CharField(max_length=200, default=LOCAL_TRACKER)
    external_id = models.CharField("id in the tracker", max_length=200)
    title = models.TextField()
    body = models.TextField(blank=True)
    url = models.URLField(max_length=2000, blank=True)
    product = models.ForeignKey(Product, models.PROTECT, null=True, blank=True, related_name="bugs")
    component = models.CharField(max_length=200, blank=True)
    platforms = models.ManyToManyField(Platform, blank=True, related_name="bugs")
    status = models.CharField(max_length=200, blank=True)
    resolution = models.CharField(max_length=200, blank=True)
    severity = models.CharField(max_length=200, blank=True)
    qa_contact = models.CharField("QA contact", max_length=200, blank=True)
    created = models.DateTimeField(null=True, blank=True)
    updated = models.DateTimeField("updated in the tracker", null=True, blank=True)
    restricted = models.BooleanField(default=False)

    environment = models.TextField(blank=True, help_text="Markdown.")
    cause = models.TextField(blank=True, help_text="Markdown.")
    workaround = models.TextField(blank=True, help_text="Markdown.")
    solution = models.TextField(blank=True, help_text="Markdown.")
    solved_by_configuration = models.BooleanField(default=False)

    revision = models.PositiveIntegerField(default=1, editable=False)
    changed = models.DateTimeField(auto_now=True)

    objects = BugQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["external_id", "tracker"], name="bug_unique_in_tracker"),
            models.CheckConstraint(condition=~models.Q(external_id=""), name="bug_has_id"),
            models.CheckConstraint(condition=~models.Q(title=""), name="bug_has_title"),
        ]

    def __str__(self) -> str:
        return f"{self.external_id}: {self.title}"

    def get_absolute_url(self) -> str:
        return bug_path(self.pk)

    @property
    def key(self) -> BugKey:
        return BugKey(self.tracker, self.external_id)


class Symptom(StoredFact):
    bug = models.ForeignKey(Bug, models.CASCADE, related_name="symptoms")
    text = models.TextField(blank=True)
    required = models.JSONField(default=list, blank=True, help_text="Phrases that a log must all hold.")
    forbidden = models.JSONField(default=list, blank=True, help_text="Phrases that rule the bug out.")
    pattern = models.TextField(blank=True, help_text="An RE2 pattern that a log must match.")
    precedence = models.PositiveIntegerField(
        default=0, help_text="Of one tracker's numbered signatures that a log meets, only the lowest counts."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return (self.text or self.pattern or ", ".join(self.required)).partition("\n")[0]

    @property
    def is_signature(self) -> bool:
        return bool(self.required or self.pattern)


class DismissedError(StoredFact):
    """An error that looks like the bug's, and that someone has found to be another."""

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="dismissed_errors")
    text = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text.partition("\n")[0]


class AffectedVersion(models.Model):
    class Kind(models.TextChoices):
        """The values are the plain record's field names."""

        AFFECTS = "affects", "Seen in"
        FIXED_IN = "fixed_in", "Fixed in"
        NOT_AFFECTED = "not_affected", "Not affected"
        TARGETS = "targets", "Target release"

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="versions", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    version = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bug", "kind", "version"], name="version_stated_once")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.version}"


class BugReference(models.Model):
    """Names a bug that may not be in the base yet."""

    tracker = models.CharField(max_length=200, default=LOCAL_TRACKER)
    external_id = models.CharField("id in the tracker", max_length=200, db_index=True)

    class Meta:
        abstract = True


class BugLinkQuerySet(BugPartQuerySet["BugLink"]):
    def visible_to(self, viewer: Viewer) -> Self:
        """Also hides from the public each link to a restricted bug, since the link would name it."""
        links = super().visible_to(viewer)
        return links if sees_restricted(viewer) else links.exclude(target__restricted=True)


class BugLink(BugReference, StoredFact):
    class Kind(models.TextChoices):
        DUPLICATE_OF = "duplicate_of", "Duplicate of"
        DUPLICATED_BY = "duplicated_by", "Duplicated by"
        BACKPORT_OF = "backport_of", "Backport of"
        BLOCKS = "blocks", "Blocks"
        DEPENDS_ON = "depends_on", "Depends on"
        RELATED = "related", "Related to"

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="links")
    kind = models.CharField(max_length=20, choices=Kind)
    target = models.ForeignKey(
        Bug, models.SET_NULL, null=True, blank=True, editable=False, related_name="incoming_links"
    )

    objects: ClassVar = BugLinkQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.external_id}"


class Comment(models.Model):
    bug = models.ForeignKey(Bug, models.CASCADE, related_name="comments")
    key = models.CharField(max_length=200, help_text="Its number or id in the tracker.")
    author = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(null=True, blank=True)
    body = models.TextField(blank=True)
    restricted = models.BooleanField(default=False)
    role = models.CharField(max_length=20, blank=True, help_text="reporter, maintainer or bot, if known.")
    likes = models.PositiveIntegerField(default=0)

    objects = BugPartQuerySet.as_manager()

    class Meta:
        ordering = [models.F("created").asc(nulls_first=True), "pk"]

    def __str__(self) -> str:
        return f"Comment {self.key}"


class StarterDecision(models.Model):
    """Its one row marks a base as no longer new, so that emptying it does not bring the starter bugs back."""

    made = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Decided on {self.made:%Y-%m-%d}"
