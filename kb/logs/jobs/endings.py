"""Tells from a log's last lines whether its job passed, where no CI system's marker says so."""

import re

from kb.logs.parsed_log import ParsedLog
from kb.logs.unwrap import without_ci_stamp

# These are the closing lines of build tools and test runners that found nothing wrong.
_SUCCESS = re.compile(
    r"""(?x)(?!.*\b[1-9]\d*+\ (?i:fail|error))(?:^|.*[\s\]])(?:
        (?i:build\ (?:success|succeeded|completed\ successfully)) | Finished:\ SUCCESS | Apply\ complete!
      | (?i:all\ (?:\d++\ )?(?:tests|checks|specs)\ passed) | [1-9]\d*+\ pass(?:ed|ing)\b
      | 100%\ tests\ passed | test\ result:\ ok | Passed! | Test\ Run\ Successful
      | [1-9]\d*+\ (?:example|test|assertion)s?,\ 0\ failures
      | (?i:exit(?:ed\ with)?\ (?:code|status):?\ 0)\b
    ) | (?:PASS|OK(?:\ \(.*\))?)$ | ok\s++\S++\s++(?:[\d.]++s|\(cached\))"""
)


def ends_in_success(log: ParsedLog) -> bool:
    """Whether a tool reports success at the log's end, below every error, and none reports a failure."""
    if (
        log.test
        or log.steps.failed
        or any(each.is_consequence or each.is_guess or each.tests for each in log.failures)
    ):
        return False
    last_error = max((each.last_repeat for each in log.failures if each.needs_explanation), default=0)
    return any(
        number > last_error and _SUCCESS.match(without_ci_stamp(text))
        for number, text in log.last_lines.items()
    )
