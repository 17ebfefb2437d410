"""Fits the weights that rank a thread's comments, and scores them with each tracker left out.

    python -m benchmarks.fit_remedies FOLDER [--write]

FOLDER holds threads.json, as `gh issue list --json` writes it, and labels.jsonl. A label has the thread's
`number`, its `source` as TRACKER#ID, the positions of the comments that are a `remedy`, counted from 1, and
the versions that the fix was `released_in`.
"""

import argparse
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kb.records import Record
from kb.sources.github.issues import read_issue
from kb.sources.mining.advice import source_of
from kb.sources.mining.posts import posts_of
from kb.sources.mining.remedies import WEIGHTS_FILE, find_remedies, log_odds
from kb.sources.mining.remedy_signs import signs_of
from kb.sources.report_records import updated

_PENALTY = 1.0
_NEWTON_STEPS = 25
_CUTS = (0.0, -0.25, -0.5, -0.75, -1.0)


class Thread(NamedTuple):
    tracker: str
    record: Record
    remedies: set[str]
    """The keys of the comments that are labelled as remedies."""
    released_in: set[str]


def read_threads(folder: Path) -> Iterator[Thread]:
    issues = {each["number"]: each for each in json.loads((folder / "threads.json").read_bytes())}
    for label in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
        record = updated(None, next(read_issue(issues[label["number"]], None)))
        keys = {record.comments[position - 1].key for position in label["remedy"] if position}
        yield Thread(
            label["source"].partition("#")[0], record, keys, set(map(_release, label["released_in"]))
        )


def _release(version: str) -> str:
    """The same for 7.1, v7.1.0.GA and 7.1.0-pre2."""
    numbers = re.search(r"\d+(?:\.\d+\b)+", version)
    return re.sub(r"(?:\.0)+$", "", numbers[0]) if numbers else version


def fit(threads: Sequence[Thread]) -> dict[str, float]:
    weights = _regression(threads)
    return weights | {"least": _best_cut(threads, weights)}


def _best_cut(threads: Sequence[Thread], weights: Mapping[str, float]) -> float:
    """The log odds from which a thread's best comment is offered: those with the best F1 on these threads."""
    firsts = []
    for thread in threads:
        comments = posts_of(thread.record)[1:]
        odds = (log_odds(signs, weights) for signs in signs_of(comments))
        firsts.append(max(zip(odds, (each.key in thread.remedies for each in comments), strict=True)))
    with_remedy = sum(bool(thread.remedies) for thread in threads)

    def f1(cut: float) -> float:
        hits = [is_remedy for odds, is_remedy in firsts if odds >= cut]
        return 2 * sum(hits) / (len(hits) + with_remedy)

    return max(_CUTS, key=f1)


def _regression(threads: Sequence[Thread]) -> dict[str, float]:
    """Logistic regression with an L2 penalty on all but the bias, by Newton's method."""
    rows, labels = [], []
    for thread in threads:
        comments = posts_of(thread.record)[1:]
        rows += [{"bias": 1.0} | signs for signs in signs_of(comments)]
        labels += [comment.key in thread.remedies for comment in comments]
    signs, truth = np.array([list(row.values()) for row in rows], float), np.array(labels, float)
    penalty = np.diag([0.0] + [_PENALTY] * (signs.shape[1] - 1))
    weights = np.zeros(signs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * chance * (1 - chance)) @ signs + penalty
        weights -= np.linalg.solve(curvature, signs.T @ (chance - truth) + penalty @ weights)
    return {name: round(float(weight), 2) for name, weight in zip(rows[0], weights, strict=True)}


def offered(thread: Thread, weights: Mapping[str, float]) -> str | None:
    """The key of the comment that a user is shown first. The description's is empty."""
    if stated := thread.record.workaround or thread.record.solution:
        return source_of(stated)
    return next((each.source for each in find_remedies(posts_of(thread.record)[1:], weights)), None)


def _row(name: str, offers: Sequence[tuple[Thread, str | None]]) -> str:
    shown = [(thread, key) for thread, key in offers if key != ""]
    hits = sum(key in thread.remedies for thread, key in shown)
    versions = [
        (thread.released_in, set(map(_release, thread.record.suggested_fixed_in))) for thread, _ in offers
    ]
    shares = (
        (hits, sum(bool(thread.remedies) for thread, _ in shown)),
        (hits, sum(key is not None for _, key in shown)),
        (sum(bool(true & said) for true, said in versions), sum(bool(true) for true, _ in versions)),
        (sum(len(true & said) for true, said in versions), sum(len(said) for _, said in versions)),
    )
    cells = (f"{part / whole:.2f} ({part} of {whole})" if whole else "" for part, whole in shares)
    return f"| {name} | {len(offers)} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="store the weights fitted on all threads")
    options = parser.parse_args()
    threads = list(read_threads(options.folder))
    print("| Left out | Threads | Remedy found | Remedy right | Version found | Version right |")
    print("|---|---|---|---|---|---|")
    everyone = []
    for tracker in sorted({thread.tracker for thread in threads}):
        weights = fit([thread for thread in threads if thread.tracker != tracker])
        offers = [(thread, offered(thread, weights)) for thread in threads if thread.tracker == tracker]
        print(_row(tracker, offers))
        everyone += offers
    print(_row("Each in turn", everyone))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(fit(threads), indent=2) + "\n")


if __name__ == "__main__":
    main()
