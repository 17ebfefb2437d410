"""What an editor should know about symptoms that will not match as expected."""

from collections.abc import Sequence

from kb.logs.signatures import pattern_error
from kb.logs.symptoms import LONGEST_SYMPTOM, MOST_OF_REPORT, find_symptoms, says_nothing
from kb.models import Symptom
from kb.records import SymptomRecord
from kb.search.index.profiles import MOST_SYMPTOMS

_SAYS_NOTHING = (
    "This symptom is only a banner, a closing line, advice or a framework's frames. Other failures "
    "print that too, so it makes none of them known. Use the line that says what went wrong."
)


def warnings_about(text: str) -> list[str]:
    too_long = f"Only the first {LONGEST_SYMPTOM:,} characters of a symptom are matched."
    return [_SAYS_NOTHING] * says_nothing(text) + [too_long] * (len(text) > LONGEST_SYMPTOM)


def unmatched_symptoms_note(symptoms: Sequence[Symptom | SymptomRecord], report: str) -> str:
    """Returns what the matcher leaves out of a bug's symptoms, if anything."""
    for pattern in (each.pattern for each in symptoms if each.pattern):
        if problem := pattern_error(pattern):
            return f"The signature with the pattern “{pattern[:60]}” is never matched. {problem}"
    if sum(bool(each.text) for each in symptoms) > MOST_SYMPTOMS:
        return f"Only the latest {MOST_SYMPTOMS} of these symptoms are matched by their text."
    if any(len(each.text) > LONGEST_SYMPTOM for each in symptoms):
        return f"Only the first {LONGEST_SYMPTOM:,} characters of each symptom are matched."
    # Reading the report again is slow, and only one that filled the limit can have passed it.
    if len(symptoms) == MOST_OF_REPORT and len(find_symptoms(report, MOST_OF_REPORT + 1)) > MOST_OF_REPORT:
        return (
            f"The report quotes over {MOST_OF_REPORT} errors. Only that many became symptoms: add any others."
        )
    return ""
