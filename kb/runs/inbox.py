"""The inbox: the failures that no known bug explains, in groups of the same error."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import BigIntegerField, Count, Exists, Max, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from kb.models.runs import Excerpt, Occurrence, OccurrenceQuerySet, Sighting
from kb.models.visibility import Viewer
from kb.runs.excerpts import unexpired_excerpts

_GROUP = Coalesce("excerpt__group", "excerpt", output_field=BigIntegerField())


class GroupTally(NamedTuple):
    """Says in how many runs, and on which days, one group of failures occurred."""

    group: int
    runs: int
    first_day: date
    last_day: date
    excerpt_id: int


class FailureGroup(NamedTuple):
    """A group as the inbox shows it. `excerpt` is its earliest member that is still unexplained."""

    runs: int
    first_day: date
    last_day: date
    excerpt: Excerpt
    is_in_passing_runs: bool


def unexplained(viewer: Viewer, since: date) -> OccurrenceQuerySet:
    """Returns the occurrences since that day which no bug that the viewer may see explains."""
    occurrences = Occurrence.objects.visible_to(viewer).filter(day__gte=since, harmless=False)
    return occurrences.without(Sighting.objects.visible_to(viewer).filter(day__gte=since, harmless=False))


def tallies(occurrences: QuerySet[Occurrence]) -> list[GroupTally]:
    """Counts these occurrences by group, the most frequent group first."""
    rows = (
        occurrences.exclude(excerpt__headline="")
        .values_list(_GROUP)
        .annotate(runs=Count("run", distinct=True), first=Min("day"), last=Max("day"), shown=Min("excerpt"))
    )
    return [GroupTally(*row) for row in rows.order_by("-runs", "-last", "shown")]


def unexplained_tallies(viewer: Viewer, since: date, *, ignored: bool = False) -> list[GroupTally]:
    return tallies(unexplained(viewer, since).filter(excerpt__ignored=ignored))


def groups_of(chosen: Sequence[GroupTally], since: date) -> list[FailureGroup]:
    excerpts = Excerpt.objects.defer("terms").in_bulk([each.excerpt_id for each in chosen])
    passing = Occurrence.objects.filter(excerpt=OuterRef("pk"), day__gte=since, harmless=True)
    noisy = set(
        excerpts_in_groups([each.group for each in chosen])
        .filter(Exists(passing))
        .values_list(Coalesce("group", "pk", output_field=BigIntegerField()), flat=True)
    )
    return [FailureGroup(*each[1:-1], excerpts[each.excerpt_id], each.group in noisy) for each in chosen]


def excerpts_in_groups(group_ids: Sequence[int]) -> QuerySet[Excerpt]:
    """Returns the members of these groups. An excerpt that is not yet grouped is a group of its own."""
    return Excerpt.objects.filter(Q(group__in=group_ids) | Q(pk__in=group_ids, group=None))


def same_group_as(excerpt: Excerpt) -> QuerySet[Excerpt]:
    return excerpts_in_groups([excerpt.group or excerpt.pk])


def occurrences_of(excerpt: Excerpt, viewer: Viewer) -> OccurrenceQuerySet:
    """Returns the occurrences of the excerpt's whole group that made a run or a test fail."""
    alike = same_group_as(excerpt)
    return Occurrence.objects.visible_to(viewer).filter(excerpt__in=alike, harmless=False)


def visible_excerpts(viewer: Viewer) -> QuerySet[Excerpt]:
    return unexpired_excerpts().filter(
        Exists(Occurrence.objects.visible_to(viewer).filter(excerpt=OuterRef("pk")))
    )


def set_ignored(excerpt: Excerpt, ignored: bool) -> None:
    """Marks or unmarks the excerpt's group as noise, which keeps no run from counting as explained."""
    same_group_as(excerpt).update(ignored=ignored)
