"""Drafts a verification from the CI runs on the builds that should have a bug's fix."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from kb.answers.version_advice import check_version
from kb.batches import batched
from kb.models import Bug, Verification
from kb.models.catalog import scheme_of
from kb.models.runs import Run, Target
from kb.models.visibility import Viewer
from kb.runs.counts import relevant_product_test
from kb.runs.periods import MONTH, start_of
from kb.runs.sightings import FAILED_HITS, HITS
from kb.runs.targets import should_have_fix, version_for
from kb.verification.builds import build_order
from kb.verification.confidence import Rate, proof, rate_of
from kb.versions import branch_of, sort_key

Result = Verification.Result
_JOBS_NAMED = 10
_SIGHTINGS_READ = 200
_JOBS_SPAN = timedelta(days=90)


@dataclass
class CiSearch:
    """Sums up the runs on the fixed builds of one branch and platform.

    `clean` runs passed without the bug. Those that failed for another reason prove nothing, and are
    `left_out`.
    """

    branch: str
    platform: str
    days: int
    jobs: list[str]
    builds: list[str] = field(default_factory=list)
    clean: int = 0
    hits: int = 0
    last_hit: str = ""
    left_out: int = 0
    rate: Rate | None = None

    @property
    def result(self) -> str:
        """The verification's result, or "" if no earlier rate says how many clean runs suffice."""
        if self.hits:
            return Result.FAILED
        if not self.clean:
            return Result.INCONCLUSIVE
        if not self.rate:
            return ""
        return Result.VERIFIED if self.rate.is_proof(self.clean) else Result.INCONCLUSIVE

    @property
    def summary(self) -> str:
        if self.hits:
            return f"Runs that still hit the bug: {self.hits:,} of {self.clean + self.hits:,}."
        return proof(self.clean, self.rate) if self.clean else "No run passed."

    def verification(self) -> dict[str, str | int]:
        """Returns the values that fill the form of a new verification."""
        builds = self.builds[0] if len(self.builds) == 1 else f"{self.builds[0]} to {self.builds[-1]}"
        jobs = ", ".join(self.jobs[:_JOBS_NAMED])[:1000] + ", …" * (len(self.jobs) > _JOBS_NAMED)
        steps = [
            f"Searched the runs of {jobs or 'all jobs'} on {builds} in the last {self.days} days.",
            self.summary,
            f"Left out for failing in another way: {self.left_out:,}." * bool(self.left_out),
        ]
        return {
            "result": self.result,
            "method": Verification.Method.CI_SEARCH,
            # A failure is put on the latest build that it was seen on, and a pass on the earliest.
            "build": self.last_hit or self.builds[0],
            "platform": self.platform,
            "window_hours": 24 * self.days,
            "runs": self.clean + self.hits,
            "hits": self.hits,
            "steps": " ".join(filter(None, steps)),
        }


class _Count(NamedTuple):
    target: Target
    runs: int
    failed: int
    hits: int
    failed_hits: int


def ci_searches(bug: Bug, viewer: Viewer, days: int, first_fixed: str = "") -> list[CiSearch]:
    """Returns a search for each branch and platform that had runs on fixed builds in the last `days`.

    `first_fixed` is the first build of its branch with the fix, for when the bug's record does not say.
    """
    scheme = scheme_of(bug.product)
    relevant = _RelevantRuns(bug, viewer, _fixed_builds(bug, viewer, first_fixed, scheme))
    counts = relevant.counts(timezone.localdate(), days, fixed=True)
    rates, stated = (relevant.rates(), rate_of(bug, viewer)) if counts else ({}, None)
    searches: dict[tuple[str, str], CiSearch] = {}
    for target, runs, failed, hits, failed_hits in sorted(
        counts, key=lambda each: sort_key(each.target.build, scheme)
    ):
        key = target.branch, target.platform
        search = searches.setdefault(
            key, CiSearch(*key, days, relevant.jobs, rate=rates.get(target.platform, stated))
        )
        search.builds.append(target.build)
        search.hits += hits
        search.last_hit = target.build if hits else search.last_hit
        search.clean += (runs - failed) - (hits - failed_hits)
        search.left_out += failed - failed_hits
    return list(reversed(searches.values()))


class _RelevantRuns:
    """Counts the runs that could show a bug. A job or platform that never had it says nothing of its fix."""

    def __init__(self, bug: Bug, viewer: Viewer, is_fixed: Callable[[Target], bool]) -> None:
        self._is_fixed = is_fixed
        self._sightings = bug.sightings.visible_to(viewer).exclude(run=None)
        if last := self._sightings.order_by("-day").values_list("day", flat=True).first():
            lately = self._sightings.filter(day__gt=last - _JOBS_SPAN)
            seen = list(lately.values_list("run__name", "target__platform", "target__product").distinct())
            self.jobs = sorted({job for job, _, _ in seen})
            self._platforms = {platform for _, platform, _ in seen}
            self._could_show = relevant_product_test(bug, {product for _, _, product in seen})
        else:
            names = Target.objects.values_list("platform", flat=True).distinct()
            self.jobs = []
            self._could_show = relevant_product_test(bug, ())
            self._platforms = {
                name for name in names if not check_version(bug, "", name, viewer).platform_note
            }

    def counts(self, last: date, days: int, *, fixed: bool) -> list[_Count]:
        after = last + timedelta(days=1)
        first = after - timedelta(days=days)
        sightings = self._sightings.filter(day__range=(first, last)).values_list("target")
        runs = Run.objects.filter(finished__gte=start_of(first), finished__lt=start_of(after))
        runs = runs.filter(name__in=self.jobs) if self.jobs else runs
        # Hits are read first, so that there are never more of them than runs.
        hits = {pk: (hit, bad) for pk, hit, bad in sightings.annotate(hits=HITS, failed=FAILED_HITS)}
        rows = runs.values_list("target").annotate(all=Count("pk"), bad=Count("pk", filter=Q(failed=True)))
        totals = {pk: (total, failed) for pk, total, failed in rows}
        return [
            _Count(target, *totals[target.pk], *hits.get(target.pk, (0, 0)))
            for batch in batched(sorted(totals))
            for target in Target.objects.filter(pk__in=batch, platform__in=self._platforms)
            if self._could_show(target.product) and self._is_fixed(target) == fixed
        ]

    def rates(self) -> dict[str, Rate]:
        """Returns each platform's rate of the bug on unfixed builds, in the month up to its last hit."""
        latest = (
            self._sightings.filter(regression=None)
            .select_related("target")
            .order_by("-day")[:_SIGHTINGS_READ]
        )
        last = next((each.day for each in latest if not self._is_fixed(each.target)), None)
        hits, runs = Counter[str](), Counter[str]()
        for count in self.counts(last, MONTH, fixed=False) if last else ():
            hits[count.target.platform] += count.hits
            runs[count.target.platform] += count.runs
        return {platform: Rate.counted(hit, runs[platform]) for platform, hit in hits.items() if hit}


def _fixed_builds(bug: Bug, viewer: Viewer, first_fixed: str, scheme: str) -> Callable[[Target], bool]:
    by_record, branch = should_have_fix(bug, viewer), branch_of(first_fixed, scheme)

    def is_fixed(target: Target) -> bool:
        if not (branch and target.branch == branch):
            return by_record(target)
        order = build_order(version_for(bug, target), first_fixed, scheme)
        return by_record(target) if order is None else order >= 0

    return is_fixed
