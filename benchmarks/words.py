"""Times the search in words through each interface, beside a BM25 query in the same run.

    python -m benchmarks.words FOLDER [--database URL]

The folder has `bugs.jsonl` and `words.jsonl`: see benchmarks.labelled. benchmarks.growth times larger bases.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import requests

from benchmarks.corpus import Corpus
from benchmarks.labelled import Entry, read
from benchmarks.matching import bm25
from benchmarks.own_base import opened
from benchmarks.serving import serving, timed
from benchmarks.words_fit import fill


def show(name: str, action: Callable[[Entry], object], questions: list[Entry]) -> float:
    timed(action, questions[:20])
    _, median, p95 = timed(action, questions)
    print(f"{name:34} median {median:6.1f} ms  p95 {p95:6.1f} ms", flush=True)
    return median


def time_interfaces(bugs: list[Entry], questions: list[Entry]) -> None:
    peer = bm25(Corpus(bugs, questions))
    peer_median = show("BM25", lambda each: peer(each["text"]), questions)
    with serving(os.environ) as server:

        def send(path: str, **how: dict[str, str]) -> None:
            method = "GET" if "params" in how else "POST"
            requests.request(method, server.url + path, timeout=120, **how).raise_for_status()  # type: ignore[arg-type]

        median = show("API, 50 matches", lambda each: server.match(each["text"]), questions)
        show("Results page", lambda each: send("/", params={"q": each["text"]}), questions)
        show("API, list of bugs", lambda each: send("/api/v1/bugs", params={"q": each["text"]}), questions)
        show(
            "Suggestions",
            lambda each: send("/search/suggestions/", data={"text": each["text"][:12]}),
            questions,
        )
    print(f"The API's median is {median / peer_median:.2f} of BM25's.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    with opened(parser) as options:
        questions = list(read(options.folder, "words"))
        fill(options.folder, questions)
        time_interfaces(list(read(options.folder, "bugs")), questions)


if __name__ == "__main__":
    main()
