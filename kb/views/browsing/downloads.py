"""Any list as CSV, and as Markdown for release notes."""

from collections.abc import Callable, Iterator
from functools import wraps

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.http import require_safe

from kb.batches import batched
from kb.browsing.csv_rows import table_of
from kb.browsing.filters import BugFilter
from kb.browsing.rows import BugRow, all_rows
from kb.report.markdown import escaped, link
from kb.views.spreadsheets import csv_response


def with_bug_filter(
    download: Callable[[HttpRequest, BugFilter], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    @require_safe
    @wraps(download)
    def view(request: HttpRequest) -> HttpResponseBase:
        found = BugFilter(request.GET, request.user)
        if not found.is_valid():
            return HttpResponse("\n".join([*found.problems, ""]), "text/plain; charset=utf-8", status=400)
        return download(request, found)

    return view


@with_bug_filter
def spreadsheet(request: HttpRequest, found: BugFilter) -> HttpResponseBase:
    return csv_response("bugs.csv", table_of(found.ordered(), found.viewer, found.verdict_version))


@with_bug_filter
def release_notes(request: HttpRequest, found: BugFilter) -> HttpResponseBase:
    def lines() -> Iterator[str]:
        yield f"## {escaped(found.description)}\n\n"
        for row in all_rows(found.ordered(), found.viewer, found.verdict_version):
            address = row.bug.url or request.build_absolute_uri(row.bug.get_absolute_url())
            facts = f" ({escaped(facts)})" if (facts := facts_of(row)) else ""
            yield f"- {link(row.bug.external_id, address)}: {escaped(row.bug.title)}{facts}\n"

    chunks = map("".join, batched(lines()))  # Each chunk costs a write to the socket.
    return StreamingHttpResponse(chunks, content_type="text/markdown; charset=utf-8")


def facts_of(row: BugRow) -> str:
    facts = [
        "restricted" * row.bug.restricted,
        ", ".join(row.platforms),
        row.verdict.label if row.verdict else "",
        f"fixed in {', '.join(row.fixed_in)}" if row.fixed_in else "",
        ", ".join(row.errata),
    ]
    return "; ".join(filter(None, facts))
