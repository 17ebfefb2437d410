"""Moves a bug's sightings and regressions to the bug that it is merged into."""

from django.db.models import Exists, OuterRef

from kb.models import Bug


def move_sightings(kept: Bug, absorbed: Bug) -> None:
    """Moves them from `absorbed` to `kept`. A sighting or an open regression that both have stays once."""
    same_failure = kept.sightings.filter(run=OuterRef("run"), excerpt=OuterRef("excerpt"))
    same_person = kept.sightings.filter(
        person=OuterRef("person"), day=OuterRef("day"), target=OuterRef("target")
    )
    absorbed.sightings.filter(Exists(same_failure) | Exists(same_person)).delete()
    for regression in absorbed.regressions.filter(closed=None):
        on_same_branch = kept.regressions.filter(
            closed=None, branch=regression.branch, restricted=regression.restricted
        )
        if existing := on_same_branch.first():
            regression.sightings.update(regression=existing)
            regression.delete()
    absorbed.regressions.update(bug=kept)
    absorbed.sightings.update(bug=kept)
