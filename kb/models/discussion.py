"""What a bug's thread suggests, until a person adopts or dismisses it."""

from django.db import models

from kb.models.bugs import Bug
from kb.models.visibility import StoredFact


class SuggestedRemedy(StoredFact):
    bug = models.ForeignKey(Bug, models.CASCADE, related_name="suggested_remedies")
    text = models.TextField(help_text="Markdown.")
    rank = models.PositiveIntegerField(default=1, help_text="1 is the likeliest to help.")

    class Meta:
        ordering = ["rank", "pk"]
        verbose_name_plural = "suggested remedies"

    def __str__(self) -> str:
        return self.text.partition("\n")[0]


class SuggestedFixedVersion(models.Model):
    """A version that a comment names as fixed. It has its own table so that no verdict can rest on it."""

    bug = models.ForeignKey(Bug, models.CASCADE, related_name="suggested_fixed_in", db_index=False)
    version = models.CharField(max_length=200)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["bug", "version"], name="version_suggested_once")]

    def __str__(self) -> str:
        return self.version
