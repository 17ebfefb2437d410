"""Removes a run that was reported by mistake, and all that followed from it."""

from datetime import date

from django.db import transaction

from kb.models.runs import Excerpt, Run
from kb.runs import regressions
from kb.runs.counts import count_run


@transaction.atomic
def remove_run(run: Run) -> None:
    """Deletes a run with its sightings and counts. Reporting it again records it anew."""
    # The lock keeps a second removal, or a second report, from counting it again.
    if not (locked := Run.objects.select_for_update().filter(pk=run.pk).first()):
        return
    excerpt_ids = list(locked.occurrences.values_list("excerpt", flat=True))
    count_run(locked, runs=-1, failed=-locked.failed)
    locked.delete()
    # Unused excerpts are emptied and not deleted, since a run that is arriving may refer to them.
    unused = Excerpt.objects.filter(pk__in=excerpt_ids, occurrences=None)
    unused.update(text="", headline="", terms=b"", rematches=0, day=date.min)
    regressions.close_unsupported()
