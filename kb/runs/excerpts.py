"""Stores the text of each distinct failure, and empties it after KB_EXCERPT_DAYS."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from kb.answers.clipping import clipped
from kb.batches import BATCH, batched
from kb.models.runs import Excerpt
from kb.search.matches import AnsweredFailure

LONGEST = 8000


def unexpired_excerpts() -> QuerySet[Excerpt]:
    return Excerpt.objects.exclude(text="")


def last_expired_day() -> date:
    return timezone.localdate() - timedelta(days=settings.EXCERPT_DAYS + 1)


def store_excerpts(
    failures: Sequence[AnsweredFailure], day: date, scrub: Callable[[str], str]
) -> dict[str, int]:
    """Stores or renews the excerpt of each failure, and returns their ids by fingerprint.

    Call it outside a transaction, because many runs share these rows and would wait for each other's locks.
    """
    by_fingerprint = {failure.fingerprint: failure for failure in failures}

    def columns(fingerprint: str) -> dict[str, object]:
        failure = by_fingerprint[fingerprint]
        text, headline = (failure.excerpt, failure.headline) if day > last_expired_day() else ("", "")
        return {"text": scrub(text)[:LONGEST], "headline": clipped(scrub(headline)), "day": day}

    rows = Excerpt.objects.filter(fingerprint__in=by_fingerprint)
    held = list(rows.values_list("fingerprint", "pk", "day"))
    for fingerprint, pk, latest in held:
        if latest < day:
            older = Excerpt.objects.filter(pk=pk, day__lt=day)
            # An expired excerpt has missed all changes to bugs since, so it is analysed and matched anew.
            if not older.exclude(text="").update(**columns(fingerprint)):
                older.update(**columns(fingerprint), analysis=0, rematches=1)
    if news := by_fingerprint.keys() - {fingerprint for fingerprint, _, _ in held}:
        Excerpt.objects.bulk_create(
            (Excerpt(fingerprint=each, **columns(each)) for each in sorted(news)), ignore_conflicts=True
        )
        return dict(rows.values_list("fingerprint", "pk"))
    return {fingerprint: pk for fingerprint, pk, _ in held}


def queue_rematch(excerpts: QuerySet[Excerpt]) -> None:
    """Asks the background work to match these excerpts again."""
    excerpts.exclude(text="").update(rematches=F("rematches") + 1)


def forget_purged_terms(rows: Mapping[type, Iterable[int]]) -> None:
    """Drops the terms of the excerpts that a purge has rewritten, since they came from the secret."""
    for ids in batched(sorted(rows.get(Excerpt, ()))):
        Excerpt.objects.filter(pk__in=ids).update(terms=b"", analysis=0)


def expire() -> bool:
    """Empties a batch of the excerpts that no recent run has had. Returns whether there were any."""
    expired = unexpired_excerpts().filter(day__lte=last_expired_day())
    if ids := list(expired.values_list("pk", flat=True)[:BATCH]):
        expired.filter(pk__in=ids).update(text="", headline="", terms=b"", rematches=0)
    return bool(ids)
