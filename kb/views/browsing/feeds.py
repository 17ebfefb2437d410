"""Any list as an Atom feed, in the order in which its bugs last changed in this base."""

import re
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape

from kb.browsing.conditions import of_bugs
from kb.browsing.filters import BugFilter
from kb.browsing.rows import rows_of
from kb.browsing.scans import scan
from kb.models.last_change import LastChange
from kb.views.browsing.downloads import facts_of, with_bug_filter

_ENTRIES = 50
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class PagedFeed(Atom1Feed):
    """Links to its older entries as RFC 5005 describes."""

    def add_root_elements(self, handler: Any) -> None:
        super().add_root_elements(handler)
        if self.feed["next_url"]:
            handler.addQuickElement("link", "", {"rel": "next", "href": self.feed["next_url"]})


@with_bug_filter
def feed(request: HttpRequest, found: BugFilter) -> HttpResponse:
    # A tracker's own time may lie years back, and a feed reader would then never show the change.
    changed = LastChange.column_for(found.viewer)
    (bug_ids,) = scan(found.qs, "bug")
    latest = LastChange.objects.filter(of_bugs(bug_ids))
    paginator = Paginator(latest.order_by(f"-{changed}", "-bug_id").values_list("bug", changed), _ENTRIES)
    paginator.count = len(bug_ids)
    page = paginator.get_page(request.GET.get("page"))
    cut = f"This feed is cut: entries {page.start_index():,} to {page.end_index():,} of {paginator.count:,}."
    atom = PagedFeed(
        title=_xml_text(found.description),
        link=_address(request, "browse"),
        description="",
        subtitle=f"{cut} The latest changes come first." if page.has_other_pages() else None,
        feed_url=request.build_absolute_uri(),
        next_url=page.has_next() and _address(request, "browse_atom", page=str(page.number + 1)),
        author_name="Known Bugs",
    )
    times = dict(page)
    for row in rows_of(times, found.viewer, found.verdict_version):
        atom.add_item(
            title=_xml_text(str(row.bug)),
            link=(address := request.build_absolute_uri(row.bug.get_absolute_url())),
            unique_id=address,
            description=escape(_xml_text(facts_of(row))),  # Readers take it for HTML.
            pubdate=row.bug.created,
            updateddate=times[row.bug.pk],
        )
    return HttpResponse(atom.writeString("utf-8"), atom.content_type)


def _address(request: HttpRequest, name: str, **paging: str) -> str:
    query = request.GET.copy()
    query.pop("page", None)
    query.update(paging)
    return request.build_absolute_uri(f"{reverse(name)}?{query.urlencode()}")


def _xml_text(text: str) -> str:
    return _NOT_XML.sub("", text)
