"""Carries stored failures over to a new version of the fingerprint, with their runs, groups and marks."""

from django.db import transaction
from django.db.models import Q

from kb.batches import BATCH
from kb.logs.failures import FINGERPRINT_VERSION, Failure
from kb.logs.pieces import piece_of
from kb.logs.reader import read_lines, read_report
from kb.models.runs import Excerpt
from kb.runs.excerpts import unexpired_excerpts
from kb.search.index.profiles import ANALYSIS_VERSION


def carry_over() -> None:
    """Gives each outdated excerpt a current fingerprint. If it is stopped, the next call resumes.

    An excerpt keeps its row, so its occurrences and sightings stay.
    """
    outdated = unexpired_excerpts().filter(
        ~Q(fingerprint__startswith=f"{FINGERPRINT_VERSION}-"), analysis__lt=ANALYSIS_VERSION
    )
    while batch := list(outdated.order_by("pk")[:BATCH]):
        with transaction.atomic():
            for excerpt in batch:
                _carry_over(excerpt)


def _carry_over(excerpt: Excerpt) -> None:
    """Renews one excerpt's fingerprint.

    If its text now reads as several failures, each gets a new excerpt in the same group, ignored if it was.
    """
    parts = [each for each in read_report(piece_of(excerpt.text)) if not each.names_no_cause]
    whole = parts.pop() if len(parts) == 1 else Failure(read_lines(excerpt.text))
    excerpt.fingerprint, excerpt.group = whole.fingerprint, excerpt.group or excerpt.pk
    if same := Excerpt.objects.filter(fingerprint=whole.fingerprint).first():
        # Two old failures now have one fingerprint. The first keeps it, and so gets the later runs.
        excerpt.fingerprint += f"-{excerpt.pk}"
        Excerpt.objects.filter(pk=same.pk).update(ignored=same.ignored or excerpt.ignored)
    excerpt.save(update_fields=["fingerprint", "group"])
    shared = {"day": excerpt.day, "group": excerpt.group, "ignored": excerpt.ignored}
    rows = (
        Excerpt(fingerprint=each.fingerprint, headline=each.headline, text=each.excerpt, **shared)
        for each in parts
    )
    Excerpt.objects.bulk_create(rows, ignore_conflicts=True)
