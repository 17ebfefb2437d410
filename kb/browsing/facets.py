"""Counts the bugs behind each choice of each filter.

A choice's count ignores its own filter, so it is the length of the list that choosing only it gives.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count
from django.utils.text import capfirst

from kb.browsing.conditions import JoinedLines, count_by_platform
from kb.browsing.filters import BugFilter
from kb.browsing.vocabulary import CERTAINTIES, EVERY_PLATFORM_LABEL, NONE, plain_word, severity_rank
from kb.models import Platform, Product
from kb.models.browsing import EVERY_PLATFORM_ID, STATE_COLUMNS
from kb.models.verification import QaState
from kb.verdicts.cached_counts import cached

NOT_RECORDED = "Not recorded"
_SHOWN = ("product", "certainty", "platform", "component", *STATE_COLUMNS)
# These have few combinations, so the database groups by them. It joins the values of the others as text.
_GROUPED = ("product", *STATE_COLUMNS)
_JOINED = ("component", "platform", "certainty")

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
    counts = _count(found, chosen, [*_GROUPED, *(name for name in _JOINED if not chosen[name])])
    for name in filter(chosen.get, _JOINED):
        counts |= _count(found, chosen, [name])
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


def _count(found: BugFilter, chosen: dict[str, set[Any]], names: Sequence[str]) -> Counts:
    """Returns the counts of these filters, in one scan of the bugs that pass all the others."""
    columns = {"component": "component", "platform": "platforms", "certainty": found.certainty_of_each}
    joined = {f"each_{name}": JoinedLines(columns[name]) for name in names if columns.get(name)}
    # The index starts with the product, so grouping by it spares a sort.
    grouped = [name for name in _GROUPED if name in names or name == "product"]
    groups = found.without(names).values(*grouped).annotate(count=Count("*"), **joined)
    return cached(groups, _add_up, names, {name: chosen[name] for name in names if name in _GROUPED})


def _add_up(groups: Iterable[dict[str, Any]], names: Sequence[str], chosen: dict[str, set[Any]]) -> Counts:
    """Adds up the groups into each filter's counts.

    `chosen` has each grouped column's wanted values, if any.
    """
    counts: Counts = {name: Counter() for name in names}
    for group in groups:
        failed = [name for name, wanted in chosen.items() if wanted and group[name] not in wanted]
        for name in chosen:
            if not failed or failed == [name]:
                counts[name][group[name]] += group["count"]
        for name in _JOINED:
            if not failed and f"each_{name}" in group:
                counts[name].update((group[f"each_{name}"] or "").split("\n"))
    if "platform" in counts:
        counts["platform"] = count_by_platform(counts["platform"])
    return counts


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
