"""A log's version and platform are found wherever it states them."""

import io

import pytest

from kb.answers.version_advice import assess
from kb.files.bundle import Bundle, Upload
from kb.logs.pieces import PIECE_SIZE
from kb.models.visibility import Operator
from kb.runs.job_answers import answer_files
from kb.search.lookup import match_errors

ROUTINE = "Copying the site to the staging area\n"
STATED = "The plugin requires Widget 1.0.0\nWidget version 1.2.3\nplatform: aws\n"


@pytest.fixture(autouse=True)
def widget(add_bug):
    add_bug(product="Widget")


def long_log(size):
    return ROUTINE * (size // len(ROUTINE)) + STATED + ROUTINE * 20


def setup_of(answer):
    setup = assess(answer, Operator()).setup
    return setup.version, setup.platform.lower()


def test_past_the_first_piece():
    assert setup_of(match_errors(long_log(PIECE_SIZE + 1000), Operator())) == ("1.2.3", "aws")


@pytest.mark.parametrize(
    ("before", "size", "on_every_core"),
    [([], 100_000, False), ([10] * 250, 10, False), ([PIECE_SIZE] * 3, 100_000, True)],
    ids=["far into one", "in a late one", "in a worker"],
)
def test_in_one_of_several_files(before, size, on_every_core):
    texts = [*(ROUTINE * (each // len(ROUTINE) + 1) for each in before), long_log(size), ROUTINE]
    bundle = Bundle.of([Upload(f"{n}.log", io.BytesIO(text.encode())) for n, text in enumerate(texts)])
    assert setup_of(answer_files(bundle, Operator(), on_every_core=on_every_core)) == ("1.2.3", "aws")
