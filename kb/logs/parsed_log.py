"""What is kept of a log once it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import overload

from kb.logs.failures import Failure
from kb.logs.jobs.steps import Steps
from kb.logs.lines import LogLine
from kb.logs.pieces import Piece


class LogLines(Sequence[str]):
    """Every line of the log's first piece. Further on, those that were not kept are empty."""

    def __init__(self, later: dict[int, str], length: int, start: Piece | None = None) -> None:
        self._start, self._length, self._later = start or Piece(b""), length, later

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        numbers = range(1, self._length + 1)
        return (
            list(map(self._text, numbers[index])) if isinstance(index, slice) else self._text(numbers[index])
        )

    def held(self) -> str:
        later = (text for number, text in sorted(self._later.items()) if number not in self._start.numbers)
        return self._start.data.decode(errors="replace") + "\n".join(later)

    def keep_only_start(self, size: int) -> None:
        """Of a log among many, little can be held."""
        self._start = Piece(self._start.data[: self._start.data.rfind(b"\n", 0, size) + 1])

    def _text(self, number: int) -> str:
        return self._start.text(number) if number in self._start.numbers else self._later.get(number, "")


@dataclass(eq=False)
class ParsedLog:
    failures: list[Failure]  # The likeliest cause first.
    lines: LogLines
    others: list[LogLine] = field(
        default_factory=list
    )  # Every line of an excerpt, or those that were watched for.
    steps: Steps = field(default_factory=Steps)
    omitted: int = 0  # Failures past the number that is held.
    is_excerpt: bool = False
    name: str = ""
    test: str = ""  # The name of the failed test that this is, if it came from a report.
    is_flaky: bool = False

    def count_only_known(self) -> None:
        """For a file that quotes errors, but is no log of them."""
        self.is_excerpt = False
        self.failures = [each for each in self.failures if not (each.is_guess or each.names_no_cause)]
        for failure in self.failures:
            failure.is_error = False

    def blame_exits_without_cause(self) -> None:
        """Once more errors are set aside, a report that a step failed may be all that is left of why."""
        explained = {step for each in self.failures if each.stands for step in (each.step, *each.also_in)}
        for failure in self.failures:
            if failure.is_consequence and not failure.set_aside and failure.step not in explained:
                failure.is_consequence, failure.is_guess = False, True
                explained.add(failure.step)

    def survived(self, number: int) -> str:
        """What shows that the job survived an error on this line, if anything does."""
        return self.steps.survived(self.steps.at(number))
