"""Finds the bug that a report without an id is likely to describe again."""

from kb.logs.symptoms import find_symptoms, is_repeat_of
from kb.models import Bug, Symptom
from kb.models.visibility import Viewer
from kb.records import Record
from kb.search.lookup import match_errors
from kb.search.matches import Confidence

_CANDIDATES = 5


def find_likely_duplicate(record: Record, viewer: Viewer) -> Bug | None:
    stated = [symptom.text for symptom in record.symptoms if symptom.text and not symptom.suggested]
    errors = stated or find_symptoms(record.body)
    for error in errors:
        matches = match_errors(error, viewer, _CANDIDATES).matches
        others = [each for each in matches if each.bug.key != record.key]
        # Once the report is itself in the base, the matcher may call neither of the two known.
        is_stored = len(others) < len(matches)
        for each in others:
            if each.confidence == Confidence.KNOWN or (is_stored and _has(each.bug, error, viewer)):
                return each.bug
    return None


def _has(bug: Bug, error: str, viewer: Viewer) -> bool:
    symptoms = Symptom.objects.visible_to(viewer).filter(bug=bug, suggested=False)
    return any(is_repeat_of(symptom.text, error) for symptom in symptoms)
