"""How a bug gets fixed and shipped."""

import re
from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from kb.batches import batched
from kb.models.bugs import Bug, BugReference
from kb.models.catalog import Release
from kb.models.visibility import StoredFact, Viewer, sees_restricted

_FORGE_URL = re.compile(
    r"https?://[^/]+/(?P<repository>.+?)(?:/-)?/"
    r"(?:commits?/(?P<commit>[0-9a-f]{7,})|(?:pulls?|merge_requests|pull-requests)/(?P<number>\d+))"
)


class FixQuerySet(models.QuerySet["Fix"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self.filter(models.Exists(BugFix.objects.visible_to(viewer).filter(fix=models.OuterRef("pk"))))


class Fix(models.Model):
    """A commit or a pull request. One may fix several bugs."""

    url = models.URLField(max_length=2000, unique=True)

    objects = FixQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "fixes"

    def __str__(self) -> str:
        if not (parts := _FORGE_URL.match(self.url)):
            return self.url.partition("://")[2]
        suffix = f"@{parts['commit'][:7]}" if parts["commit"] else f"#{parts['number']}"
        return parts["repository"] + suffix

    def get_absolute_url(self) -> str:
        return reverse("fix", args=[self.pk])

    @property
    def kind(self) -> str:
        if not (parts := _FORGE_URL.match(self.url)):
            return "change"
        return "commit" if parts["commit"] else "pull request"


class BugFix(StoredFact):
    bug = models.ForeignKey(Bug, models.CASCADE, related_name="fixes")
    fix = models.ForeignKey(Fix, models.CASCADE, related_name="bug_fixes")
    upstream = models.BooleanField(default=False, help_text="Made in a project that the product builds on.")
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["-upstream", "pk"]
        verbose_name_plural = "bug fixes"

    def __str__(self) -> str:
        return str(self.fix)


class ErratumQuerySet(models.QuerySet["Erratum"]):
    def named(self, name: str) -> Self:
        """Selects the one erratum, if any, that has this id in any letter case."""
        return self.filter(name=self.spellings([name])[name])

    def spellings(self, names: Collection[str]) -> dict[str, str]:
        """Maps each id to its spelling on record or, if it is new, to its first spelling among `names`."""
        recorded: set[str] = set()
        for some in batched({name.lower() for name in names}):
            rows = self.alias(lowered=Lower("name")).filter(lowered__in=some)
            recorded.update(rows.values_list("name", flat=True))
        first = {name.lower(): name for name in reversed([*sorted(recorded), *names])}
        # A base may hold both "wsa-1" and "WSA-1", so an exact spelling counts first.
        return {name: name if name in recorded else first[name.lower()] for name in names}

    def visible_to(self, viewer: Viewer) -> Self:
        """Hides from the public an erratum that only restricted records name."""
        if sees_restricted(viewer):
            return self
        rows = BugErratum.objects.filter(erratum=models.OuterRef("pk"))
        public_rows = rows.filter(restricted=False).exclude(bug__restricted=True)
        return self.filter(models.Exists(public_rows) | ~models.Exists(rows))


class Erratum(models.Model):
    name = models.CharField(max_length=200, unique=True)
    title = models.TextField(blank=True)
    url = models.URLField(max_length=2000, blank=True)
    severity = models.CharField(max_length=200, blank=True)
    issued = models.DateField(null=True, blank=True)
    release = models.ForeignKey(Release, models.PROTECT, null=True, blank=True, related_name="errata")

    objects = ErratumQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "errata"
        indexes = [models.Index(Lower("name"), name="erratum_lowered_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("erratum", args=[self.pk])


class BugErratum(BugReference, StoredFact):
    """An erratum covers a bug. `bug` is empty while only an advisory has named it."""

    erratum = models.ForeignKey(Erratum, models.CASCADE, related_name="bug_errata")
    bug = models.ForeignKey(Bug, models.CASCADE, null=True, blank=True, related_name="errata")

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "bug errata"
        constraints = [
            models.UniqueConstraint(fields=["erratum", "tracker", "external_id"], name="erratum_covers_once")
        ]

    def __str__(self) -> str:
        return f"{self.erratum} covers {self.external_id}"
