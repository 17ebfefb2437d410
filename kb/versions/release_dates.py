"""When a product's releases came out, which shows whether a later branch inherited a fix."""

from collections.abc import Mapping
from datetime import date

from kb.versions.version import Branch, Version


class ReleaseDates:
    def __init__(self, days: Mapping[Version, date]) -> None:
        """`days` may give a whole branch a date, which is then that of its first release."""
        self._days = {(each.release if each.is_line else each).key: day for each, day in days.items()}
        branches = {each.branch for each in days}
        self._openings = {
            branch: day for branch in branches if (day := self._days.get(branch.first_release.key))
        }
        self._answers: dict[tuple[Branch, bool], dict[bytes, bool]] = {}

    def inheritance(self, asked: Version) -> dict[bytes, bool]:
        """For each release by its key, whether it shipped before the asked branch began.

        Releases for which the dates do not tell are left out.
        """
        if not self._days:
            return {}
        is_released = asked.is_line or asked.key >= asked.branch.first_release.key
        if (question := (asked.branch, is_released)) not in self._answers:
            own = self._openings.get(asked.branch)
            # Branches open in order, so a pre-release, or a branch with no date, follows those before it.
            earlier = [day for branch, day in self._openings.items() if branch < asked.branch]
            not_before = own if own and is_released else max(earlier, default=date.min)
            inherited = {key: True for key, day in self._days.items() if day < not_before}
            missed = {key: False for key, day in self._days.items() if own and own < day}
            self._answers[question] = inherited | missed
        return self._answers[question]


NO_DATES = ReleaseDates({})
