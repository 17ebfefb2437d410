"""The two ways in which a change is stopped: it is refused, or its author is asked to confirm it."""

from kb.search.matches import MatchedLine


class RefusedError(ValueError):
    """The change is not allowed as it stands. `field` is the one to correct, if it is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class QuestionedError(Exception):
    """The change looks like a mistake, as these lines of its log show. It is saved if its author insists."""

    def __init__(self, message: str, lines: tuple[MatchedLine, ...] = ()) -> None:
        super().__init__(message)
        self.lines = lines
