"""Sets aside the errors that passing runs of the same job print too."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from kb.batches import batched
from kb.logs.parsed_log import ParsedLog
from kb.models.runs import Occurrence
from kb.models.visibility import Viewer

_REASON = "Passing runs of this job print it too."
_REMEMBERED = timedelta(days=30)


def set_aside_harmless(logs: Sequence[ParsedLog], job: str, viewer: Viewer, *, has_failed: bool) -> None:
    """Marks the failures in these logs that recent passing runs of the job have printed too.

    A job that failed must keep some cause. If not even an exit status is left, the marks are taken back.
    """
    standing = (
        [each for log in logs if not log.test for each in log.failures if each.needs_explanation]
        if job.strip()
        else []
    )
    passed = Occurrence.objects.visible_to(viewer).filter(
        run__name=job.strip(), run__failed=False, harmless=True, day__gte=timezone.localdate() - _REMEMBERED
    )
    harmless = {
        fingerprint
        for some in batched({each.fingerprint for each in standing if not each.is_guess})
        for fingerprint in passed.filter(excerpt__fingerprint__in=some)
        .values_list("excerpt__fingerprint", flat=True)
        .distinct()
    }
    survived = [each for each in standing if each.fingerprint in harmless]
    for failure in survived:
        failure.set_aside = _REASON
    for log in logs if survived else ():
        log.blame_exits_without_cause()
    if has_failed and not any(each.needs_explanation for log in logs for each in log.failures):
        for failure in survived:
            failure.set_aside = ""
