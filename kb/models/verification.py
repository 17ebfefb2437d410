from typing import Any, NoReturn, Self

from django.db import models
from django.urls import reverse

from kb.models.bugs import Bug
from kb.models.catalog import Platform
from kb.models.visibility import BugPartQuerySet, StoredFact


class VerificationQuerySet(BugPartQuerySet["Verification"]):
    def standing(self) -> Self:
        """Selects the verifications that count: those that are neither retracted nor only suggested."""
        return self.filter(suggested=False, retraction="")


class Verification(StoredFact):
    """What a tester saw on one build. It is never edited or deleted, only retracted."""

    class Result(models.TextChoices):
        REPRODUCED = "reproduced"
        VERIFIED = "verified"
        FAILED = "failed"
        INCONCLUSIVE = "inconclusive"

    class Method(models.TextChoices):
        MANUAL = "manual", "By hand"
        AUTOMATED = "automated", "Automated test"
        CI_SEARCH = "ci_search", "CI search"

    bug = models.ForeignKey(Bug, models.PROTECT, related_name="verifications")
    result = models.CharField(max_length=20, choices=Result)
    method = models.CharField(max_length=20, choices=Method, blank=True)
    build = models.CharField(max_length=200, blank=True)
    platform = models.ForeignKey(Platform, models.PROTECT, null=True, blank=True)
    tester = models.CharField(max_length=200, blank=True)
    performed = models.DateTimeField(null=True, blank=True)
    steps = models.TextField(blank=True)
    evidence_links = models.JSONField(default=list, blank=True)
    evidence_log = models.TextField(blank=True)
    window_hours = models.PositiveIntegerField(null=True, blank=True)
    runs = models.PositiveIntegerField(null=True, blank=True)
    hits = models.PositiveIntegerField(null=True, blank=True)

    retraction = models.TextField("reason for retracting", blank=True)
    retracted_by = models.CharField(max_length=200, blank=True)
    retracted = models.DateTimeField(null=True, blank=True)

    objects = VerificationQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_result_display()} on {self.build or 'an unnamed build'}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A verification is never edited. Retract it instead.")
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("verification", args=[self.pk])

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("A verification is never deleted. Retract it instead.")


class QaState(models.TextChoices):
    FAILED = "failed"
    UNTESTED = "untested", "Not yet tested"
    REPRODUCED = "reproduced"
    INCONCLUSIVE = "inconclusive"
    PARTIAL = "partial", "Partly verified"
    VERIFIED = "verified"


class DerivedState(models.Model):
    """A QA state for each audience, so that the public cannot infer a restricted verification from it."""

    public_state = models.CharField(max_length=20, choices=QaState, blank=True)
    insider_state = models.CharField(max_length=20, choices=QaState, blank=True)

    class Meta:
        abstract = True


class QaSummary(DerivedState):
    """The state of a whole bug. A bug with no verification has no row."""

    bug = models.OneToOneField(Bug, models.CASCADE, primary_key=True, related_name="qa")

    def __str__(self) -> str:
        return self.get_public_state_display()


class QaCell(DerivedState):
    """The state of a fix on one branch and platform. A bug with no verification has no row."""

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="qa_cells")
    branch = models.CharField(max_length=200, blank=True)
    tested_on = models.ForeignKey(Platform, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.branch} {self.tested_on or 'any platform'}: {self.get_public_state_display()}"
