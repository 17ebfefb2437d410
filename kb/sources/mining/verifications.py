"""Reads what testers reported. An explicit result is a statement; what is only implied is a suggestion."""

import re
from collections.abc import Iterator
from typing import Any

from kb.records import VerificationRecord
from kb.sources.addresses import URL
from kb.sources.mining.builds import dated_builds, versions_in
from kb.sources.mining.posts import Post

_SUBJECT = (
    r"^\W*(?:(?:I|we|QE|QA|this|it|the|bug|issue|fix|is|was|has|have|been|now|also|successfully)(?:'ve)? )*"
)
_STATEMENTS = {
    "failed": re.compile(
        r"(?i)\b(?:verif(?:y|ied|ication)(?: has)? failed|failed (?:the )?(?:QA|QE|verification)|FailedQA)\b"
    ),
    "verified": re.compile(
        rf"(?i){_SUBJECT}(?:verified|verification (?:passed|succeeded)|tested and verified)"
        r"(?:\W*$| ?[-:,.!(]| (?:on|in|with|using|against|via|by|as fixed|fixed|and|it|this"
        r"|the (?:fix|bug|issue)|v?\d)"
        r"| that .*\b(?:fixed|fix works|no longer|resolved)\b)"
        r"|\b(?:mov(?:e|ed|ing)|mark(?:ed|ing)?|set(?:ting)?|chang(?:e|ed|ing))"
        r"(?: \w+){0,3} (?:to|as) \W?verified\b"
    ),
    "reproduced": re.compile(
        rf"(?i){_SUBJECT}(?:(?:can|could|able to) reproduce|reproduced)(?: \w+){{0,2}} (?:on|in|with|using)\b"
    ),
}
_UNSETTLED = re.compile(
    r"(?i)\?|\b(?:not|cannot|never|unable to|to be|will|would|should|can be|please"
    r"|once|until|before|if|when|let's)(?: \w+){0,6} (?:verif|mov|mark|set|chang|reproduce[ds]? on)"
    r"|n't (?:\w+ ){0,3}(?:verif|mov|mark)|pre-?merge"
)
_PERSISTS = re.compile(
    r"(?i)\bstill (?:\w+ ){0,2}(?:fail|reproduc|see|occur|happen|present|exist|broken|hit|get|there)"
    r"|(?:\bnot|n't) (?:fixed|fix|work|working)\b"
)
_UPGRADED_FROM = re.compile(r"\bfrom v?\d\S*")
_IN_CI = re.compile(r"(?i)\bCI\b")
_FAULTS = r"(?:errors?|occurrences?|hits?|failures?|issues?|matches|instances?)"
_NO_HITS = re.compile(
    rf"(?i)(?:\b(?:no|zero|not (?:found|seen?))|n't (?:find|seen?)) (?:\w+ ){{0,3}}{_FAULTS}"
)
_HIT_AGAIN = re.compile(
    rf"(?i)\b(?:found|saw|seen|hit) (?:\w+ )?same {_FAULTS}|\b(?:hit|seen|happened) .*again\b"
)
_WINDOW = re.compile(r"\b(\d{1,3}) ?(h|hours?|d|days?|weeks?)\b|maxAge=(\d{1,5})(h)")
_HOURS = {"h": 1, "d": 24, "w": 168}
_PASSED = re.compile(
    r"(?i)\b(?:install(?:ation)? complete|build success|succeeded|successfully|all tests passed"
    r"|works (?:now|fine))|\b(?-i:PASS(?:ED)?)\b"
)
_HINT = re.compile(r"(?i)verif|reproduc|still|fixed|failed ?Q|\bCI\b")
_STEPS_LENGTH = 500


