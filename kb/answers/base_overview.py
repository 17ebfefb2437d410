"""Gathers the short lists of bugs that the home page shows before anything is pasted."""

from dataclasses import dataclass, field
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from kb.browsing.rows import bug_ids_of, rows_of
from kb.families import most_duplicated
from kb.models import Bug
from kb.models.browsing import Listing
from kb.models.runs import Sighting
from kb.models.visibility import Viewer
from kb.runs.periods import MONTH, first_day
from kb.runs.sightings import HITS, REPORTS

_ENTRIES = 6
# Up to this many bugs, a base is still being tried out.
_TRIAL_SIZE = 20


class OverviewRow(NamedTuple):
    bug: Bug
    note: str = ""


@dataclass(frozen=True)
class Overview:
    """The lists of the home page.

    Only the first of `most_hit`, `most_reported` and `newest` with rows is set.
    """

    is_empty: bool
    is_in_use: bool
    most_hit: list[OverviewRow] = field(default_factory=list)
    most_reported: list[OverviewRow] = field(default_factory=list)
    newest: list[OverviewRow] = field(default_factory=list)
    just_fixed: list[OverviewRow] = field(default_factory=list)


def overview_of_base(viewer: Viewer) -> Overview:
    size = Bug.objects.visible_to(viewer)[: _TRIAL_SIZE + 1].count()
    most_hit = _most_hit(viewer)
    if size <= _TRIAL_SIZE:
        return Overview(is_empty=not size, is_in_use=False, most_hit=most_hit)
    most_reported = [] if most_hit else _most_reported(viewer)
    newest = [] if most_hit or most_reported else _newest(viewer)
    return Overview(False, True, most_hit, most_reported, newest, _just_fixed(viewer))


def _most_hit(viewer: Viewer) -> list[OverviewRow]:
    recent = Sighting.objects.visible_to(viewer).filter(day__gte=first_day(MONTH))
    top = recent.values_list("bug").annotate(hits=HITS + REPORTS).order_by("-hits", "bug")[:_ENTRIES]
    return _entries({pk: f"{hits:,} hit{pluralize(hits)}" for pk, hits in top})


def _most_reported(viewer: Viewer) -> list[OverviewRow]:
    return _entries({pk: f"{count + 1:,} reports" for pk, count in most_duplicated(viewer, _ENTRIES)})


def _newest(viewer: Viewer) -> list[OverviewRow]:
    listings = Listing.objects.visible_to(viewer).order_by("-created", "-bug_id")
    return _entries(dict.fromkeys(bug_ids_of(listings)[:_ENTRIES], ""))


def _just_fixed(viewer: Viewer) -> list[OverviewRow]:
    """Returns the latest fixed bugs. Trackers rarely say when a fix shipped, so the last change is used."""
    fixed = Listing.objects.visible_to(viewer).exclude(first_fixed=None).order_by("-updated", "-bug_id")
    rows = rows_of(bug_ids_of(fixed)[:_ENTRIES], viewer)
    return [OverviewRow(row.bug, row.fixed_in[-1]) for row in rows if row.fixed_in]


def _entries(notes: dict[int, str]) -> list[OverviewRow]:
    bugs = Bug.objects.select_related("product").only("title", "restricted", "product").in_bulk(notes)
    return [OverviewRow(bugs[pk], note) for pk, note in notes.items() if pk in bugs]
