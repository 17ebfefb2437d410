"""When each bug last changed in this base, which feeds are sorted by."""

from collections.abc import Collection

from django.db import models
from django.utils import timezone

from kb.models.bugs import Bug
from kb.models.inserting import insert_values
from kb.models.visibility import Viewer, sees_restricted


class LastChange(models.Model):
    """When a bug last changed in this base. A change to a restricted part moves only the insiders' time."""

    bug = models.OneToOneField(Bug, models.CASCADE, primary_key=True, related_name="last_change")
    insider = models.DateTimeField()
    public = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["insider", "bug"], name="last_insider_change"),
            models.Index(fields=["public", "bug"], name="last_public_change"),
        ]

    def __str__(self) -> str:
        return f"Bug {self.bug_id} changed at {self.insider}"

    @staticmethod
    def column_for(viewer: Viewer) -> str:
        return "insider" if sees_restricted(viewer) else "public"

    @staticmethod
    def note(bug_ids: Collection[int], *, is_public: bool) -> None:
        """Records that these bugs have just changed. The caller must hold the writer's lock."""
        now = timezone.now()
        changed = LastChange.objects.filter(bug__in=bug_ids)
        if noted := set(changed.values_list("bug", flat=True)):
            changed.update(insider=now, **({"public": now} if is_public else {}))
        insert_values(
            LastChange, ({"bug_id": pk, "insider": now, "public": now} for pk in {*bug_ids} - noted)
        )
