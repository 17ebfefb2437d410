"""Fits the weights of kb/search/words/ranking.py, and checks the fit with each tracker left out.

    python -m benchmarks.words_fit --bases DIR FOLDER FOLDER...

Each folder has `bugs.jsonl` and `words.jsonl`, a set of questions in plain words: see benchmarks.labelled.
Each set is imported once into DIR, without the reports that its questions come from.
"""

import argparse
import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import django
import numpy as np
from django.db import connection
from numpy.typing import NDArray

from benchmarks.kept_bases import imported
from benchmarks.labelled import Entry, read, without_questions

Floats = NDArray[np.float64]
_PENALTY = 0.02  # This pulls each weight towards zero.
_NEWTON_STEPS = 30


class MeasuredQuestion(NamedTuple):
    features: Floats  # A row for each candidate.
    is_right: NDArray[np.bool_]


def open_base(labelled_set: Path, bases: Path) -> None:
    from kb.management.database import prepare_database

    imported(without_questions(labelled_set), folder := bases / f"kb_{labelled_set.name}")
    connection.close()
    connection.settings_dict["NAME"] = str(folder / "kb.sqlite3")
    prepare_database()


def measure(entry: Entry) -> MeasuredQuestion:
    from kb.models import Bug
    from kb.models.visibility import Operator
    from kb.search.words import ranking, results
    from kb.search.words.postings import bug_ids_in
    from kb.search.words.query import Query

    viewer, now = Operator(), datetime.fromisoformat(entry["created"])
    query = Query(entry["text"], viewer)
    found = ranking.best_first(results.candidates_for(query, viewer, now), now)
    found = found.only(np.arange(min(len(found.keys), ranking.CLOSELY_RANKED)))
    bug_ids = bug_ids_in(found.keys).tolist()
    likeness = ranking.title_likeness(query.text, ranking.titles_and_sighted(bug_ids, viewer)[0])
    features = [*ranking.shares_by_prominence(found), likeness, ranking.log_ages(found, now)]
    right = Bug.objects.filter(external_id__in=entry["expect"]).values_list("pk", flat=True)
    return MeasuredQuestion(np.column_stack(features), np.isin(bug_ids, list(right)))


def fit(questions: list[MeasuredQuestion]) -> Floats:
    """Newton's method finds the weights under which a softmax most favours the right candidates."""
    usable = [each for each in questions if each.is_right.any()]
    weights = np.zeros(usable[0].features.shape[1])
    for _ in range(_NEWTON_STEPS):
        slope, curvature = _PENALTY * weights, _PENALTY * np.eye(len(weights))
        for features, is_right in usable:
            scores = features @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            centred = features - chances @ features
            slope -= np.average(centred[is_right], axis=0, weights=chances[is_right])
            curvature += (centred.T * chances) @ centred
        weights -= np.linalg.solve(curvature, slope) / 2
    return weights


def shares_right(questions: list[MeasuredQuestion], weights: Floats) -> str:
    ranked = [each.is_right[np.argsort(-each.features @ weights, kind="stable")] for each in questions]
    return " / ".join(f"{np.mean([each[:depth].any() for each in ranked]):.3f}" for depth in (1, 10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--bases", type=Path, required=True)
    options = parser.parse_args()
    os.environ |= {"DJANGO_SETTINGS_MODULE": "kb.settings", "KB_DATA_DIR": str(options.bases)}
    os.environ.pop("DATABASE_URL", None)
    django.setup()
    from kb.search.words import ranking

    sets = {}
    for folder in options.folders:
        open_base(folder, options.bases)
        sets[folder.name] = list(map(measure, read(folder, "words")))
    in_use = np.array([*ranking.PROMINENCE_WEIGHTS, ranking.TITLE_WEIGHT, ranking.AGE_WEIGHT])
    print("First / top ten")
    for name, questions in sets.items():
        others = [each for other, some in sets.items() if other != name for each in some]
        left_out, as_in_use = shares_right(questions, fit(others)), shares_right(questions, in_use)
        print(f"{name:12} left out {left_out}, as in use {as_in_use}")
    *prominences, title, age = fit([each for some in sets.values() for each in some]).round(2).tolist()
    print(f"PROMINENCE_WEIGHTS = {tuple(prominences)}\nTITLE_WEIGHT = {title}\nAGE_WEIGHT = {age}")


if __name__ == "__main__":
    main()
