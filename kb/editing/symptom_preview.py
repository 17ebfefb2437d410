"""Shows an editor what a symptom would match before it is saved: lines of a log, and other bugs."""

import re
from itertools import chain
from typing import NamedTuple

from django.db.models import Q

from kb.editing.bugs import check_symptom
from kb.editing.symptom_warnings import warnings_about
from kb.families import with_relatives
from kb.logs.reader import read_lines
from kb.logs.signatures import SearchedLines, Signature
from kb.models import Bug, Symptom, User
from kb.records import SymptomRecord
from kb.search.lookup import match_errors
from kb.search.matches import Confidence, MatchedLine
from kb.search.symptom_check import is_same_error, lines_showing

_SHOWN = 5
_SYMPTOMS_TRIED = 200


class SymptomPreview(NamedTuple):
    lines: tuple[MatchedLine, ...] | None  # The log's lines that show the symptom, or None without a log.
    also_matches: list[Bug]
    warnings: list[str]


def preview_symptom(bug: Bug, symptom: SymptomRecord, log: str, user: User) -> SymptomPreview:
    check_symptom(symptom)
    forbidden = bug.symptoms.visible_to(user).filter(suggested=False).values_list("forbidden", flat=True)
    tried = [symptom, *(SymptomRecord(forbidden=phrases) for phrases in forbidden if phrases)]
    lines = lines_showing(log, bug, tried, user) if log.strip() else None
    warnings = [] if symptom.required or symptom.pattern else warnings_about(symptom.text)
    return SymptomPreview(lines, _also_matched(bug, symptom, user), warnings)


def _would_match(symptom: SymptomRecord, error: str, user: User) -> bool:
    required, forbidden = Signature.of(symptom.required, symptom.forbidden, symptom.pattern)
    haystack = SearchedLines(read_lines(error))
    is_met = all(map(haystack.find, required)) if required else is_same_error(symptom.text, error, user)
    return is_met and not any(map(haystack.find, forbidden))


def _also_matched(bug: Bug, symptom: SymptomRecord, user: User) -> list[Bug]:
    """Returns other bugs whose errors this symptom would match, or that its own error is already known as."""
    words = " ".join([*symptom.required, *re.findall(r"(?<!\\)\b\w{3,}", symptom.pattern)])
    matches = match_errors(text, user, 50).matches if (text := symptom.text.strip() or words) else []
    claimants = [each.bug for each in matches if symptom.text and each.confidence == Confidence.KNOWN]

    suspects = Q(bug__in=[each.bug.pk for each in matches])
    if symptom.pattern:
        # A pattern may hold no word to search by, and one that is too broad matches almost anything.
        suspects |= Q(
            pk__in=list(Symptom.objects.visible_to(user).reverse().values_list("pk", flat=True)[:20])
        )
    if symptom.required:
        suspects |= Q(text__icontains=max(symptom.required, key=len)[:200])
    others = Symptom.objects.visible_to(user).filter(suspects).exclude(bug=bug).exclude(text="")
    claimed = (
        other.bug
        for other in others.select_related("bug").defer("bug__body")[:_SYMPTOMS_TRIED]
        if _would_match(symptom, other.text, user)
    )
    # Duplicates and backports share their symptoms by design.
    family = with_relatives([bug.pk])
    found: dict[int, Bug] = {}
    for other in chain(claimants, claimed):
        if other.pk not in family:
            found[other.pk] = other
        if len(found) == _SHOWN:
            break
    return list(found.values())
