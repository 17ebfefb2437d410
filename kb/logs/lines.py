"""A log's messages, each with its role and its words."""

from typing import NamedTuple

from kb.logs.formats.prose import is_prose
from kb.logs.formats.recognising import role_of
from kb.logs.frames import frame_of
from kb.logs.levels import ERROR, WARNING
from kb.logs.roles import LineRole
from kb.logs.text_cache import TextCache
from kb.logs.unwrap import Message, unwrap, without_ci_stamp
from kb.logs.words import SHAPE_MASK, WordShape, packed, words_in, words_of


class ParsedMessage(NamedTuple):
    """What parsing one message gives. It is cached, so unlike a `LogLine` it has no place in a log."""

    message: str
    margin: str
    indent: int
    level: str
    stamp: str
    box: str
    role: int


class LogLine:
    """One message, at its place in a log. A line holds several if its line breaks were escaped or lost.

    `logged` is the whole line as it was written, and `message` is what is left without prefixes and without
    the indentation, which is in `margin`. `level`, `stamp` and `box` are as in `kb.logs.unwrap.Message`.
    """

    __slots__ = (
        "box",
        "indent",
        "last",
        "level",
        "logged",
        "margin",
        "message",
        "number",
        "part",
        "role",
        "stamp",
        "width",
    )

    def __init__(self, number: int, part: int, logged: str, parsed: ParsedMessage) -> None:
        self.part = part  # Its place among the messages of its line.
        # These differ once a line that a console broke has been joined again.
        self.number = self.last = number
        self.logged, self.width = logged, len(logged)
        self.message, self.margin, self.indent, self.level, self.stamp, self.box, self.role = parsed

    def __repr__(self) -> str:
        return f"Line({self.number}, {self.message!r})"

    @property
    def words(self) -> tuple[int, ...]:
        """The message's words, as `kb.logs.words.packed` gives them.

        The last stands for the whole message.
        """
        if self.role == LineRole.FRAME:
            return _FRAME_WORDS[self.message]
        return () if self.role in (LineRole.TRACEBACK, LineRole.BOUNDARY) else _MESSAGE_WORDS[self.message]

    @property
    def is_marked(self) -> bool:
        """Whether the line is an error beyond doubt."""
        return self.role >= LineRole.CAUSE or (self.level == ERROR and self.role == LineRole.COMPLAINT)

    @property
    def is_error_by_level_alone(self) -> bool:
        """Whether only the logger's level, and nothing in the wording, makes this line a complaint."""
        return self.role == LineRole.COMPLAINT and role_of(self.message) < LineRole.COMPLAINT


def lines_in(number: int, logged: str) -> list[LogLine]:
    messages = PARSED_LINES[without_ci_stamp(logged)]
    if len(messages) == 1:
        return [LogLine(number, 0, logged, messages[0])]
    return [LogLine(number, part, logged, parsed) for part, parsed in enumerate(messages)]


def _parse(unwrapped: Message) -> ParsedMessage:
    text, level, stamp, box = unwrapped
    message = text.lstrip()
    margin = text[: len(text) - len(message)]
    indent, role = len(margin.expandtabs(4)), role_of(message)
    if level:
        role = _role_at_level(role, level, is_boxed=bool(box))
    elif role in _MAY_BE_PROSE and not (stamp or box) and indent < 2 and is_prose(message):
        role = LineRole.PROSE
    return ParsedMessage(message, margin, indent, level, stamp, box, role)


def _role_at_level(role: int, level: str, *, is_boxed: bool) -> int:
    """The role, corrected by the logger's level. An exception stays one at any level."""
    if level == ERROR:
        return LineRole.COMPLAINT if role in (LineRole.PLAIN, LineRole.SUSPECT) and not is_boxed else role
    if LineRole.SUSPECT <= role <= LineRole.DIAGNOSTIC and role != LineRole.CAUSE:
        return LineRole.WARNING if level == WARNING else LineRole.PLAIN
    return role


def _message_words(message: str) -> tuple[int, ...]:
    return (*words_of(message), packed(f"\n{message}", WordShape.LINE)) if message else ()


def _frame_words(frame: str) -> tuple[int, ...]:
    names = [name & ~SHAPE_MASK | WordShape.FUNCTION for name in words_in(frame_of(frame) or "")]
    return (*names, packed(f"\n{frame}", WordShape.LINE))


_MAY_BE_PROSE = (LineRole.PLAIN, LineRole.DETAIL, LineRole.SUSPECT, LineRole.COMPLAINT)
PARSED_LINES = TextCache(lambda line: [_parse(message) for message in unwrap(line)])
_MESSAGE_WORDS = TextCache(_message_words, most_characters=2_000_000)
_FRAME_WORDS = TextCache(_frame_words)
