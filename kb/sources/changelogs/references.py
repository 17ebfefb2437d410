"""Finds the bugs that an entry of a changelog fixes, and the changes that it ships. A mention is neither."""

import re
from collections.abc import Iterator

from kb.sources.addresses import ISSUE_KEY, URL, Site, bug_page
from kb.sources.changelogs.outline import Note
from kb.sources.mining.fixes import change_key

# A link's words may be a number in another repository, so only its address counts.
_LINK = re.compile(rf"\[[^\[\]]{{0,200}}\]\(({URL.pattern})\)|`[^`<]{{0,200}}<({URL.pattern})>`_+")
_CODE = re.compile(r"(?<!:)(`{1,2})[^`]+\1")
# This takes an address, "PR 12", "!12", "#12", "owner/name#12", "bug 12" or a key such as WID-12.
_REFERENCE = re.compile(
    rf"(?P<url>{URL.pattern})"
    r"|(?:\b(?i:PR|pull request):? ?#?|:(?:pr|pull):`#?)(?P<pull>\d+)\b"
    r"|(?:(?<![\w!])!|\bMR !?)(?P<merge_request>\d+)\b"
    r"|(?:(?<![\w/&-])(?P<project>[\w.-]+/[\w./-]+)?#|\b(?i:gh-|(?:bug|issue|ticket|(?:rh)?bz) ?[:#]? ?)"
    r"|:(?:issue|bug|ticket|gh):`#?)(?P<number>\d+)\b(?!\.\d)"
    rf"|\b(?P<key>{ISSUE_KEY.pattern})\b"
)
_FIXES_HEADING = re.compile(r"(?i)fix|\bbugs?\b|\bresolved\b|\bdefects?\b|\bregressions?\b|\bsecurity\b")
_OPEN_HEADING = re.compile(
    r"(?i)\b(?:known|open|unresolved|outstanding) (?:issue|bug|problem|limitation)|\brevert"
)
_SAYS_IT_FIXES = re.compile(
    r"(?i)^\W*+(?:[^:\]]{1,40}[:\]]\W*+)??(?:(?:bug ?|hot)?fix(?:e[sd])?|resolve[sd]|correct(?:s|ed)"
    r"|prevent(?:s|ed)?)\b(?!-)"
    r"|\b(?:fix(?:e[sd]|ing)?|resolve[sd]) (?:an?|the) (?:\w+ ){0,2}(?:bug|issue|crash|panic|regression"
    r"|error|race)"
    r"|\bno longer (?:crash|panic|fail|hang|leak)"
)
_LEAVES_IT_OPEN = re.compile(
    r"(?i)\b(?:remains?|still|stays?|left) (?:open|unfixed|unresolved)"
    r"|\bpartial(?:ly)? (?:fix|address|resolv)"
    r"|(?:\bnot|n't) (?:yet |fully )?(?:fix|resolve|close)|^\W*(?:\S+ )?(?:revert|known issue)"
    r"|\bwill be fixed"
)
_CLOSES = re.compile(
    r"(?i)(?<!\bto )\b(?:fix(?:e[sd]|ing)?(?: for)?|close[sd]?|resolve[sd]?)\W*(?:issues?\W*)?$"
)
_ONLY_MENTIONS = re.compile(
    r"(?i)\b(?:(?:introduced|added|caused|broken?|regress(?:ion|ed)|changes?) (?:in|by|from|with)|since|after"
    r"|related(?: to)?|see also|similar to|follow[ -]?up (?:to|of|for)|part of|towards?|tracked (?:in|by|at)"
    r"|(?:work ?around|mitigat\w+|tests?)(?: for)?|revert\w*|unlike)\W*$"
)
_JOINS_A_LIST = re.compile(r"\s*(?:,|&|and|, and)?\s*")


def named_keys(note: Note) -> list[str]:
    return ISSUE_KEY.findall(note.text)


def shipped_by(note: Note, site: Site, key_prefix: str = "") -> Iterator[str]:
    """The ids of the tracker's bugs that the entry fixes, and of its changes, such as `pull/12`.

    A change has shipped whatever it is listed under. The tracker tells which bug it fixes.
    Of keys such as WID-12, only those with `key_prefix` count: the others are other projects'.
    """
    text = _CODE.sub("code", _LINK.sub(lambda link: f" {link[1] or link[2]} ", note.text))
    words = _REFERENCE.sub("", text)
    if _LEAVES_IT_OPEN.search(words) or any(map(_OPEN_HEADING.search, note.headings)):
        return
    is_fix = bool(_SAYS_IT_FIXES.search(words) or any(map(_FIXES_HEADING.search, note.headings)))
    end, lead_in = 0, ""
    for reference in _REFERENCE.finditer(text):
        between = text[end : reference.start()]
        # In "fixes #1, #2" the verb holds for both.
        lead_in = lead_in if end and _JOINS_A_LIST.fullmatch(between) else between[-60:]
        end = reference.end()
        if not _ONLY_MENTIONS.search(lead_in):
            bug, change = _meant(reference, site)
            is_own = bug.isdigit() or bug.rpartition("-")[0] == key_prefix
            yield from filter(None, [change, bug if is_own and (is_fix or _CLOSES.search(lead_in)) else ""])


def _meant(reference: re.Match[str], site: Site) -> tuple[str, str]:
    """The bug and the change that a reference may name. On GitHub, #12 can be either."""
    if url := reference["url"]:
        if (change := change_key(url)) and site.names(change.tracker):
            return "", change.id
        page = bug_page(url)
        if not (page and site.names(page.site.name)):
            return "", ""
        return page.id, f"pull/{page.id}" if page.kind == "github" else ""
    if number := reference["number"]:
        is_own = not reference["project"] or site.name.endswith(reference["project"].lower())
        return (number, f"pull/{number}") if is_own else ("", "")
    if reference["key"]:
        return reference["key"], ""
    return "", f"pull/{reference['pull']}" if reference[
        "pull"
    ] else f"merge_requests/{reference['merge_request']}"
