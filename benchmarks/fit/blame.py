"""Fits the order in which a job's failures are blamed, to logs whose cause is marked."""

import json
import lzma
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import labelled
from benchmarks.fit.regression import Choice
from kb.logs.jobs.causes import blame_features
from kb.logs.pieces import pieces_of
from kb.logs.reader import read_log

SIGNS = {
    **dict.fromkeys(("in_failed_step", "step_length", "gap_above", "first_of_its_kind", "failed_test"), 1),
    **dict.fromkeys(("exception", "diagnostic", "length", "repeats"), 1),
    **dict.fromkeys(
        (
            "after_the_end",
            "distance_to_end",
            "only_last_words",
            "only_a_name",
            "unmarked",
            "ends_in_exit_status",
        ),
        -1,
    ),
    **dict.fromkeys(("logged", "place"), -1),
}


def choices(folder: Path) -> list[Choice]:
    """For each log, its causes' features, and which of them show what was marked."""
    found = []
    for text, marked in labelled_logs(folder):
        failures = read_log(pieces_of([text])).failures
        standing = (
            each for each in failures if each.is_error and not (each.is_consequence or each.set_aside)
        )
        causes = sorted(standing, key=lambda each: each.span)
        features = [[each[name] for name in SIGNS] for each in blame_features(causes, failures)]
        is_right = [any(part in _letters(each.excerpt) for part in marked) for each in causes]
        found.append(Choice(np.array(features).reshape(-1, len(SIGNS)), np.array(is_right, bool)))
    # The sets count alike, whatever their size.
    return [each._replace(weight=100 / len(found)) for each in found]


def labelled_logs(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """A folder has `causes.jsonl`, or is a labelled set whose bugs are the marked parts of its logs."""
    if (listing := folder / "causes.jsonl").exists():
        for row in map(json.loads, listing.read_text().splitlines()):
            text = lzma.decompress((folder / row["file"]).read_bytes()).decode(errors="replace")
            yield text, [_letters(cause["text"]) for cause in row["causes"]]
        return
    bodies = {bug["id"]: bug["body"] for bug in labelled.read(folder, "bugs")}
    for query in labelled.read(folder, "queries"):
        lines = [_letters(line) for key in query["expect"] for line in bodies[key].splitlines()]
        if marked := [line[-25:] for line in lines if len(line) >= 15]:
            yield query["text"], marked


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)
