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
    """Each keeps its row, so all that points at it stays. If stopped, it resumes."""
    outdated = unexpired_excerpts().filter(
        ~Q(fingerprint__startswith=f"{FINGERPRINT_VERSION}-"), analysis__lt=ANALYSIS_VERSION
    )
    while batch := list(outdated.order_by("pk")[:BATCH]):
        with transaction.atomic():
            for excerpt in batch:
                _carry_over(excerpt)


def _carry_over(excerpt: Excerpt) -> None:
    """An old failure may now be read as several. Each joins its group, and is ignored if it was."""
    parts = [each for each in read_report(piece_of(excerpt.text)) if not each.names_no_cause]
    whole = parts.pop() if len(parts) == 1 else Failure(read_lines(excerpt.text))
    excerpt.fingerprint, excerpt.group = whole.fingerprint, excerpt.group or excerpt.pk
    if same := Excerpt.objects.filter(fingerprint=whole.fingerprint).first():
        # Two old failures are one now. Later runs go to the first, and both stay in their groups.
        excerpt.fingerprint += f"-{excerpt.pk}"
        Excerpt.objects.filter(pk=same.pk).update(ignored=same.ignored or excerpt.ignored)
    excerpt.save(update_fields=["fingerprint", "group"])
    shared = {"day": excerpt.day, "group": excerpt.group, "ignored": excerpt.ignored}
    rows = (
        Excerpt(fingerprint=each.fingerprint, headline=each.headline, text=each.excerpt, **shared)
        for each in parts
    )
    Excerpt.objects.bulk_create(rows, ignore_conflicts=True)
