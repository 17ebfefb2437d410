"""What changelogs say that each release fixed."""

from django.db import models

from kb.models.bugs import BugReference
from kb.models.catalog import Release


class NotedFix(BugReference):
    """A bug, or with an id such as `pull/12` a change, that a release's notes name as fixed or merged.

    The row stays after its bug has arrived, since the bug's tracker restates `fixed_in` at every import.
    """

    release = models.ForeignKey(Release, models.CASCADE, related_name="noted_fixes", db_index=False)
    in_file = models.BooleanField(default=False, help_text="A changelog file says so.")
    on_release_page = models.BooleanField(default=False, help_text="The release's own page says so.")
    gave_version = models.BooleanField(
        default=True, help_text="A bug may have its fixed version from this alone, and loses it with this."
    )

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "fixes in release notes"
        constraints = [
            models.UniqueConstraint(fields=["release", "tracker", "external_id"], name="fix_noted_once")
        ]

    def __str__(self) -> str:
        return f"{self.external_id} in {self.release}"
