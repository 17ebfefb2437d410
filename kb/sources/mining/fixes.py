"""Tells links to a fix from links that are only mentioned."""

import re
from collections.abc import Iterator

from kb.records import BugKey, FixRecord
from kb.sources.addresses import URL
from kb.sources.mining.posts import Post

_CHANGE = re.compile(
    r"https?://[^?#]+?/(?:(?:pulls?|merge_requests|pull-requests|\+)/\d+|commits?/[0-9a-f]{7,40})\b"
    r"|https?://[^/]*(?:gerrit|review)[^/]*/(?:#/)?(?:c/)?\d+"
    r"|https?://.+[?;&](?:id|h)=[0-9a-f]{40}\b|https?://.+/rev/[0-9a-f]{12,40}\b"
)
_REQUEST = re.compile(r"https?://([^?#]+?)(?:/-)?/((?:pull|merge_requests)/\d+)\b")
# Patterns read a sentence in which each address is replaced by this mark.
_LINK = "\0"
_REPAIRED = "fixed|resolved|solved|addressed|corrected|closed|merged|landed|committed|pushed"
_BROUGHT_IN = "incorporated|vendored|backport(?:ed)?|cherry-?picked|pulled in|picked up|bump(?:ed)?"
_FIXES = re.compile(
    rf"""(?ix)
      \b(?:{_REPAIRED}|{_BROUGHT_IN})\b (?:.*\b(?:in|by|with|via|on|at|as|here|upstream|see)\b|\W*{_LINK})
    | \b(?:fix|patch|backport)(?:es)?\b
      (?:.*\b(?:is|are|was|here)\b|(?:\ (?:PR|MR|in|at|upstream))*\W*{_LINK})
    | {_LINK}.{{0,40}}\b(?:fix(?:es|ed)?|resolve[sd]?|addresse[sd]|merged|landed)\b
    """
)
_PROPOSES = re.compile(
    rf"(?i)\b(?:opened|submitted|posted|sent|proposed|created|filed)\b|^\W*(?:PR|MR)\W*{_LINK}"
)
_DOUBTS = re.compile(
    r"(?i)\b(?:should|will|would|may|might|could|can|maybe|perhaps|possibl[ey]|probably|likely|hope(?:fully)?"
    r"|think|believe|if|once|when|proposed|potential|candidate|tentative|partial(?:ly)?|pending|review|WIP)\b"
)
_DENIES = re.compile(
    r"(?i)\b(?:not|never|no(?! longer)|still|but|despite|even with|supposed?|attempt\w*|tried|unrelated"
    r"|similar|another|different|introduc\w+|caused|broke\w*|regress(?:ed|ion (?:from|of|in))|bisect\w*"
    r"|reverted|abandoned|stems? from)\b|n['\u2019]t\b|\?"
)
_FOOTNOTE = re.compile(rf"\[(\d+)\]:? ?({URL.pattern})")
_NOTE_LENGTH = 300


def change_url(url: str) -> str | None:
    """The address of the commit or pull request that this one points into."""
    found = _CHANGE.match(url[:2000])
    return found[0] if found else None


def change_key(url: str) -> BugKey | None:
    """A pull request as release notes name it: its repository, and `pull/12` or `merge_requests/12`."""
    found = _REQUEST.match(url[:2000])
    return BugKey(found[1].lower(), found[2]) if found else None


def find_fixes(post: Post) -> Iterator[FixRecord]:
    if "://" not in post.text:
        return
    footnotes = dict(_FOOTNOTE.findall(post.prose))
    for sentence in post.sentences:
        sentence = re.sub(
            r"\[(\d+)\]", lambda mark: footnotes.get(mark[1], ""), _FOOTNOTE.sub(r"\2", sentence)
        )
        changes = list(filter(None, map(change_url, URL.findall(sentence))))
        words = URL.sub(_LINK, sentence)
        if not changes or _DENIES.search(words):
            continue
        is_stated = bool(_FIXES.search(words))
        if not (is_stated or (_PROPOSES.search(words) and not post.is_description)):
            continue
        note = " ".join(words.replace(_LINK, "…").split())[:_NOTE_LENGTH]
        for url in dict.fromkeys(changes):
            yield FixRecord(
                url=url,
                upstream="upstream" in words.lower() and not re.search(_BROUGHT_IN, words, re.IGNORECASE),
                note=note,
                suggested=not is_stated or post.is_description or bool(_DOUBTS.search(words)),
                **post.origin,
            )
