"""Links between bugs: which bug a person means, and which links make no sense."""

from urllib.parse import urlsplit

from django.urls import Resolver404, resolve

from kb.editing.refusals import RefusedError
from kb.families import all_originals
from kb.models import Bug, User
from kb.records import BugKey, LinkRecord
from kb.sources.addresses import bug_page


def find_bug(text: str, near: Bug, user: User) -> BugKey:
    """Returns the bug with this id or at this address. A tracker's page need not be in the base."""
    bugs = Bug.objects.visible_to(user).only("tracker", "external_id")
    if "://" not in text:
        found = list(bugs.filter(external_id__in={text, text.upper(), text.removeprefix("#")}))
        found = [bug for bug in found if bug.tracker == near.tracker] or found
    elif page := bug_page(text):
        return page.key
    else:
        found = list(bugs.filter(pk=_page_number(text)))
    if len(found) > 1:
        raise RefusedError(
            "Several trackers have a bug with that id. Paste the address of its page.", "other"
        )
    if not found:
        raise RefusedError("No bug has that id or address.", "other")
    return found[0].key


def _page_number(url: str) -> int:
    try:
        page = resolve(urlsplit(url).path.rstrip("/") + "/")
    except (Resolver404, ValueError):
        return 0
    return int(page.kwargs["pk"]) if page.url_name == "bug" else 0


def checked_link(origin: BugKey, link: LinkRecord, user: User) -> LinkRecord:
    """Returns the link as it should be stored: one to a restricted bug is restricted too."""
    target = BugKey(link.tracker or origin.tracker, link.id)
    if target == origin:
        raise RefusedError("A bug cannot be linked to itself.", "other")
    if link.kind in ("duplicate_of", "duplicated_by"):
        duplicate, original = (origin, target) if link.kind == "duplicate_of" else (target, origin)
        if duplicate in all_originals(original):
            raise RefusedError(f"{original.id} is a duplicate of {duplicate.id}. Undo that first.", "other")
    restricted_target = Bug.objects.visible_to(user).filter(
        tracker=target.tracker, external_id=target.id, restricted=True
    )
    return link.but(tracker=target.tracker, restricted=link.restricted or restricted_target.exists())
