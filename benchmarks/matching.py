"""Times matching over HTTP, beside a BM25 query in the same run.

    python -m benchmarks.matching [--set FOLDER] [--postgresql URL] [--bases DIR]

Without --set, bugs and pastes are made up. benchmarks.growth times larger bases.
"""

import argparse
import re
import sqlite3
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.kept_bases import imported
from benchmarks.labelled import found_within
from benchmarks.serving import serving, timed


def bm25(corpus: Corpus) -> Callable[[str], list[str]]:
    """What a full-text search box would do: SQLite's FTS5, in memory, for any of the paste's words."""
    database = sqlite3.connect(":memory:")
    database.execute(
        """CREATE VIRTUAL TABLE bugs USING fts5(text, content='', tokenize="unicode61 tokenchars '_'")"""
    )
    texts = (f"{bug['title']}\n{bug['body']}" for bug in corpus.bugs)
    database.executemany("INSERT INTO bugs(rowid, text) VALUES (?, ?)", enumerate(texts))

    def search(text: str) -> list[str]:
        words = list(dict.fromkeys(re.findall(r"\w+", text.lower())))[: 200 if len(text) < 30_000 else 20_000]
        query = " OR ".join(f'"{word}"' for word in words)
        rows = database.execute("SELECT rowid FROM bugs WHERE bugs MATCH ? ORDER BY rank LIMIT 50", [query])
        return [corpus.bugs[number]["id"] for (number,) in rows]

    return search


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--set", type=Path, help="a labelled set")
    parser.add_argument("--postgresql", metavar="URL", help="a server on which to create the database")
    parser.add_argument("--bases", type=Path, help="keep the imported base here, and use it again")
    arguments = parser.parse_args()
    corpus = Corpus.load(arguments.set)
    texts = [query["text"] for query in corpus.queries]
    created = {bug["id"]: bug.get("created", "") for bug in corpus.bugs}

    def report(name: str, search: Callable[[str], list[str]]) -> float:
        results, median, p95 = timed(search, texts)
        first, top10 = (found_within(depth, corpus.queries, results, created) for depth in (1, 10))
        print(
            f"{name:12} median {median:6.1f} ms  p95 {p95:6.1f} ms  first {first:.3f}  top10 {top10:.3f}",
            flush=True,
        )
        return median

    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.bases or Path(scratch)) / f"kb_benchmark_{len(corpus.bugs)}"
        settings = imported(corpus.bugs, folder, arguments.postgresql)
        peer = report("BM25", bm25(corpus))
        with serving(settings) as server:
            for bug in corpus.bugs[:20]:  # Each worker loads its term counts on its first request.
                server.match(f"Error: {bug['title']}\n{bug['body'][:500]}")
            own = report(
                "Known Bugs",
                lambda text: [each["bug"]["external_id"] for each in server.match(text)["matches"]],
            )
    print(f"BM25's median is {peer / own:.1f} times ours.")


if __name__ == "__main__":
    main()
