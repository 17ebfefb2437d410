"""One failure of a log: what it says, and what tells it from others."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from textwrap import dedent

from kb.logs.formats.subjects import subjects_of
from kb.logs.frames import is_in_framework, lists_innermost_last
from kb.logs.jobs.steps import Step
from kb.logs.lines import LogLine
from kb.logs.ports import SERVICE_PORTS, ports_of
from kb.logs.roles import LineRole
from kb.logs.text_cache import TextCache
from kb.logs.words import SHAPE_BITS, SHAPE_MASK, WordShape, word_id

# Raise this whenever a failure would get another fingerprint. Stored runs are then carried over.
FINGERPRINT_VERSION = 3
FRAMES_KEPT = 20
LINES_KEPT = 100
# A message of fewer words is too general to identify an error without its test's name.
_TELLING_LENGTH = 6
_SAYS_NOTHING = (
    LineRole.BLANK,
    LineRole.RULE,
    LineRole.ASIDE,
    LineRole.FRAME,
    LineRole.WRAPPER,
    LineRole.BANNER,
    LineRole.TRACEBACK,
    LineRole.BOUNDARY,
)
_SAYS_LITTLE = (LineRole.TEST, LineRole.PROSE, LineRole.COMMAND)
_VERDICT_WORDS = frozenset(
    map(
        word_id,
        ("fail", "failed", "failure", "error", "not", "ok", "time", "elapsed", "sec", "s", "ms", "stdout"),
    )
)
# These lines only label an error, as npm's `errno -2` does, so they make a poor headline.
_LABEL = re.compile(
    r"(?i)(?:code|errno|syscall|path|command|cwd|signal) \S++$|/\S++$"
    r"|\W*+caused by:$|--- std|.*above exception"
)


@dataclass(eq=False)
class Failure:
    """The lines of one error. If it recurs, these are of the first time that the job did not survive it."""

    lines: list[LogLine]
    step: Step = field(default_factory=Step)
    step_name: str = ""  # The name of the step or test that printed it.
    set_aside: str = ""  # If the job survived it, this is a sentence that says what shows so.
    repeats: int = 1
    also_in: set[Step] = field(default_factory=set)  # The other steps in which the job did not survive it.
    # Its first few repeats and its last, which may differ from it in masked values.
    variants: tuple["Failure", ...] = ()
    # It only follows from another failure, as "make: *** Error 2" does.
    is_consequence: bool = False
    is_guess: bool = False  # No error explains a failed step, so this is what it printed last.
    # This is False for a warning, which is reported only if it is like a known symptom.
    is_error: bool = True

    @property
    def needs_explanation(self) -> bool:
        """Whether this is an error in its own right, which the job did not survive."""
        return self.is_error and not (self.is_consequence or self.set_aside)

    @property
    def span(self) -> tuple[int, int]:
        """The numbers of its first and last lines."""
        return self.lines[0].number, self.lines[-1].last

    @property
    def last_repeat(self) -> int:
        """The number of the last line of its last occurrence."""
        return max(each.span[1] for each in (self, *self.variants))

    @cached_property
    def cause_lines(self) -> list[LogLine]:
        """The lines that tell what went wrong. A test's name does so only where nothing else does."""
        first = next((line for line in self.lines if line.message), None)
        if (
            first
            and (first.box or first.role == LineRole.WRAPPER)
            and max(line.role for line in self.lines) == LineRole.WRAPPER
        ):
            return []
        telling = [line for line in self.lines if line.role not in _SAYS_NOTHING]
        return [line for line in telling if line.role not in _SAYS_LITTLE and line.words] or telling

    @property
    def names_no_cause(self) -> bool:
        """Whether it only reports that something failed, as "Process completed with exit code 1" does."""
        return not self.cause_lines and not self.frames

    @cached_property
    def frames(self) -> list[LogLine]:
        """The program's own frames, from where the innermost exception was thrown outwards."""
        traces: list[list[LogLine]] = [[]]
        for line in self.lines:
            if line.role == LineRole.FRAME and len(line.words) > 1 and not is_in_framework(line.message):
                traces[-1].append(line)
            elif line.role in (LineRole.CAUSE, LineRole.TRACEBACK) and traces[-1]:
                traces.append([])
        if traces[0] and lists_innermost_last(traces[0][0].message):
            return [line for trace in reversed(traces) for line in reversed(trace)]
        return [line for trace in reversed(traces) for line in trace]

    @cached_property
    def head(self) -> LogLine:
        """The line that says best what went wrong."""
        telling = [line for line in self.cause_lines if not _LABEL.match(line.message)] or self.cause_lines
        telling = telling or [line for line in self.lines if line.message]
        if self.is_guess or any(line.role == LineRole.TRACEBACK for line in self.lines):
            telling = telling[::-1]
        return max(telling, key=lambda line: line.role if line.role >= LineRole.SUSPECT else 0)

    @property
    def headline(self) -> str:
        """The failure in one line: its head and, if that ends in `:` or `=>`, the line that completes it."""
        below = (line for line in self.lines[self.lines.index(self.head) + 1 :] if line.message)
        rest = next(below, None) if self.head.message.endswith((":", "=>")) else None
        completes_it = rest and rest.role not in (LineRole.FRAME, LineRole.ASIDE)
        return f"{self.head.message} {rest.message}" if rest and completes_it else self.head.message

    @property
    def excerpt(self) -> str:
        return dedent("\n".join(line.margin + line.message for line in self.essential_lines()))

    def essential_lines(self) -> list[LogLine]:
        """The lines without deep frames, and without the middle of a very long failure."""
        kept: list[LogLine] = []
        depth = 0
        for line in self.lines:
            if line.role >= LineRole.COMPLAINT:
                depth = 0
            depth += (
                line.role == LineRole.FRAME and len(line.words) > 1 and not lists_innermost_last(line.message)
            )
            if depth <= FRAMES_KEPT or line.role not in (LineRole.FRAME, LineRole.BLANK):
                kept.append(line)
        if len(kept) <= LINES_KEPT:
            return kept
        ends = {*range(LINES_KEPT // 3), *range(len(kept) - LINES_KEPT // 3, len(kept))}
        complaints = [n for n, line in enumerate(kept) if line.role >= LineRole.COMPLAINT and n not in ends]
        return [kept[n] for n in sorted({*ends, *complaints[-LINES_KEPT // 3 :]})]

    @cached_property
    def wording(self) -> tuple[int, ...]:
        """The ids of the words that tell what went wrong, without the masked ones such as numbers."""
        return _unmasked(self.cause_lines or self.lines)

    @cached_property
    def ports(self) -> set[int]:
        return {port for line in self.cause_lines for port in ports_of(line.message)}

    @cached_property
    def subjects(self) -> set[str]:
        """The modules, packages, headers, commands and symbols that it is about."""
        return {name for line in self.cause_lines for name in subjects_of(line.message)}

    @cached_property
    def tests(self) -> list[frozenset[int]]:
        """The words of each failed test's name."""
        return [
            frozenset(_unmasked([line])) - _VERDICT_WORDS for line in self.lines if line.role == LineRole.TEST
        ]

    @cached_property
    def identity(self) -> tuple[int, ...]:
        """A key that is equal whenever one error is printed again.

        It holds the wording, whatever is masked and could still rule a bug out, and, to tell stock messages
        apart, the innermost frame or else the test's name.
        """
        site = self.frames[:1]
        if not site and len(self.wording) < _TELLING_LENGTH:
            site = [
                line for line in self.lines if line.role == LineRole.TEST and line not in self.cause_lines
            ]
        telling = [each for line in self.cause_lines for each in _MASKED_BUT_TELLING[line.message]]
        return (*self.wording, *telling, *_unmasked(site))

    @property
    def fingerprint(self) -> str:
        """A hash of the identity, by which stored runs group their failures."""
        return f"{FINGERPRINT_VERSION}-{blake2b(repr(self.identity).encode(), digest_size=16).hexdigest()}"


def _masked_but_telling(message: str) -> list[int]:
    """The ports of services, and the ids of the subjects that have a package or a path before their name."""
    qualified = [word_id(subject) for subject in subjects_of(message) if "." in subject]
    return sorted([*SERVICE_PORTS.intersection(ports_of(message)), *qualified])


_MASKED_BUT_TELLING = TextCache(_masked_but_telling, most_characters=1_000_000)


def _unmasked(lines: list[LogLine]) -> tuple[int, ...]:
    words = [word for line in lines for word in line.words]
    return tuple([word >> SHAPE_BITS for word in words if word & SHAPE_MASK < WordShape.VALUE])