def find_verifications(post: Post, *, follows_fix: bool) -> list[VerificationRecord]:
    if not (
        post.mentions("verif", "reproduc", "still", "fixed", "failed", "ci") and _HINT.search(post.prose)
    ):
        return []
    found: list[dict[str, Any]] = []
    previous = None
    for sentence in post.sentences:
        finding = _finding(sentence, follows_fix=follows_fix)
        if finding and previous and finding["result"] == previous["result"]:
            # "Verified. No such errors in CI." reports one test.
            previous |= {name: value for name, value in finding.items() if not previous.get(name)} | {
                "steps": f"{previous['steps']} {finding['steps']}"[:_STEPS_LENGTH],
                "suggested": previous["suggested"] and finding["suggested"],
            }
        elif previous and not finding and _PERSISTS.search(sentence):
            # "Verified on 2.4.2. It still fails." only means that it was tested.
            previous |= {"result": _recurrence(follows_fix), "suggested": True}
        else:
            found += [finding] if finding else []
            previous = finding
    if len(found) == 1:
        # If a comment reports only one result, its whole text describes that test.
        found[0]["build"] = found[0]["build"] or _only_build(post)
        found[0]["evidence_links"] = _links(post.prose)
        if found[0].get("method") == "ci_search":
            found[0]["window_hours"] = found[0]["window_hours"] or _window(" ".join(_links(post.prose)))
    return [_record(post, **finding) for finding in found]


def passing_run(post: Post) -> Iterator[VerificationRecord]:
    """A suggested verification, for a log that shows a build working and was posted with no verdict."""
    if _PASSED.search(post.text) and (build := _only_build(post)):
        yield _record(post, result="verified", method="manual", build=build, suggested=True)


def _finding(sentence: str, *, follows_fix: bool) -> dict[str, Any] | None:
    """The fields of the test that one sentence reports, or None if it reports none."""
    words = _UPGRADED_FROM.sub("", URL.sub("", sentence))
    if _UNSETTLED.search(words):
        return None
    cue = re.search(r"(?i)verif|reproduc|still|$", words)
    builds = dated_builds(words) or versions_in(words[cue.start() if cue else 0 :]) or versions_in(words)
    finding = {
        "build": "".join(builds[:1]),
        "steps": sentence[:_STEPS_LENGTH],
        "evidence_links": _links(sentence),
    }
    result = next((name for name, statement in _STATEMENTS.items() if statement.search(words)), "")
    if _PERSISTS.search(words) and result != "failed":
        is_report = result or (builds and "still" in words.lower())
        return finding | {"result": _recurrence(follows_fix), "suggested": True} if is_report else None
    if _IN_CI.search(words) and _NO_HITS.search(words):
        search = {"method": "ci_search", "hits": 0, "window_hours": _window(words)}
        return finding | search | {"result": "verified", "suggested": result != "verified"}
    if _IN_CI.search(words) and _HIT_AGAIN.search(words):
        search = {"method": "ci_search", "window_hours": _window(words)}
        return finding | search | {"result": _recurrence(follows_fix), "suggested": True}
    return finding | {"result": result, "suggested": False} if result else None


def _recurrence(follows_fix: bool) -> str:
    """The result for a bug that was met: a failed test if a fix came before, and otherwise a reproduction."""
    return "failed" if follows_fix else "reproduced"


def _only_build(post: Post) -> str:
    """The build that a comment names, or "" if it names several: it may be comparing broken with fixed."""
    labelled = re.findall(r"(?im)^[^\w\n]*+(?:\w++ )?(?:version|build)(?: is|:)?\s++(\S+)", post.text)
    builds = dated_builds(post.text) or list(set(versions_in(" ".join(labelled))))
    return builds[0] if len(builds) == 1 else ""


def _links(text: str) -> list[str]:
    return [url for url in URL.findall(text) if len(url) <= 2000][:10]


def _window(text: str) -> int | None:
    if not (found := _WINDOW.search(text)):
        return None
    return int(found[1] or found[3]) * _HOURS[(found[2] or found[4])[0]]


def _record(post: Post, **fields: Any) -> VerificationRecord:
    return VerificationRecord(tester=post.author, performed=post.created, **post.origin, **fields)
