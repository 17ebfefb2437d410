"""Lets the slow analysis of bugs' text happen before the writer's lock is taken, and in another process."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

Subject = TypeVar("Subject", bound=Hashable)
Result = TypeVar("Result")


class Analyses(dict[Hashable, Any]):
    """The results of pure functions, by what they were given.

    A bug that is stored with other text than was analysed is another subject, so no result can be stale.
    """

    def results_of(
        self, analyse: Callable[[Sequence[Subject]], list[Result]], subjects: Sequence[Subject]
    ) -> list[Result]:
        """The result for each subject. Those that are not at hand are worked out in one call."""
        results = self.setdefault(analyse, {})
        missing = [each for each in dict.fromkeys(subjects) if each not in results]
        results.update(zip(missing, analyse(missing), strict=True))
        return [results[each] for each in subjects]
