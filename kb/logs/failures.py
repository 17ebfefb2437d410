"""One failure of a log: what it says, and what tells it from others."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from textwrap import dedent

from kb.logs.frames import is_in_framework, lists_innermost_last
from kb.logs.jobs.steps import Step
from kb.logs.lines import LogLine
from kb.logs.roles import Role
from kb.logs.words import SHAPE_BITS, SHAPE_MASK, WordShape, word_id

# Raise this whenever a failure would get another fingerprint. Stored runs are then carried over.
FINGERPRINT_VERSION = 2
FRAMES_KEPT = 20
LINES_KEPT = 100
_TELLING_LENGTH = 6
_SAYS_NOTHING = (
    Role.BLANK,
    Role.RULE,
    Role.ASIDE,
    Role.FRAME,
    Role.WRAPPER,
    Role.BANNER,
    Role.TRACEBACK,
    Role.BOUNDARY,
)
_SAYS_LITTLE = (Role.TEST, Role.PROSE, Role.COMMAND)
_VERDICT_WORDS = frozenset(
    map(
        word_id,
        ("fail", "failed", "failure", "error", "not", "ok", "time", "elapsed", "sec", "s", "ms", "stdout"),
    )
)
_LABEL = re.compile(
    r"(?i)(?:code|errno|syscall|path|command|cwd|signal) \S++$|/\S++$"
    r"|\W*+caused by:$|--- std|.*above exception"
)


@dataclass(eq=False)
class Failure:
    """Where it first occurs or, if the job survived that, where it first did not."""

    lines: list[LogLine]
    step: Step = field(default_factory=Step)
    where: str = ""  # The name of the step or test that printed it.
    set_aside: str = ""  # What shows that the job survived it.
    repeats: int = 1
    also_in: set[Step] = field(default_factory=set)  # The other steps in which the job did not survive it.
    is_consequence: bool = False
    is_guess: bool = False  # No error explains a failed step, so this is what it printed last.
    is_error: bool = (
        True  # A warning is not. It is compared with symptoms too, and reported if it is like one.
    )

    @property
    def stands(self) -> bool:
        """Whether it needs an explanation."""
        return self.is_error and not (self.is_consequence or self.set_aside)

    @property
    def span(self) -> tuple[int, int]:
        return self.lines[0].number, self.lines[-1].last

    @cached_property
    def said(self) -> list[LogLine]:
        """The lines that tell what went wrong. A test's name does so only where nothing else does."""
        first = next((line for line in self.lines if line.message), None)
        if (
            first
            and (first.box or first.role == Role.WRAPPER)
            and max(line.role for line in self.lines) == Role.WRAPPER
        ):
            return []
        said = [line for line in self.lines if line.role not in _SAYS_NOTHING]
        return [line for line in said if line.role not in _SAYS_LITTLE and line.words] or said

    @property
    def names_no_cause(self) -> bool:
        return not self.said and not self.frames

    @cached_property
    def frames(self) -> list[LogLine]:
        """The program's own frames, from where the innermost exception was thrown outwards."""
        traces: list[list[LogLine]] = [[]]
        for line in self.lines:
            if line.role == Role.FRAME and len(line.words) > 1 and not is_in_framework(line.message):
                traces[-1].append(line)
            elif line.role in (Role.CAUSE, Role.TRACEBACK) and traces[-1]:
                traces.append([])
        if traces[0] and lists_innermost_last(traces[0][0].message):
            return [line for trace in reversed(traces) for line in reversed(trace)]
        return [line for trace in reversed(traces) for line in trace]

    @cached_property
    def head(self) -> LogLine:
        """The line that says best what went wrong."""
        said = [line for line in self.said if not _LABEL.match(line.message)] or self.said
        said = said or [line for line in self.lines if line.message]
        if self.is_guess or any(line.role == Role.TRACEBACK for line in self.lines):
            said = said[::-1]
        return max(said, key=lambda line: line.role if line.role >= Role.GRUMBLE else 0)

    @property
    def headline(self) -> str:
        """A line that ends in a colon is completed by the next."""
        below = (line for line in self.lines[self.lines.index(self.head) + 1 :] if line.message)
        rest = next(below, None) if self.head.message.endswith(":") else None
        is_said = rest and rest.role not in (Role.FRAME, Role.ASIDE)
        return f"{self.head.message} {rest.message}" if rest and is_said else self.head.message

    @property
    def excerpt(self) -> str:
        return dedent("\n".join(line.margin + line.message for line in self.essence()))

    def essence(self) -> list[LogLine]:
        """The lines without deep frames, and without the middle of a very long failure."""
        kept: list[LogLine] = []
        depth = 0
        for line in self.lines:
            if line.role >= Role.COMPLAINT:
                depth = 0
            depth += (
                line.role == Role.FRAME and len(line.words) > 1 and not lists_innermost_last(line.message)
            )
            if depth <= FRAMES_KEPT or line.role not in (Role.FRAME, Role.BLANK):
                kept.append(line)
        if len(kept) <= LINES_KEPT:
            return kept
        ends = {*range(LINES_KEPT // 3), *range(len(kept) - LINES_KEPT // 3, len(kept))}
        complaints = [n for n, line in enumerate(kept) if line.role >= Role.COMPLAINT and n not in ends]
        return [kept[n] for n in sorted({*ends, *complaints[-LINES_KEPT // 3 :]})]

    @cached_property
    def wording(self) -> tuple[int, ...]:
        """What it says, without what is masked."""
        return _unmasked(self.said or self.lines)

    @cached_property
    def tests(self) -> list[frozenset[int]]:
        """The words of each failed test's name."""
        return [
            frozenset(_unmasked([line])) - _VERDICT_WORDS for line in self.lines if line.role == Role.TEST
        ]

    @cached_property
    def identity(self) -> tuple[int, ...]:
        """Equal for one error that is printed again. A stock message is told apart by where it arose."""
        site = self.frames[:1]
        if not site and len(self.wording) < _TELLING_LENGTH:
            site = [line for line in self.lines if line.role == Role.TEST and line not in self.said]
        return self.wording + _unmasked(site)

    @property
    def fingerprint(self) -> str:
        return f"{FINGERPRINT_VERSION}-{blake2b(repr(self.identity).encode(), digest_size=16).hexdigest()}"


def _unmasked(lines: list[LogLine]) -> tuple[int, ...]:
    words = [word for line in lines for word in line.words]
    return tuple([word >> SHAPE_BITS for word in words if word & SHAPE_MASK < WordShape.VALUE])
