"""Recording, confirming and retracting verifications."""

import re
from datetime import timedelta
from typing import Any

from django.utils import timezone

from kb.editing.bugs import change_bug, with_item
from kb.editing.refusals import QuestionedError, RefusedError
from kb.editing.verification_questions import questions_about
from kb.models import Bug, User, Verification
from kb.models.locking import one_writer
from kb.models.visibility import Viewer
from kb.records import SymptomRecord, VerificationRecord
from kb.search.matches import MatchedLine
from kb.search.symptom_check import lines_showing
from kb.versions.names import EVERY_PLATFORM, USUAL_PLATFORM_NAMES
from kb.writing import Author
from kb.writing.parts import PARTS

as_record: Any = next(part.to_item for part in PARTS if part.model is Verification)
_BETWEEN_PLATFORMS = re.compile(r"[,;/&+|]| and | or ", re.IGNORECASE)
_TIME_ZONES = timedelta(days=1)


def symptom_lines(bug: Bug, log: str, viewer: Viewer) -> tuple[MatchedLine, ...]:
    """Returns the lines of a log that show one of the bug's symptoms."""
    rows = bug.symptoms.visible_to(viewer).filter(suggested=False)
    symptoms = [SymptomRecord.model_validate(row, from_attributes=True) for row in rows]
    return lines_showing(log, bug, symptoms, viewer) if log.strip() else ()


def record_verification(
    bug: Bug, check: VerificationRecord, user: User, insist: bool = False
) -> Verification:
    check = check.but(tester=Author.person(user).name, performed=check.performed or timezone.now())
    _require_complete(check)
    check = check.but(platform=_one_platform(check.platform, bug))
    if not insist:
        lines = symptom_lines(bug, check.evidence_log, user) if check.result == "verified" else ()
        questions = ["This says verified, but its log still shows the bug's error."] if lines else []
        if questions := [*questions, *questions_about(check, bug, user)]:
            raise QuestionedError(" ".join(questions), lines)
    with one_writer():
        before = set(bug.verifications.values_list("pk", flat=True))
        change_bug(bug, user, lambda record: record.but(verifications=(*record.verifications, check)))
        if not (added := bug.verifications.exclude(pk__in=before).first()):
            raise RefusedError("This very record is there already.")
    return added


def _require_complete(check: VerificationRecord) -> None:
    if not check.build.strip():
        raise RefusedError("Name the build that was tested.", "build")
    if check.performed and check.performed > timezone.now() + _TIME_ZONES:
        raise RefusedError("That is in the future.", "performed")
    if check.method == "ci_search":
        for field in ("window_hours", "runs", "hits"):
            if getattr(check, field) is None:
                raise RefusedError("A CI search states its window, its runs and its hits.", field)
    if (check.hits or 0) > (check.runs or 0):
        raise RefusedError("There cannot be more hits than runs.", "hits")
    if check.runs == 0 and check.result == "verified":
        raise RefusedError("With no runs, nothing was verified.", "runs")


def _one_platform(name: str, bug: Bug) -> str:
    """Returns the platform's name, and refuses a list: each needs its own record, to be retracted alone."""
    name, own = name.strip(), {alias for platform in bug.platforms.all() for alias in platform.names}
    if name.casefold() in EVERY_PLATFORM:
        return ""
    parts = [part.strip().casefold() for part in _BETWEEN_PLATFORMS.split(name) if part.strip()]
    # "linux/amd64" is one platform, but "AWS/GCP" and "AWS GCP" are two.
    is_list = bool({",", ";"} & set(name)) or all(
        part in own or part in USUAL_PLATFORM_NAMES for part in parts
    )
    spaced = {USUAL_PLATFORM_NAMES.get(word) for word in name.casefold().split()}
    names_several = (len(parts) > 1 and is_list) or (len(spaced) > 1 and None not in spaced)
    if names_several and name.casefold() not in own:
        raise RefusedError("Name one platform, and record each of the others afterwards.", "platform")
    return name.strip(",;")


def retract(check: Verification, reason: str, user: User) -> None:
    if not reason.strip():
        raise RefusedError("Say why it is retracted.", "reason")
    _restate(check, user, retraction=reason, retracted_by=Author.person(user).name, retracted=timezone.now())


def confirm(check: Verification, user: User) -> None:
    _restate(check, user, suggested=False)


def _restate(check: Verification, user: User, **standing: Any) -> None:
    with one_writer():
        check.refresh_from_db()
        if check.retraction:
            raise RefusedError("This record has already been retracted.")
        old = as_record(check)
        change_bug(
            check.bug, user, lambda record: with_item(record, "verifications", old.but(**standing), old)
        )
        check.refresh_from_db()
