"""Finds bugs by the ids, errata and addresses that people write."""

import re
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import unquote

from django.db.models import Q

from kb.families import FAMILY_KINDS
from kb.models import Bug, BugErratum, BugFix, BugLink, Erratum
from kb.models.history import MergedBug
from kb.models.prepared import listed
from kb.models.visibility import Viewer
from kb.sources.addresses import bug_page, is_unnamed

_LONGEST = 500
_KIND = r"(?:bug|bugzilla|bz|rhbz|bsc|boo|lp|gh|issue|ticket|jira|erratum|errata|advisory)"
# "rhbz#123", "Bug 123", "bz123", "owner/name#123", "#123" and "erratum RHSA-2022:6103".
_NAME = re.compile(
    rf"(?i)(?:(?P<kind>{_KIND})(?:(?: id| no\.?)?[ #:]+|-?(?=\d))|(?P<project>[\w./-]*) ?# ?)?(?P<id>\S+)"
)
# This matches a web address, with or without its scheme, and drops any fragment.
_ADDRESS = re.compile(
    r"(?i)(?P<scheme>https?://)?(?P<page>(?P<host>[\w-]+(?:[.:][\w-]+)+)/[^\s#]*?)/?(?:#\S*)?"
)
# Among other words, "#12" or a bare number may be a build or a count, so a name must say what it is.
_MENTION = re.compile(
    rf"(?i)(?<![\w./-])(?:https?://\S+|{_KIND}(?: ?# ?\d+|[ :-]*\d{{3,}})"
    r"|[\w.-]+/[\w.-]+#\d+|[a-z]+-\d{4}:\d+)(?![\w-]|[.:]\d)"
)
_MOST_MENTIONS = 5
_TAB_OF_A_CHANGE = re.compile(r"(?<=\d)/(?:files|changes|commits|checks|diffs)$")
_ERRATUM_NUMBER = re.compile(r"(?:[A-Za-z]+-)?(\d{4}:\d+)(?:-\d+)?")
_ABBREVIATIONS = {"rhbz": "redhat", "bsc": "suse", "boo": "suse", "lp": "launchpad", "gh": "github"}


def bare_name(text: str) -> str:
    """The id in "bug #123" and the like, or "" if the text names no bug."""
    name = _NAME.fullmatch(_trimmed(text))
    return name["id"] if name and name["id"] != name[0] and any(map(str.isdigit, name["id"])) else ""


def named_bugs(text: str, viewer: Viewer, as_of: datetime | None = None) -> list[int]:
    """The bugs that have this id or address, or that the erratum or fix of this name or address covers."""
    text = _trimmed(text)
    if len(text) > _LONGEST:
        return []
    if address := _ADDRESS.fullmatch(text):
        found = list(_at_address(address, viewer))
    elif name := _NAME.fullmatch(text):
        tracker = _ABBREVIATIONS.get((name["kind"] or "").lower()) or (name["project"] or "").lower()
        rows = list(_with_id({text, name["id"]}, viewer))
        # Two trackers may both have this number. The hint chooses between them.
        hinted = [row for row in rows if tracker in row[1].lower()]
        found = [bug_id for bug_id, _ in hinted or rows] + _covered_by(name["id"], viewer)
    else:
        return []
    bugs = Bug.objects.visible_to(viewer).filter(pk__in=listed(found))
    if as_of:
        bugs = bugs.exclude(created__gt=as_of)
    visible = set(bugs.values_list("pk", flat=True)) if found else set()
    return [bug_id for bug_id in dict.fromkeys(found) if bug_id in visible]


def mentioned_bugs(text: str, viewer: Viewer, as_of: datetime | None) -> tuple[list[int], str]:
    """The bugs that a sentence names, and the rest of the sentence."""
    found: list[int] = []
    for mention in _MENTION.findall(text)[:_MOST_MENTIONS]:
        if bug_ids := named_bugs(mention, viewer, as_of):
            found += bug_ids
            text = text.replace(mention, " ", 1)
    return list(dict.fromkeys(found)), text


def _trimmed(text: str) -> str:
    return " ".join(text.split()).strip("()[]<>,.;?`'")


def _with_id(names: set[str], viewer: Viewer) -> Iterator[tuple[int, str]]:
    """Each bug that is known by one of these ids, with the tracker that gave it."""
    named = Q(external_id__in={spelling for name in names for spelling in (name, name.upper(), name.lower())})
    yield from Bug.objects.visible_to(viewer).filter(named).order_by("pk").values_list("pk", "tracker")
    merged = MergedBug.objects.filter(named, into__in=Bug.objects.visible_to(viewer).values("pk"))
    yield from merged.values_list("into", "tracker")
    links = BugLink.objects.visible_to(viewer).filter(named, kind__in=FAMILY_KINDS, suggested=False)
    yield from links.values_list("bug", "tracker")


def _at_address(address: re.Match[str], viewer: Viewer) -> Iterator[int]:
    """The bugs whose page, erratum or fix is at this address."""
    place = _TAB_OF_A_CHANGE.sub("", address["page"])
    urls = [f"{scheme}://{place}{end}" for scheme in ("https", "http") for end in ("", "/")]
    last = unquote(re.split("[/=]", place)[-1])
    page = bug_page(urls[0])
    site, name = (page.site.name, page.id) if page else (address["host"].lower(), last)
    rows = list(_with_id({name}, viewer))
    own = Bug.objects.filter(pk__in=listed([bug_id for bug_id, _ in rows]))
    urls_of = dict(own.values_list("pk", "url"))
    for bug_id, tracker in rows:
        # A bug from a file may not say which tracker it came from.
        is_unplaced = page and is_unnamed(tracker) and not urls_of[bug_id]
        if tracker.lower() == site or f"//{site}/" in urls_of[bug_id].lower() or is_unplaced:
            yield bug_id
    yield from _covered_by(last, viewer)
    yield from BugFix.objects.visible_to(viewer).filter(fix__url__in=urls).values_list("bug", flat=True)


def _covered_by(name: str, viewer: Viewer) -> list[int]:
    """The ids of the bugs that the erratum of this name fixes."""
    named = Q(name__in=Erratum.objects.visible_to(viewer).spellings([name]).values())
    # People leave out "RHSA-", and an advisory keeps its number when it turns from RHBA into RHSA.
    if number := _ERRATUM_NUMBER.fullmatch(name):
        is_exact = Erratum.objects.visible_to(viewer).filter(named).exists()
        named = (
            named
            if is_exact
            else Q(name__iendswith=f"-{number[1]}", name__istartswith=name[:2].strip("0123456789"))
        )
    rows = BugErratum.objects.visible_to(viewer).filter(erratum__in=Erratum.objects.filter(named))
    return [bug_id for bug_id in rows.values_list("bug", flat=True) if bug_id]
