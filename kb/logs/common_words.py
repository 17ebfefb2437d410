"""Lists the words that any project's errors hold. A small base cannot show which words are common."""

from functools import cache
from importlib.resources import files

OUT_OF = 10_000


@cache
def common_words() -> dict[str, int]:
    """For each such word, or pair such as `no+such`, how many of 10,000 reports hold it.

    `python -m benchmarks.fit --words` writes the file.
    """
    rows = map(str.split, files("kb.logs").joinpath("common_words.txt").read_text("utf-8").splitlines())
    return {word: int(count) for count, *words in rows for word in words}
