"""Raises a possible regression when a bug is seen on a build that should be fixed."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from kb.models import Bug, Verification
from kb.models.runs import Regression, Sighting, Target
from kb.models.visibility import Operator, Viewer
from kb.notifications import announcements
from kb.runs.confirmation import Confirmation, confirmation_of
from kb.runs.targets import should_have_fix, version_for
from kb.verification.states import standings
from kb.writing.purged import scrubber


class RegressionSummary(NamedTuple):
    regression: Regression
    runs: int
    people: int
    last_day: date
    latest: Sighting
    confirmed_by: Verification | None


class _FixExpectation:
    """Tells on which builds a sighting of this bug is a regression, by what one viewer may know."""

    def __init__(self, bug: Bug, viewer: Viewer) -> None:
        self._bug, self._viewer, self._is_fixed = bug, viewer, should_have_fix(bug, viewer)

    @cached_property
    def confirmed(self) -> dict[Regression, Confirmation]:
        if not (raised := list(self._bug.regressions.visible_to(self._viewer).filter(closed=None))):
            return {}
        standing = standings([self._bug.pk], self._viewer)[self._bug.pk]
        found = {each: confirmation_of(each, standing, self._is_fixed) for each in raised}
        return {regression: confirmation for regression, confirmation in found.items() if confirmation}

    def is_broken_on(self, target: Target) -> bool:
        return self._is_fixed(target) or any(
            regression.branch == target.branch and confirmation.covers(version_for(self._bug, target))
            for regression, confirmation in self.confirmed.items()
        )


def review_sightings(sightings: QuerySet[Sighting]) -> None:
    """Puts each sighting on a build that should be fixed into a regression, and takes the others out.

    Sightings of a closed regression stay where they are.
    """
    undecided = sightings.filter(regression__closed=None).exclude(target__branch="")
    rows = undecided.values_list("bug", "target", "restricted", "regression__restricted").distinct()
    by_bug = defaultdict(list)
    for bug_id, target_id, restricted, was_restricted in rows:
        by_bug[bug_id].append((target_id, restricted, was_restricted))
    for bug_id, seen in by_bug.items():
        bug = Bug.objects.select_related("product").defer("body").get(pk=bug_id)
        if any(was_restricted is not None for _, _, was_restricted in seen):
            _close_verified(bug)
        insider, public = _FixExpectation(bug, Operator()), _FixExpectation(bug, AnonymousUser())
        targets = Target.objects.in_bulk({target_id for target_id, _, _ in seen})
        for target_id, restricted, was_restricted in seen:
            target = targets[target_id]
            # Both this and `was_restricted` are None where the sighting belongs to no regression.
            is_restricted = None
            if insider.is_broken_on(target):
                is_restricted = restricted or not (bug.restricted or public.is_broken_on(target))
            if is_restricted != was_restricted:
                _assign(
                    undecided.filter(bug=bug, target=target, restricted=restricted),
                    bug,
                    target,
                    is_restricted,
                )


def _close_verified(bug: Bug) -> None:
    """Closes the bug's confirmed regressions that QA has since verified on a later build."""
    for regression, confirmation in _FixExpectation(bug, Operator()).confirmed.items():
        passed = confirmation.ended_by
        # The reason is shown to all who see the regression, so it must not tell of a restricted record.
        if passed and (regression.restricted or not (passed.restricted or confirmation.failure.restricted)):
            close(regression, f"It was confirmed, and is verified on {passed.build}.", passed.tester or "QA")


@transaction.atomic
def _assign(sightings: QuerySet[Sighting], bug: Bug, target: Target, restricted: bool | None) -> None:
    """Puts the sightings into the branch's restricted or public regression or, given None, into none."""
    if restricted is None:
        sightings.update(regression=None)
        return
    on_branch = Regression.objects.filter(bug=bug, branch=target.branch, restricted=restricted)
    # Whoever closed a regression also settled what happened before, even if it is reported only now.
    settled = on_branch.exclude(closed_by="").order_by("closed").last()
    if settled and settled.closed:
        earlier = Q(run__finished__lte=settled.closed) | Q(day__lt=settled.closed.date())
        sightings.filter(earlier).update(regression=settled)
    if latest := _latest(sightings):
        regression, is_new = on_branch.get_or_create(
            bug=bug, branch=target.branch, restricted=restricted, closed=None
        )
        if is_new:
            announcements.announce_regression(regression, target, latest.run)
        sightings.update(regression=regression)


def _latest(sightings: QuerySet[Sighting]) -> Sighting | None:
    """Returns the sighting that happened last, which need not be the last that was reported."""
    in_time = sightings.order_by("day", F("run__finished").asc(nulls_first=True), "pk")
    return in_time.select_related("run", "target").last()


def close_unsupported() -> None:
    """Closes the open regressions that have no sighting left."""
    unsupported = Regression.objects.filter(
        ~Exists(Sighting.objects.filter(regression=OuterRef("pk"))), closed=None
    )
    if unsupported.exists():
        unsupported.update(closed=timezone.now(), reason="No sighting on a fixed build is left.")


def close(regression: Regression, reason: str, person: str) -> bool:
    """Closes a regression, which only a later sighting raises again.

    Returns False if it was closed already.
    """
    changed = Regression.objects.filter(pk=regression.pk, closed=None).update(
        closed=timezone.now(), closed_by=person[:200], reason=scrubber()(reason)
    )
    return bool(changed)


def open_regressions_for(viewer: Viewer) -> QuerySet[Regression]:
    """Returns the open regressions that the viewer may see, the newest first."""
    raised = Regression.objects.visible_to(viewer).filter(closed=None)
    return raised.select_related("bug").defer("bug__body").order_by("-raised", "-pk")


def summaries(regressions: Iterable[Regression], viewer: Viewer) -> list[RegressionSummary]:
    if not (shown := {each.pk: each for each in regressions}):
        return []
    sightings = Sighting.objects.filter(regression__in=shown)
    totals = sightings.values_list("regression").annotate(
        Count("run", distinct=True), Count("person", distinct=True), Max("day")
    )
    tested = standings({each.bug_id for each in shown.values()}, viewer)
    found = {}
    for pk, runs, people, day in totals:
        regression = shown[pk]
        confirmation = confirmation_of(
            regression, tested[regression.bug_id], should_have_fix(regression.bug, viewer)
        )
        if latest := _latest(sightings.filter(regression=pk, day=day)):
            failure = confirmation.failure if confirmation else None
            found[pk] = RegressionSummary(regression, runs, people, day, latest, failure)
    return [found[pk] for pk in shown if pk in found]
