"""Finds the releases that a thread says have the fix."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from kb.sources.addresses import URL
from kb.sources.mining.posts import Post

# Four numbers make a version here, unless they start as a private address does.
_VERSION = re.compile(
    r"(?<![\w./])v?(?!(?:10\.0|127\.0|172\.\d\d|192\.168|0\.0)\.\d+\.\d+\b|\d+\.\d+(?:[mµn]?s|[kKMGT]i?B)\b)"
    r"(\d{1,4}\.\d+(?:[.+~_-]?[a-zA-Z\d]{1,20}+){0,8})"
)
_DOT_IN_A_NUMBER = re.compile(r"\.(?<=\d\.)\d")  # Every version has one, and it is much quicker to find.
# Patterns read a sentence in which each version is replaced by this mark.
_V = "\0"
_LIST = rf"(?P<versions>{_V}(?:\+?(?: ?[,&/] ?|,? (?:and|or) )(?:\w+ ){{0,2}}{_V})*)"
_NAME = r"(?:(?!(?:but|by|when|if|after|from|to|with|in|on|and|is|was|commit|PR)\b)[\w.-]+:? \(?){0,5}?"
_IN = r"(?:in|into|with|on|for|since|from|as of|as part of|starting (?:with|in|from)|by|using|until)"
_DONE = r"fixed|resolved|addressed|solved|corrected|released|shipped|land(?:ed)?|backported|verified|went out"
_THIS = r"(?:it|this|that|the (?:\w+ )?(?:issue|problem|bug|error|crash))"
# These are the ways to say that versions have the fix: "fixed in 2.4", "2.4 has the fix" and so on.
_CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:{_DONE})\b(?: [\w#-]+){{0,4}}? {_IN}:? {_NAME}{_LIST}",
        rf"\b(?:fix|patch|PR|change)(?:es)?\b.{{0,60}}?\b(?:in|into|part of|with|on|from):? {_NAME}{_LIST}",
        rf"\b(?:fix(?:ed)?[ -](?:in[ -])?versions?|fixed in|fixed)(?:\(s\))?: ?{_LIST}",
        rf"{_LIST}\W*(?:(?:is|was|has been) (?:out|released)\W*)?"
        r"(?:(?:which|that|and|should|will|also|has) )*"
        rf"(?:(?:fix(?:e[sd])?|resolve[sd]?|solve[sd]?|addresse[sd]) {_THIS}"
        r"|(?:has|have|contains?|includes?|including|containing|with|ships?|carries) (?:the|a|this) fix)",
        rf"\b(?:confirm\w*|now|again)\b.{{0,30}}\bwork(?:s|ing)\b(?: \w+)? (?:in|with|on) {_NAME}{_LIST}",
        rf"\b(?:no longer \w+|is gone|works (?:now|again))(?: \w+){{0,2}} {_IN} {_NAME}{_LIST}",
        rf"\b(?:scheduled|planned|targeted|slated) (?:for|to) {_NAME}{_LIST}",
    )
]
_UPGRADE = re.compile(rf"(?i)\bup(?:grad|dat)(?:e|ing) to (?:version |at least )?{_LIST}")
_SAYS_FIXED = re.compile(r"(?i)\b(?:fixed|resolved|the fix)\b")
_DENIES = re.compile(r"(?i)(?:\bnot|n't|\bnever)\b(?!.*\buntil\b)|\bstill (?!exists|there)")
_IS_NO_CLAIM = re.compile(
    r"(?i)\?|\b(?:if|whether|hope\w*|wish|downgrad\w+|revert\w*|roll\w* back|older|introduc\w+|broke\w*"
    r"|regress\w+ (?:in|from|since)|supposed|please (?:fix|backport)|reproduc\w+"
    r"|(?:another|similar|different) \w+)\b"
    rf"|branch[ -]{_V}|{_V} branch"
)
_CLAUSE = re.compile(r"(?i);|,? (?:but|however|although|while) | - ")
_PASSED = re.compile(
    r"(?i)^\W*(?:\w+ ){0,2}?verified\b|\bverified (?:the |this )?fix|\bfix (?:is )?verified\b"
)
_NAMED_VERSION = re.compile(
    r"(?i)(?<![\w.])(?!(?:version|ver|build|with|and|the|using|from)\b)([a-z][\w.]{2,40}+)[ ,:]++"
    rf"(?:(?:version|ver|build)[ :]++)?{_VERSION.pattern}"
)
_READ_LENGTH = 10_000
_MOST_VERSIONS = 4


def find_fixed_versions(description: Post, comments: Sequence[Post]) -> list[str]:
    """The versions said to have the fix, in order.

    "Not fixed in 2.4" takes back an earlier "fixed in 2.4".
    """
    found: dict[str, None] = {}
    for comment in comments:
        claimed = []
        for words, versions in _clauses(comment):
            if _DENIES.search(words):
                found = {version: None for version in found if version not in versions}
            elif not _IS_NO_CLAIM.search(words):
                claimed += _claimed(words, versions, comment)
        found |= dict.fromkeys(claimed)
    if not found:
        found = dict.fromkeys(_tested_versions(description, comments))
    return list(found)[:_MOST_VERSIONS]


def _clauses(comment: Post) -> Iterator[tuple[str, list[str]]]:
    """Each clause that names versions, with a mark in place of each, and those versions."""
    for sentence in comment.sentences if _DOT_IN_A_NUMBER.search(comment.prose) else ():
        sentence = re.sub(r"[*`\[\]\0]|\(\)", "", URL.sub("", sentence))
        for clause in _CLAUSE.split(sentence):
            if versions := _VERSION.findall(clause):
                yield _VERSION.sub(_V, clause) + "?" * sentence.endswith("?"), versions


def _claimed(words: str, versions: list[str], comment: Post) -> list[str]:
    # "Upgrade to 2.4" is also what people say when they have no idea.
    says_fixed = comment.mentions("fix", "resolved") and _SAYS_FIXED.search(comment.prose)
    patterns = [*_CLAIMS, _UPGRADE] if says_fixed else _CLAIMS
    for found in (each for pattern in patterns if (each := pattern.search(words))):
        first = words.count(_V, 0, found.start("versions"))
        return versions[first : first + found["versions"].count(_V)]
    return []


def _tested_versions(description: Post, comments: Sequence[Post]) -> list[str]:
    """The version on which a tester verified the fix.

    Testers list a whole setup, so the product is taken to be the program that the rest of the thread names
    most.
    """
    for comment in (each for each in comments if each.mentions("verified")):
        if any(_PASSED.search(each) and not _DENIES.search(each[:30]) for each in comment.sentences):
            others = " ".join(
                each.text[:_READ_LENGTH] for each in (description, *comments) if each is not comment
            )
            counts = Counter(name.lower() for name, _ in _NAMED_VERSION.findall(others))
            listed = _NAMED_VERSION.findall(comment.prose[:_READ_LENGTH])
            name, version = max(listed, key=lambda each: counts[each[0].lower()], default=("", ""))
            return [version] if counts[name.lower()] else []
    return []
