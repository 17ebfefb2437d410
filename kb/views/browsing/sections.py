"""Short lists on a page, each of which leads to the whole list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode

from kb.browsing.filters import BugFilter
from kb.browsing.rows import BugRow, bug_ids_of, rows_of
from kb.models.visibility import Viewer


@dataclass(frozen=True)
class Section:
    title: str
    query: str  # Selects the whole list, on the browse page and in its downloads.
    count: int
    rows: Sequence[BugRow]
    inferred: int = 0  # How many of the count are known issues only by inference.
    note: str = ""

    @property
    def recorded(self) -> int:
        return self.count - self.inferred


def query_of(**filters: Any) -> str:
    return urlencode({name: value for name, value in filters.items() if value}, doseq=True)


def filter_for(viewer: Viewer, **filters: Any) -> BugFilter:
    """Returns the filter for values that the page has already checked. Raises Http404 if they are invalid."""
    found = BugFilter(QueryDict(query_of(**filters)), viewer)
    if not found.is_valid():
        raise Http404(" ".join(found.problems))
    return found


def section(title: str, viewer: Viewer, most: int, **filters: Any) -> Section:
    found = filter_for(viewer, **filters)
    bug_ids = list(bug_ids_of(found.ordered())[:most])
    count = found.qs.count() if len(bug_ids) == most else len(bug_ids)
    return Section(title, query_of(**filters), count, rows_of(bug_ids, viewer, found.verdict_version))


def form_page(request: HttpRequest, name: str, form: Form, **context: Any) -> HttpResponse:
    """Renders a page that begins with a form. If the form has errors, the status is 400."""
    status = 400 if form.errors else 200
    return render(request, f"browsing/{name}.html", {"form": form, **context}, status=status)
