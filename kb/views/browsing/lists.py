"""The browse page."""

from typing import Any, NamedTuple
from urllib.parse import quote_plus

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from kb.browsing.facets import Choice, Facet
from kb.browsing.filters import BugFilter
from kb.browsing.forms import NEEDS
from kb.browsing.lists import PAGE_SIZE, list_bugs
from kb.browsing.vocabulary import NONE

_OPEN_CHOICES, _MOST_CHOICES = 8, 100
_IN_THE_FORM = ("q", "version", "sort")


class FacetLinks(NamedTuple):
    label: str
    open: list[tuple[Choice, str]]
    folded: list[tuple[Choice, str]]
    omitted: int


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    found = BugFilter(request.GET, request.user)
    kept = _changed(request.GET, **dict.fromkeys(_IN_THE_FORM, ()))
    context: dict[str, Any] = {
        "form": found.form,
        "kept": kept.lists(),
        "query": _changed(request.GET).urlencode(),
    }
    if not found.is_valid():
        context |= {"problems": found.problems, "mended": _without(request.GET, *found.errors)}
        return render(request, "browsing/browse.html", context, status=400)

    context |= list_context(found, request.GET)
    if (number := context["page"].number) != _page_number(request.GET):
        return redirect(f"{request.path}?{_changed(request.GET, page=[str(number)]).urlencode()}")
    context["notices"] = found.results.notices if found.results else []
    return render(request, "browsing/browse.html", context)


def list_context(found: BugFilter, query: QueryDict, page_size: int = PAGE_SIZE) -> dict[str, Any]:
    """Returns the context of one page of a list, with the links that narrow and widen it."""
    listed = list_bugs(found, number := _page_number(query), page_size)
    page = Paginator(range(listed.count), page_size).get_page(number)
    if page.number != number:
        listed = list_bugs(found, page.number, page_size)
    return {
        "query": _changed(query).urlencode(),
        "listed": listed,
        "page": page,
        "facets": [_links(facet, query) for facet in listed.facets if _narrows(facet)],
        "in_use": [
            (phrase, _without(query, name)) for name, phrase in found.in_use.items() if query.get(name)
        ],
        "product": found.chosen.get("product"),
        "has_products": any(len(facet.choices) > 1 for facet in listed.facets if facet.name == "product"),
        "version": found.verdict_version,
        "certainties": next(facet.choices for facet in listed.facets if facet.name == "certainty"),
    }


def _page_number(query: QueryDict) -> int:
    asked = query.get("page", "")
    return max(1, int(asked)) if asked.isdecimal() and len(asked) < 10 else 1


def _changed(query: QueryDict, **values: Any) -> QueryDict:
    """Returns the query for the first page, with these parameters replaced and the empty ones left out."""
    changed = QueryDict(mutable=True)
    for name, texts in (dict(query.lists()) | {"page": ()} | values).items():
        if texts := [text for text in texts if text]:
            changed.setlist(name, texts)
    return changed


def _without(query: QueryDict, *names: str) -> str:
    """Returns the query string without these filters, and without those that need them."""
    dropped = set(names)
    for dependant, needed in NEEDS.items():
        if dropped.intersection(needed):
            dropped.add(dependant)
    if not any(query.get(name) for name in {"version", "branch"} - dropped):
        dropped.add("certainty")
    return _changed(query, **dict.fromkeys(dropped, ())).urlencode()


def _narrows(facet: Facet) -> bool:
    return any(choice.is_chosen or choice.value != NONE for choice in facet.choices)


def _links(facet: Facet, query: QueryDict) -> FacetLinks:
    # A list has one product at most, so choosing another replaces it.
    chosen = [choice.value for choice in facet.choices if choice.is_chosen and facet.name != "product"]

    others = _changed(query, **{facet.name: chosen}).urlencode()

    def link(choice: Choice) -> tuple[Choice, str]:
        """Pairs a choice with the query string that adds it or, if it is chosen, takes it away."""
        if not choice.is_chosen:
            return choice, f"{others}&{facet.name}={quote_plus(choice.value)}".removeprefix("&")
        if values := [value for value in chosen if value != choice.value]:
            return choice, _changed(query, **{facet.name: values}).urlencode()
        return choice, _without(query, facet.name)

    first, rest = facet.choices[:_OPEN_CHOICES], facet.choices[_OPEN_CHOICES:]
    folded = [choice for choice in rest if not choice.is_chosen]
    return FacetLinks(
        facet.label,
        [link(choice) for choice in (*first, *(choice for choice in rest if choice.is_chosen))],
        [link(choice) for choice in folded[:_MOST_CHOICES]],
        len(folded[_MOST_CHOICES:]),
    )
