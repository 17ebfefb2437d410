"""Makes a plain record of a tracker's report and what the base already holds of that bug.

Sources are partial: a CSV list has no comments, a file of comments has no fields. So the whole thread
is put together first, and mined afresh.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from kb.logs.symptoms import find_symptoms
from kb.records import CommentRecord, Record, SymptomRecord
from kb.redaction.redact import redact
from kb.sources.entries import UNNUMBERED, TrackerReport
from kb.sources.mining.advice import ADVICE, source_of
from kb.sources.mining.fixes import find_fixes
from kb.sources.mining.posts import Post
from kb.sources.mining.thread import with_mined_facts

_CONTEXT = ("title", "body", "product", "status", "resolution", "qa_contact", "environment")
_VERSIONS = ("affects", "fixed_in", "targets", "platforms")
_FACTS = ("symptoms", "fixes", "links", "errata")
# Some exports give times without a zone.
_WIDEST_ZONE = timedelta(hours=14)


def updated(stored: Record | None, report: TrackerReport) -> Record:
    """The record to store, given the bug as the base holds it, if it does."""
    report = _with_reporter_marked(report).rewritten(redact)
    fields = {name: getattr(report, name) for name in report.model_fields_set & set(Record.model_fields)}
    if stored and _is_outdated(report, stored):
        fields = {name: value for name, value in fields.items() if not getattr(stored, name)}
    if "body" in fields:
        signatures = [each for each in stored.symptoms if each.required or each.pattern] if stored else []
        fields["symptoms"] = [*signatures, *(SymptomRecord(text=text) for text in find_symptoms(report.body))]
    if stored:
        if report.adds_versions:
            fields |= {name: (*getattr(stored, name), *getattr(report, name)) for name in _VERSIONS}
        comments = _whole_thread(stored, report)
        fields = _carried_over(stored, report, comments) | fields | {"comments": comments}
    return with_mined_facts(Record.model_validate(fields | {"id": report.id, "tracker": report.tracker}))


def _with_reporter_marked(report: TrackerReport) -> TrackerReport:
    if not (report.reporter and report.comments):
        return report
    marked = (
        each.but(role="reporter") if each.author == report.reporter and not each.role else each
        for each in report.comments
    )
    return report.model_copy(update={"comments": tuple(marked)})


def _is_outdated(report: TrackerReport, stored: Record) -> bool:
    """Whether the report comes from an export that is clearly older than the stored bug."""
    return bool(report.updated and stored.updated and stored.updated - report.updated > _WIDEST_ZONE)


def _carried_over(stored: Record, report: TrackerReport, comments: Sequence[CommentRecord]) -> dict[str, Any]:
    """The stored fields that mining needs, without the facts that it will find again in the thread."""
    fields = {name: getattr(stored, name) for name in (*_CONTEXT, *_VERSIONS)}
    keys = {comment.key for comment in comments}
    described = set(find_fixes(Post(stored.body)))
    for name in _FACTS:
        fields[name] = [
            fact for fact in getattr(stored, name) if not (fact.source in keys or fact in described)
        ]
    is_whole = report.has_all_comments and not _is_outdated(report, stored)
    stale = keys | {""} if is_whole else {comment.key for comment in comments if comment.restricted}
    return fields | {name: text for name in ADVICE if source_of(text := getattr(stored, name)) not in stale}


def _whole_thread(stored: Record, report: TrackerReport) -> list[CommentRecord]:
    """The tracker's stored and arriving comments. Those written in Known Bugs are left to the writer."""
    held = {each.key: each for each in stored.comments if each.key.removeprefix(UNNUMBERED).isdigit()}
    arriving = _under_held_keys(report.comments, held)
    is_outdated = _is_outdated(report, stored)
    thread = dict(held)
    for key, comment in arriving.items():
        newest = held.get(key, comment) if is_outdated else comment
        thread[key] = newest.but(restricted=comment.restricted or held.get(key, comment).restricted)
    for key in held.keys() - arriving.keys() if report.has_all_comments else ():
        comment = held[key]
        if key.startswith(UNNUMBERED):
            del thread[key]
        elif report.updated and comment.created and comment.created <= report.updated:
            # A tracker shows neither a deleted comment nor, to most accounts, one that was made private.
            thread[key] = comment.but(restricted=True)
    is_dated = all(comment.created for comment in thread.values())
    return sorted(thread.values(), key=lambda comment: str(comment.created) if is_dated else "")


def _under_held_keys(
    comments: Sequence[CommentRecord], held: dict[str, CommentRecord]
) -> dict[str, CommentRecord]:
    """The arriving comments by key, where one that is held in another form keeps its stored key.

    One form of export numbers comments and another does not, so they are recognised by their text.
    """
    arriving = {comment.key for comment in comments}
    keys = {_letters(each.body): key for key, each in held.items() if key not in arriving}
    rekeyed = {}
    for comment in comments:
        key = keys.pop(_letters(comment.body), comment.key) if keys else comment.key
        is_other_form = key.startswith(UNNUMBERED) != comment.key.startswith(UNNUMBERED)
        key = key if is_other_form else comment.key
        rekeyed[key] = comment.but(key=key)
    return rekeyed


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
