"""Counts the bugs behind each choice of each filter.

A choice's count ignores its own filter, so it is the length of the list that choosing only it gives.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.utils.text import capfirst
from numpy.typing import NDArray

from kb.browsing.codes import CODED_COLUMNS, values_of
from kb.browsing.conditions import platform_groups
from kb.browsing.filters import BugFilter
from kb.browsing.scans import Numbers, scan
from kb.browsing.vocabulary import CERTAINTIES, EVERY_PLATFORM_LABEL, NONE, plain_word, severity_rank
from kb.models import Platform, Product
from kb.models.browsing import EVERY_PLATFORM_ID, STATE_COLUMNS, ListingQuerySet
from kb.models.verification import QaState
from kb.verdicts.cached_counts import cached
from kb.versions.verdict import KNOWN_ISSUE

NOT_RECORDED = "Not recorded"
_SHOWN = ("product", "certainty", "platform", "component", *STATE_COLUMNS)

Counts = dict[str, Counter[Any]]


@dataclass(frozen=True)
class Choice:
    value: str  # As an address spells it.
    label: str
    count: int
    is_chosen: bool


@dataclass(frozen=True)
class Facet:
    name: str
    label: str
    choices: list[Choice]


def count_facets(found: BugFilter) -> tuple[int, list[Facet]]:
    """Returns how many bugs pass all the filters, and each filter's choices, most used first."""
    chosen = {name: set(found.chosen.get(name, ())) for name in _SHOWN if name != "product"}
    # With `fixed_in` the product says whose release is meant, and does not narrow the list.
    narrows = "product" in found.chosen and "fixed_in" not in found.chosen
    chosen["product"] = {found.chosen["product"].pk} if narrows else set()
    listings = found.without(_SHOWN)
    if found.certainty_of_each:
        listings = listings.annotate(certainty=found.certainty_of_each)
    counts = cached(listings, _count, chosen)
    for name in _SHOWN:
        counts[name].update(dict.fromkeys(chosen[name], 0))
    platforms = counts["platform"]
    for pk in platforms.keys() - {EVERY_PLATFORM_ID}:  # A platform also has the bugs that are tied to none.
        platforms[pk] += platforms[EVERY_PLATFORM_ID]
    counts["component"] = _by_usual_spelling(counts["component"])
    if "fixed_in" in found.chosen:
        counts["product"].clear()

    total = sum(count for state, count in counts["qa"].items() if state in chosen["qa"] or not chosen["qa"])
    facets = [
        Facet(name, found.filters[name].label, list(_choices(name, counts[name], chosen[name])))
        for name in _SHOWN
    ]
    return total, facets


class _Column(NamedTuple):
    """What one filter sees of the listings."""

    codes: Numbers  # One for each listing.
    choices: dict[int, list[Any]]  # The choices that each code is counted under.

    def passes(self, wanted: set[Any]) -> NDArray[np.bool_]:
        return np.isin(self.codes, [code for code, own in self.choices.items() if wanted.intersection(own)])

    def tally(self, among: NDArray[np.bool_] | slice) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        by_code = np.bincount(self.codes[among], minlength=max(self.choices, default=0) + 1).tolist()
        for code, own in self.choices.items():
            for choice in own if by_code[code] else ():
                counts[choice] += by_code[code]
        return counts


def _count(listings: ListingQuerySet, chosen: dict[str, set[Any]]) -> Counts:
    """Returns each filter's counts, among the listings that pass the `chosen` values of all the others."""
    columns = _columns(listings)
    wanted = {name: values for name, values in chosen.items() if values}
    if "platform" in wanted:
        wanted["platform"] = wanted["platform"] | {EVERY_PLATFORM_ID}
    passing = {name: columns[name].passes(values) for name, values in wanted.items()}
    counts: Counts = {name: Counter() for name in _SHOWN}
    for name, column in columns.items():
        others = [passes for other, passes in passing.items() if other != name]
        counts[name] = column.tally(np.logical_and.reduce(others) if others else slice(None))
    return counts


def _columns(listings: ListingQuerySet) -> dict[str, _Column]:
    """Reads the column of each filter, all in one scan."""
    has_certainty = "certainty" in listings.query.annotations
    states, components, platforms, *rest = scan(listings, *CODED_COLUMNS, *["certainty"] * has_certainty)
    state_of = values_of(states)
    columns = {
        name: _Column(states, {code: [state[place]] for code, state in state_of.items()})
        for place, name in enumerate(("product", *STATE_COLUMNS))
    }
    columns["component"] = _Column(components, {code: [each] for code, each in values_of(components).items()})
    groups = {code: platform_groups(each) for code, each in values_of(platforms).items()}
    columns["platform"] = _Column(platforms, groups)
    if has_certainty:
        columns["certainty"] = _Column(
            rest[0], {place: [each.value] for place, each in enumerate(KNOWN_ISSUE)}
        )
    return columns


def _by_usual_spelling(counts: Counter[str]) -> Counter[str]:
    """Counts "General" and "general" together, under the one that more bugs use."""
    usual: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for spelling in sorted(counts, key=lambda each: (-counts[each], each)):
        merged[usual.setdefault(plain_word(spelling), spelling)] += counts[spelling]
    return merged


def _choices(name: str, counts: Counter[Any], chosen: set[Any]) -> Iterator[Choice]:
    rows = {"product": Product.objects, "platform": Platform.objects}
    names = dict(rows[name].values_list("pk", "name")) if name in rows else {}
    ranked = sorted(
        counts,
        key=lambda value: (not (value or value is False), -counts[value], str(names.get(value, value))),
    )
    if name == "severity":
        ranked.sort(key=severity_rank, reverse=True)
    elif name == "certainty":
        ranked.sort(key=list(CERTAINTIES).index)
    for value in ranked:
        if value is not None or name != "product":
            yield Choice(*_spelled(name, names.get(value, value)), counts[value], value in chosen)


def _spelled(name: str, value: Any) -> tuple[str, str]:
    if isinstance(value, bool):
        return ("yes", "Yes") if value else ("no", "No")
    if not value:
        return NONE, EVERY_PLATFORM_LABEL if name == "platform" else NOT_RECORDED
    if name == "qa":
        return value, str(QaState(value).label)
    if name == "certainty":
        return value, CERTAINTIES[value]
    return value, capfirst(value) if name in ("status", "resolution", "severity") else value
