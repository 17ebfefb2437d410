"""A description or a comment, and the sentences in it that a person wrote."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypedDict

from kb.records import Record

FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_NOT_PROSE = re.compile(
    r"\s*+(?:>|[│╷╵]|\$|\[\w+@|at [\w$.]+\(|\w+=\S|\[?\d{4}-\d\d-\d\d[T ]\d|[IWEF]\d{4} "
    r"|\[?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b)"
)
# These start with a plain character and look behind it, since a search skips quickly to such a character.
# `prose` has no spaces around its line breaks.
_CONTINUES = re.compile(r"\n(?:(?<=[^.!?\s]\n)(?=[a-z(])|(?<=[:,-]\n)\n*+(?=http|\d)|(?<= [a-z]{2}\n)(?=\d))")
_BREAK = re.compile(
    r"\n| (?:(?<=[.!?] )(?<!\b[a-z]\.[a-z]\. ) *+(?=[A-Z*@])|and (?=[Vv]erified ))"
    r"|,(?: and)? (?=[Vv]erified )"
)
_AFTER_LINK = re.compile(r"(h(?<!\Sh)ttps?://\S++|\*\*\*) (?=[A-Z][a-z])(?!Bug \d|This bug)")
_LONGEST_SENTENCE = 1500


class Origin(TypedDict):
    source: str
    restricted: bool


@dataclass(frozen=True)
class Post:
    text: str
    key: str = ""
    """The comment's key. The description has none."""
    author: str = ""
    created: datetime | None = None
    restricted: bool = False
    role: str = ""
    likes: int = 0

    @property
    def origin(self) -> Origin:
        return {"source": self.key, "restricted": self.restricted}

    @property
    def is_description(self) -> bool:
        """Whether it is the description. Bugzilla's private descriptions are kept as comment 0."""
        return self.key in ("", "0")

    def mentions(self, *words: str) -> bool:
        """Whether it holds any of these, given in lower case. This spares most posts the slow patterns."""
        return any(map(self._lowered.__contains__, words))

    @cached_property
    def _lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def prose(self) -> str:
        """The text without code, logs and what it quotes from others."""
        lines = FENCED.sub("", self.text).splitlines()
        return "\n".join("" if _NOT_PROSE.match(line) else " ".join(line.split()) for line in lines)

    @cached_property
    def sentences(self) -> list[str]:
        text = _AFTER_LINK.sub("\\1\n", _CONTINUES.sub(" ", self.prose))
        return [part[:_LONGEST_SENTENCE] for part in map(str.strip, _BREAK.split(text)) if part]


def posts_of(record: Record) -> list[Post]:
    """A post for the description, and then one for each comment."""
    return [
        Post(record.body),
        *(
            Post(each.body, each.key, each.author, each.created, each.restricted, each.role, each.likes)
            for each in record.comments
        ),
    ]
