"""Bugs and pastes for the matching benchmarks: a labelled set, or a made-up one."""

import random
from itertools import accumulate, cycle
from pathlib import Path
from typing import NamedTuple

from benchmarks import labelled
from benchmarks.labelled import Entry


class Corpus(NamedTuple):
    bugs: list[Entry]
    queries: list[Entry]

    @classmethod
    def load(cls, folder: Path | None) -> "Corpus":
        if not folder:
            return _made_up(20_000)
        return cls(list(labelled.read(folder, "bugs")), list(labelled.read(folder, "queries")))


def _spelled(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + vowel for digit, vowel in zip(str(number), cycle("aeiou")))


class Phrases:
    """Made-up words, drawn by Zipf's law."""

    def __init__(self, seed: int = 1) -> None:
        self.random = random.Random(seed)
        self._words = [_spelled(rank) for rank in range(10, 50_000)]
        self._weights = list(accumulate(1 / rank for rank in range(3, len(self._words) + 3)))

    def __call__(self, length: int) -> str:
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=length))

    def error(self) -> str:
        """An error with `{n}` wherever it varies."""
        frames = (
            f"\tat app.{self(2).title().replace(' ', '')}.{self(1)}(App.java:{{n}})"
            for _ in range(self.random.randrange(9))
        )
        return "\n".join([f"ERROR failed to {self(3)} {{n}}: {self(6)}", *frames])


def _made_up(size: int) -> Corpus:
    phrases = Phrases()
    errors = [phrases.error() for _ in range(size)]
    bugs: list[Entry] = [
        {"id": f"B-{number}", "title": phrases(7), "body": f"{phrases(40)}\n\n{error.format(n=number)}"}
        for number, error in enumerate(errors)
    ]
    asked = phrases.random.sample(range(size), 200)
    return Corpus(bugs, [{"text": errors[number].format(n=7), "expect": [f"B-{number}"]} for number in asked])
