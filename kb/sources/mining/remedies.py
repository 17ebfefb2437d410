"""Ranks a thread's comments by how likely each tells a user what to do."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from kb.records import RemedyRecord
from kb.sources.mining.posts import FENCED, Post
from kb.sources.mining.remedy_signs import Signs, is_instruction, signs_of

WEIGHTS_FILE = Path(__file__).with_name("remedy_weights.json")
# The threads that the weights are fitted on have neither reactions nor roles, so these are set by
# judgment, in log odds: three likes count about as much as "you need to".
_FOR_EACH_DOUBLING_OF_LIKES = 0.5
_MOST_FOR_LIKES = 2.0
_FOR_AN_AUTHOR_WHO_KNOWS = 0.5
_MOST_REMEDIES = 3
_LONGEST = 1500
_PARAGRAPH = re.compile(rf"{FENCED.pattern}|\S(?:(?!\n[ \t]*(?:\n|```|~~~)).)*")


def find_remedies(comments: Sequence[Post], weights: Mapping[str, float] | None = None) -> list[RemedyRecord]:
    """The few likeliest remedies, best first.

    Pass only public comments: a private one would sway the order.
    """
    weights = weights or _fitted_weights()
    people = [comment for comment in comments if comment.role != "bot"]
    odds = [
        (log_odds(signs, weights) + _reputation_bonus(comment, signs), comment)
        for comment, signs in zip(people, signs_of(people), strict=True)
    ]
    best = sorted((each for each in odds if each[0] >= weights["least"]), key=lambda each: -each[0])
    excerpts = [(text, comment) for _, comment in best[:_MOST_REMEDIES] if (text := _excerpt(comment.text))]
    return [
        RemedyRecord(text=text, rank=rank, **comment.origin)
        for rank, (text, comment) in enumerate(excerpts, start=1)
    ]


def log_odds(signs: Signs, weights: Mapping[str, float]) -> float:
    return weights["bias"] + sum(weights[name] * value for name, value in signs.items())


@cache
def _fitted_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text()))


def _reputation_bonus(comment: Post, signs: Signs) -> float:
    """The log odds that a comment gains for its likes and its author.

    People also like "same here", so only a comment that names an action gains. The authors who count are the
    maintainers, and the reporter when saying that something worked.
    """
    likes = min(_FOR_EACH_DOUBLING_OF_LIKES * math.log2(1 + comment.likes), _MOST_FOR_LIKES)
    is_actionable = signs["acts"] or signs["has_code"]
    knows = comment.role == "maintainer" or (comment.role == "reporter" and signs["works"])
    return (likes + _FOR_AN_AUTHOR_WHO_KNOWS * bool(knows)) * bool(is_actionable)


def _excerpt(text: str) -> str:
    """The part of a comment to show: whole paragraphs, from the first instruction on if the comment is long.

    It is one unbroken stretch, so that the writer can tell that a workaround was copied from this comment.
    """
    paragraphs = list(_PARAGRAPH.finditer(text[: _LONGEST * 20]))
    own = [each for each in paragraphs if not all(line.startswith(">") for line in each[0].splitlines())]
    if not own:
        return ""
    if own[-1].end() - own[0].start() > _LONGEST:
        advising = (place for place, each in enumerate(own) if not each[1] and is_instruction(each[0]))
        own = own[next(advising, 0) :]
    start = own[0].start()
    # The first block of code is usually the remedy itself, so it gets more room.
    room = 3 * _LONGEST if any(each[1] for each in own[:2]) else _LONGEST
    end = max((each.end() for each in own if each.end() - start <= room), default=start + _LONGEST)
    return text[start:end].strip()
