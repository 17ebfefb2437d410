"""Judges stored bugs again after the version rules have changed."""

from collections.abc import Callable

from django.db.models import Q

from kb.batches import BATCH, batched
from kb.browsing import index as listings
from kb.models.browsing import Listing, VersionRecord
from kb.models.locking import one_writer
from kb.verdicts import version_records
from kb.verification import states


def rejudge_outdated(on_progress: Callable[[int, int], None]) -> None:
    """Renew the QA states and listings that another edition of the rules gave. If stopped, it resumes."""
    edition = version_records.RULES_EDITION
    outdated = VersionRecord.objects.filter(Q(rules__lt=edition) | Q(rules__gt=edition))
    if not outdated.exists():
        return
    bug_ids = sorted(set(Listing.objects.filter(record__in=outdated).values_list("bug", flat=True)))
    for number, batch in enumerate(batched(bug_ids)):
        with one_writer():
            states.update(batch)
            listings.update(batch)
        on_progress(number * BATCH + len(batch), len(bug_ids))
    for digests in batched(list(outdated.values_list("pk", flat=True))):
        with one_writer():
            version_records.drop_unused(digests)
