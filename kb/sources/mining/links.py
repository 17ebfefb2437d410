"""Reads notices of duplicates and clones, and links to related bugs."""

import re
from collections.abc import Iterator

from kb.records import LinkRecord, Record
from kb.sources.addresses import ISSUE_KEY, URL, bug_page
from kb.sources.mining.posts import Post

_BUG = rf"\W{{0,3}}(?:(?P<url>{URL.pattern})|(?i:bug|issue|bz)?[ #]*(?P<id>(?-i:{ISSUE_KEY.pattern})|\d+)\b)"
_NOTICES = {
    "duplicated_by": re.compile(r"\*\*\* Bug (?P<url>)(?P<id>\d+) has been marked as a duplicate of this"),
    "duplicate_of": re.compile(rf"(?i:\bdup(?:e|licate)? of){_BUG}"),
    "backport_of": re.compile(rf"(?i:\b(?:created as|this is) a (?:clone|backport) of){_BUG}"),
    "related": re.compile(rf"(?i:\b(?:related(?: to| bug| issue)?|see also|similar to)){_BUG}"),
}
_DENIES = re.compile(r"(?i)(?:\bnot|n't) (?:\w+ ){0,3}(?:dup|related)")
QUOTED_ORIGINAL = "--- Additional comment from"


def find_links(post: Post, record: Record) -> Iterator[LinkRecord]:
    if not post.mentions("dup", "clone", "backport", "related", "see also", "similar"):
        return
    for sentence in post.sentences:
        if sentence.startswith(QUOTED_ORIGINAL):
            return
        for kind, notice in _NOTICES.items():
            for found in notice.finditer("" if _DENIES.search(sentence) else sentence):
                if (link := _link(kind, found)) and (link.id != record.id or link.tracker):
                    yield link.but(suggested=_is_doubtful(link, sentence, record), **post.origin)


def _link(kind: str, found: re.Match[str]) -> LinkRecord | None:
    if found["url"]:
        page = bug_page(found["url"])
        return page and LinkRecord.model_validate({"kind": kind, "tracker": page.site.name, "id": page.id})
    # "Related to 3 retries" names no bug.
    is_marked = not found["id"].isdigit() or re.search(r"(?i)#|bug|issue|bz|\d{5}", found[0])
    return LinkRecord.model_validate({"kind": kind, "id": found["id"]}) if is_marked else None


def _is_doubtful(link: LinkRecord, sentence: str, record: Record) -> bool:
    if link.kind == "backport_of":
        # Bugs are also cloned for other components. A backport depends on its original.
        needs = [other.id for other in record.links if other.kind == "depends_on"]
        return link.id not in needs and "backport" not in sentence.lower()
    if link.kind != "duplicate_of":
        return False
    # A bug may have been reopened, or marked as a duplicate of another since.
    originals = [other.id for other in record.links if other.kind == link.kind and not other.suggested]
    if originals or "duplicate" in record.resolution.lower():
        return bool(originals and link.id not in originals) or "?" in sentence
    is_notice = re.match(r"(?i)\W*(?:this bug has been marked|duplicate of|clos\w+ (?:this )?as)", sentence)
    return not (
        is_notice and record.status.lower() in ("", "closed") and record.resolution in ("", "not planned")
    )
