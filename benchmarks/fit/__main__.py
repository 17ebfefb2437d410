"""Writes the matcher's weights from labelled sets, and scores each set with weights fitted on the others.

    python -m benchmarks.fit --sets FOLDER... --logs FOLDER... [--words FOLDER...] [--bases DIR]

The same sets give the same weights. --words rewrites the common words first, from those sets' reports; raise
ANALYSIS_VERSION and FINGERPRINT_VERSION if that changes them.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

import kb
from benchmarks.fit import blame, observing, vocabulary
from benchmarks.fit.observing import Answered, Compared, Ranked, Weights
from benchmarks.fit.regression import Choice, Numbers, fit_choice, fit_logistic

RANKING = {
    **dict.fromkeys(("shared", "rarest_shared", "paste_explained", "same_lines", "title", "title_pairs"), 1),
    **dict.fromkeys(("symptoms_found", "report_found", "report_found_to_the_letter", "recency"), 1),
    **dict.fromkeys(("shared_frames", "size"), -1),
}
DECISION = {
    "base_rate": 0,
    **dict.fromkeys(("failure_held", "telling", "about_the_same", "same_wording_and_leads"), 1),
    **dict.fromkeys(("same_ending", "same_values", "same_trace", "symptoms_found", "title", "in_prose"), 1),
    **dict.fromkeys(("lead_in_paste", "lead_over_unlike", "title_in_paste", "share_of_paste"), 1),
    **dict.fromkeys(("named_missing", "other_ending", "other_site", "other_name", "other_word"), -1),
    **dict.fromkeys(("extra_sentence", "lag_in_paste", "rivals", "size", "is_stretch"), -1),
}
_SOURCE = Path(kb.__file__).parent


def fit_ranking(sets: Sequence[list[Ranked]]) -> Weights:
    """In a whole log, each bug is taken with the passage that suits it best, which the weights decide."""
    weights: Weights = dict.fromkeys(RANKING, 1)
    for _ in range(2):
        vector = np.array(list(weights.values()))
        choices = [
            Choice(_best_passage(each.features, vector), each.is_right, 150 / len(pastes))
            for pastes in sets
            for each in pastes
            if len(each.is_right)
        ]
        weights = fit_choice(choices, RANKING, penalty=0.3)
    return weights


def _best_passage(features: Numbers, weights: Numbers) -> Numbers:
    best: Numbers = features[(features @ weights).argmax(0), np.arange(features.shape[1])]
    return best


def fit_decision(sets: Sequence[list[Compared]]) -> Weights:
    """A label is for a paste and a bug, so it goes to their most probable comparison.

    The sets count alike. A pair without a label is taken as wrong, and counts half.
    """
    pairs: dict[tuple[int, str, str], list[Compared]] = defaultdict(list)
    for number, comparisons in enumerate(sets):
        for each in comparisons:
            pairs[number, each.query, each.bug].append(each)
    sizes = [len({each.query for each in comparisons}) for comparisons in sets]
    counts = np.array(
        [200 / sizes[key[0]] / (1 if each[0].is_labelled else 2) for key, each in pairs.items()]
    )
    is_right = np.array([each[0].is_right for each in pairs.values()])
    rows = [
        np.array([[each.features[name] for name in DECISION] for each in pair]) for pair in pairs.values()
    ]
    weights: Weights = {name: float(name == "failure_held") for name in DECISION}
    for _ in range(3):
        vector = np.array(list(weights.values()))
        features = np.array([each[(each @ vector).argmax()] for each in rows])
        weights = fit_logistic(features, is_right, counts, DECISION, penalty=2)
    return weights


def report(name: str, answers: Sequence[Answered]) -> None:
    with_bug, known = [each for each in answers if each.has_bug], [each for each in answers if each.known]
    figures = {
        "first": mean(each.is_first for each in with_bug),
        "known_right": mean(each.is_known_right for each in with_bug),
        "precision": mean(each.is_known_right for each in known),
        "mean probability": mean(each.probability for each in known),
        "clean": mean(each.is_clean for each in known if each.is_known_right),
    }
    print(f"{name:12}", "  ".join(f"{key} {value:.3f}" for key, value in figures.items()), flush=True)


def write(path: Path, **tables: Weights) -> None:
    text = '"""Written by `python -m benchmarks.fit`. Do not edit. See docs/matching.md."""\n\n'
    for name, weights in tables.items():
        rows = "".join(f'    "{feature}": {weight + 0.0},\n' for feature, weight in weights.items())
        text += f"{name} = {{\n{rows}}}\n"
    path.write_text(text)


def fit_matching(folders: Sequence[Path], bases: Path) -> None:
    def each_set(observe: Callable[..., Any], arguments: Callable[[Path], Sequence[Any]]) -> dict[Path, Any]:
        with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
            jobs = {folder: pool.submit(observe, folder, bases, *arguments(folder)) for folder in folders}
            return {folder: job.result() for folder, job in jobs.items()}

    ranked = each_set(observing.ranked, lambda _: [list(RANKING)])
    ranking = fit_ranking(list(ranked.values()))
    compared = each_set(observing.compared, lambda _: [ranking])
    write(_SOURCE / "search/weights.py", RANKING=ranking, DECISION=fit_decision(list(compared.values())))
    left_out = each_set(
        observing.answered,
        lambda folder: [fit_ranking(_others(ranked, folder)), fit_decision(_others(compared, folder))],
    )
    for folder, answers in left_out.items():
        report(folder.name, answers)


def fit_blame(folders: Sequence[Path]) -> None:
    def fit(sets: Sequence[list[Choice]]) -> Weights:
        return fit_choice([each for logs in sets for each in logs], blame.SIGNS, penalty=1)

    sets = {folder: blame.choices(folder) for folder in folders}
    write(_SOURCE / "logs/jobs/weights.py", BLAME=fit(list(sets.values())))
    for folder, logs in sets.items():
        weights = np.array(list(fit(_others(sets, folder)).values()))
        first = mean(
            bool(len(each.is_right) and each.is_right[(each.features @ weights).argmax()]) for each in logs
        )
        print(f"{folder.name:12} cause first {first:.3f}", flush=True)


def _others(sets: Mapping[Path, Any], left_out: Path) -> list[Any]:
    return [observed for folder, observed in sets.items() if folder != left_out]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for option in ("--sets", "--logs", "--words"):
        parser.add_argument(option, type=Path, nargs="+", default=[], metavar="FOLDER")
    parser.add_argument("--bases", type=Path, help="keep the sets' bases here, and use them again")
    arguments = parser.parse_args()
    if arguments.words:
        (_SOURCE / "logs/common_words.txt").write_text(vocabulary.common_words(arguments.words))
    if arguments.logs:
        fit_blame(arguments.logs)
    if arguments.sets:
        with tempfile.TemporaryDirectory() as scratch:
            fit_matching(arguments.sets, arguments.bases or Path(scratch))


if __name__ == "__main__":
    main()
