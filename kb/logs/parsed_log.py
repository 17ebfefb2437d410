"""What is kept of a log once it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import overload

from kb.logs.failures import Failure
from kb.logs.jobs.steps import Steps
from kb.logs.lines import LogLine
from kb.logs.pieces import Piece


class LogLines(Sequence[str]):
    """A log's lines by index. The first piece is whole; past it, a line that was not kept reads as ""."""

    def __init__(self, later: dict[int, str], length: int, start: Piece | None = None) -> None:
        self._start, self._length, self._later = start or Piece(b""), length, later
        self.statements: list[str] = []  # What the lines that were not kept say of a version or a platform.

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

    def kept_text(self) -> str:
        """All the text that is still in memory."""
        later = (text for number, text in sorted(self._later.items()) if number not in self._start.numbers)
        return self._start.data.decode(errors="replace") + "\n".join([*self.statements, *later])

    def keep_only_start(self, size: int) -> bytes:
        """Drops all but the first `size` bytes of the first piece, and returns what it dropped."""
        data = self._start.data
        self._start = Piece(data[: data.rfind(b"\n", 0, size) + 1])
        return data[len(self._start.data) :]

    def _text(self, number: int) -> str:
        return self._start.text(number) if number in self._start.numbers else self._later.get(number, "")


@dataclass(eq=False)
class ParsedLog:
    failures: list[Failure]  # The likeliest cause comes first.
    lines: LogLines
    # These are all the lines of a short paste, or the lines of a long log that a watcher picked.
    others: list[LogLine] = field(default_factory=list)
    steps: Steps = field(default_factory=Steps)
    omitted: int = 0  # How many more failures there were than are held.
    # Whether the text is so short that a person must have chosen its lines.
    is_short_paste: bool = False
    last_lines: dict[int, str] = field(default_factory=dict)  # The log's last few lines, by number.
    name: str = ""
    test: str = ""  # The name of the failed test that this is, if it came from a report.
    is_flaky: bool = False

    def count_only_known(self) -> None:
        """Has the failures reported only if they are known bugs.

        This suits a file that quotes errors but is no log, such as source code.
        """
        self.is_short_paste = False
        self.failures = [each for each in self.failures if not (each.is_guess or each.names_no_cause)]
        for failure in self.failures:
            failure.is_error = False

    def blame_exits_without_cause(self) -> None:
        """Makes a bare "exit code 1" the cause of its step, if all the step's errors were set aside."""
        explained = {
            step for each in self.failures if each.needs_explanation for step in (each.step, *each.also_in)
        }
        for failure in self.failures:
            if failure.is_consequence and not failure.set_aside and failure.step not in explained:
                failure.is_consequence, failure.is_guess = False, True
                explained.add(failure.step)

    def sign_of_survival(self, number: int) -> str:
        """A sentence that says what shows that the job survived an error on this line, or ""."""
        return self.steps.sign_of_survival(self.steps.at(number))
