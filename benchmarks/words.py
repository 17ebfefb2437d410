"""Times the search in words through each interface, beside a BM25 query in the same run.

    python -m benchmarks.words FOLDER [--bases DIR] [--postgresql URL]

The folder has `bugs.jsonl` and `words.jsonl`: see benchmarks.labelled. benchmarks.growth times larger bases.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import requests

from benchmarks import labelled
from benchmarks.corpus import Corpus
from benchmarks.kept_bases import Settings, imported
from benchmarks.matching import bm25
from benchmarks.serving import serving, timed

_WARM_UP = 20
_TYPED_SO_FAR = 12


def median_time(name: str, ask: Callable[[str], object], texts: list[str]) -> float:
    """Prints the median and the 95th percentile, and returns the median."""
    timed(ask, texts[:_WARM_UP])
    _, median, p95 = timed(ask, texts)
    print(f"{name:20} median {median:6.1f} ms  p95 {p95:6.1f} ms", flush=True)
    return median


def time_interfaces(settings: Settings, texts: list[str]) -> float:
    """Returns the median of the match API."""
    with serving(settings) as server:

        def get(path: str, text: str) -> None:
            requests.get(server.url + path, {"q": text}, timeout=120).raise_for_status()

        def suggest(text: str) -> None:
            typed = {"text": text[:_TYPED_SO_FAR]}
            requests.post(f"{server.url}/search/suggestions/", typed, timeout=120).raise_for_status()

        median = median_time("API, 50 matches", server.match, texts)
        median_time("Results page", lambda text: get("/", text), texts)
        median_time("API, list of bugs", lambda text: get("/api/v1/bugs", text), texts)
        median_time("Suggestions", suggest, texts)
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bases", type=Path, help="keep the imported base here, and use it again")
    parser.add_argument("--postgresql", metavar="URL", help="a server on which to create the database")
    options = parser.parse_args()
    bugs = list(labelled.without_questions(options.folder))
    texts = [each["text"] for each in labelled.read(options.folder, "words")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.bases or Path(scratch)) / f"kb_{options.folder.name}"
        settings = imported(bugs, folder, options.postgresql)
        peer = median_time("BM25", bm25(Corpus(bugs, [])), texts)
        print(f"The API's median is {time_interfaces(settings, texts) / peer:.2f} of BM25's.")


if __name__ == "__main__":
    main()
