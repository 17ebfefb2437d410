"""Counts how often a bug is seen, on which days, and on which versions and platforms."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from kb.models import Bug, Symptom, User
from kb.models.runs import RunCount, Sighting
from kb.models.visibility import Viewer, sees_restricted
from kb.runs import regressions
from kb.runs.attribution import current_symptoms
from kb.runs.counts import relevant_product_test
from kb.runs.periods import first_day
from kb.runs.targets import target_of
from kb.versions import sort_key

# A run with the bug in several of its failures counts once.
HITS = Count("run", distinct=True)
FAILED_HITS = Count("run", distinct=True, filter=Q(run_failed=True))
REPORTS = Count("pk", filter=Q(run=None))


@dataclass
class HitFrequency:
    """Says how often a bug was seen among some runs.

    `hits` counts the runs that had it. `reports` counts people's "I hit this too", which is in no share.
    """

    hits: int = 0
    failed_hits: int = 0
    reports: int = 0
    runs: int = 0
    failed_runs: int = 0

    @property
    def share_of_runs(self) -> float | None:
        return self.hits / self.runs if self.runs else None

    @property
    def share_of_failed_runs(self) -> float | None:
        return self.failed_hits / self.failed_runs if self.failed_runs else None


class OverbroadSymptom(NamedTuple):
    """A symptom that passing runs show too. `symptom` is None where they matched the bug's report."""

    symptom: Symptom | None
    passing_runs: int


@dataclass
class Statistics:
    days: int
    first_seen: date
    last_seen: date
    total: HitFrequency
    by_day: dict[date, HitFrequency]
    by_version: dict[str, HitFrequency]
    by_platform: dict[str, HitFrequency]
    too_broad: list[OverbroadSymptom]


def statistics_of(bug: Bug, viewer: Viewer, days: int) -> Statistics | None:
    """Returns the bug's frequencies over the last `days`, or None if it was never seen."""
    sightings = bug.sightings.visible_to(viewer)
    in_time = sightings.order_by("day").values_list("day", flat=True)
    if not (first_seen := in_time.first()) or not (last_seen := in_time.last()):
        return None
    since = first_day(days)
    by_day = {since + timedelta(days=n): HitFrequency() for n in range(days)}
    recent = sightings.filter(day__range=(since, max(by_day)))
    # Hits are read before the runs are, so a run that arrives in between cannot take a share past 100%.
    seen = list(
        recent.values_list("day", "target__product", "target__branch", "target__platform").annotate(
            hits=HITS, failed=FAILED_HITS, reports=REPORTS
        )
    )
    own = _own_product(bug, {product for _, product, *_ in seen})

    def version(product: str, branch: str) -> tuple[str, str]:
        """Returns the key of a row of `by_version`. The bug's own product is left unnamed."""
        return "" if product == own else product, branch

    total = HitFrequency()
    by_version: dict[tuple[str, str], HitFrequency] = defaultdict(HitFrequency)
    by_platform: dict[str, HitFrequency] = defaultdict(HitFrequency)
    for day, product, branch, platform, hits, failed_hits, reports in seen:
        for each in (total, by_day[day], by_version[version(product, branch)], by_platform[platform]):
            each.hits += hits
            each.failed_hits += failed_hits
            each.reports += reports

    counts = RunCount.objects.filter(day__range=(since, max(by_day)))
    could_show = relevant_product_test(bug, {product for _, product, _, _, hits, *_ in seen if hits})
    products = counts.values_list("product", flat=True).distinct()
    counts = counts.filter(product__in=list(filter(could_show, products)))
    sums = Sum("runs"), Sum("failed")
    for day, runs, failed in counts.values_list("day").annotate(*sums):
        _add_runs([total, by_day[day]], runs, failed)
    for product, branch, platform, runs, failed in counts.values_list(
        "product", "branch", "platform"
    ).annotate(*sums):
        _add_runs([by_version.get(version(product, branch)), by_platform.get(platform)], runs, failed)

    versions = sorted(by_version, key=lambda key: (not key[0], key[0], sort_key(key[1])), reverse=True)
    return Statistics(
        days=days,
        first_seen=first_seen,
        last_seen=last_seen,
        total=total,
        by_day=by_day,
        by_version={" ".join(key).strip(): by_version[key] for key in versions},
        by_platform=dict(sorted(by_platform.items(), key=lambda item: (-item[1].hits, item[0]))),
        too_broad=_too_broad(bug, recent, viewer) if total.hits > total.failed_hits else [],
    )


def _own_product(bug: Bug, seen_in: set[str]) -> str:
    """Returns the name that runs use for the bug's product.

    For a bug with no product, that is the product that it was seen in, if there is only one.
    """
    named = seen_in - {""}
    if product := bug.product:
        return min(filter(product.is_named, named), default=product.name)
    return named.pop() if len(named) == 1 else ""


def _add_runs(frequencies: list[HitFrequency | None], runs: int, failed: int) -> None:
    for frequency in filter(None, frequencies):
        frequency.runs += runs
        frequency.failed_runs += failed


def _too_broad(bug: Bug, sightings: QuerySet[Sighting], viewer: Viewer) -> list[OverbroadSymptom]:
    """Returns the symptoms that passing runs show too, except those that have been edited since."""
    standing = current_symptoms([bug.pk])
    broad = [
        OverbroadSymptom(standing[bug.pk, digest], runs)
        for digest, runs in sightings.filter(harmless=True).values_list("symptom").annotate(runs=HITS)
        if (bug.pk, digest) in standing
    ]
    return [
        each
        for each in broad
        if sees_restricted(viewer) or not (each.symptom and each.symptom.bug.restricted)
    ]


def report_hit(bug: Bug, person: User, product: str = "", version: str = "", platform: str = "") -> bool:
    """Records a person's "I hit this too". Returns False if they said so today for the same target."""
    target = target_of(product, version, platform)
    with transaction.atomic():
        sighting, is_new = bug.sightings.get_or_create(person=person, day=timezone.localdate(), target=target)
        regressions.review_sightings(Sighting.objects.filter(pk=sighting.pk))
    return is_new
