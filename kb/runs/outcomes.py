"""Judges whether a run failed, where its job did not say."""

from collections.abc import Sequence

from kb.answers.files import ParsedFiles
from kb.batches import batched
from kb.logs.jobs.endings import ends_in_success
from kb.models.runs import Excerpt
from kb.search.matches import Answer, AnsweredFailure


def shows_failure(group: ParsedFiles, answer: Answer) -> bool:
    """Whether a failure in these files may have ended the job.

    One did not if its log ends in success, or if it is a mere error line that someone has ignored as noise.
    """
    passed = {log.name for log in group.logs if ends_in_success(log)}
    standing = [
        each
        for each in answer.failures
        if not each.set_aside and (each.test or not passed.issuperset([each.file, *each.other_files]))
    ]
    if group.omitted or any(log.omitted or (log.steps.failed and standing) for log in group.logs):
        return True
    is_beyond_noise = any(each.test or each.is_consequence or each.is_known for each in standing)
    return is_beyond_noise or not _are_ignored(standing)


def _are_ignored(failures: Sequence[AnsweredFailure]) -> bool:
    return all(
        Excerpt.objects.filter(fingerprint__in=some, ignored=True).count() == len(some)
        for some in batched({each.fingerprint for each in failures})
    )
