"""Runs the matcher on one labelled set. Each call needs a process of its own, since it sets Django up."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import django
import numpy as np

from benchmarks import labelled
from benchmarks.fit.regression import Flags, Numbers
from kb.batches import batched
from kb.logs.symptoms import find_symptoms
from kb.redaction.redact import redact

if TYPE_CHECKING:
    from kb.search.matcher import Matcher

Weights = dict[str, float]


class Ranked(NamedTuple):
    """One paste: its features by passage, candidate and feature, and which candidates are right."""

    features: Numbers
    is_right: Flags


class Compared(NamedTuple):
    """One comparison that no veto settles."""

    query: str
    bug: str
    is_right: bool
    is_labelled: bool  # A tracker's set labels only the bugs that ranked close.
    features: dict[str, float]


class Answered(NamedTuple):
    query: str
    has_bug: bool
    is_first: bool
    known: str  # The first known bug.
    is_known_right: bool
    is_clean: bool
    probability: float


class LabelledBase:
    def __init__(self, folder: Path, bases: Path) -> None:
        os.environ |= {"DJANGO_SETTINGS_MODULE": "kb.settings", "KB_DATA_DIR": str(bases / folder.name)}
        os.environ.pop("DATABASE_URL", None)
        django.setup()
        from django.core.management import call_command

        from kb.models import Bug

        call_command("migrate", verbosity=0)
        if not Bug.objects.exists():
            _fill(folder)
        self.names = dict(Bug.objects.values_list("pk", "external_id"))
        self.queries = list(labelled.read(folder, "queries"))

    def trials(self) -> Iterator[tuple[labelled.Entry, frozenset[int]]]:
        """Each paste, with the bugs to leave out.

        In a set without dates every pair is labelled. Each paste is then also tried without its bugs, which
        shows the model the look-alikes that remain when nothing better is on record.
        """
        ids = {name: pk for pk, name in self.names.items()}
        for query in self.queries:
            yield query, frozenset()
            if query["expect"] and "family" in query:
                without = frozenset(map(ids.__getitem__, query["expect"]))
                yield query | {"id": f"{query['id']}, without its bug", "expect": []}, without

    def matcher(self, query: labelled.Entry, without: frozenset[int] = frozenset()) -> "Matcher":
        from kb.models.visibility import Operator
        from kb.search.base import Base
        from kb.search.matcher import Matcher

        return Matcher(Base(Operator(), _moment(query), without))


def ranked(folder: Path, bases: Path, names: list[str]) -> list[Ranked]:
    base = LabelledBase(folder, bases)
    from kb.search.paste import Paste
    from kb.search.rank.pairings import PasteSearch

    observed = []
    for query in filter(labelled.right_bugs, base.queries):
        matcher = base.matcher(query)
        search = PasteSearch(Paste([matcher.read([query["text"]])]), matcher.base)
        features = [[each.features[name] for name in names] for each in search.deciding_rankings()]
        is_right = [base.names[pk] in labelled.right_bugs(query) for pk in search.candidates.bug_ids]
        observed.append(Ranked(np.array(features).transpose(0, 2, 1), np.array(is_right, bool)))
    return observed


def compared(folder: Path, bases: Path, ranking: Weights) -> list[Compared]:
    base = LabelledBase(folder, bases)
    from kb.search.paste import Paste
    from kb.search.weights import RANKING

    RANKING.update(ranking)
    observed = []
    for query, without in base.trials():
        matcher = base.matcher(query, without)
        for comparison in matcher.compare(Paste([matcher.read([query["text"]])]))[1]:
            bug = base.names[comparison.pairing.family]
            if comparison.is_alike and not (comparison.veto or comparison.is_vouched_for):
                is_right = bug in labelled.right_bugs(query)
                # Only a set of families has every pair labelled. A CI log has only its cause marked.
                wrong = (
                    [bug] if "family" in query else [*query.get("different", ()), *query.get("generic", ())]
                )
                observed.append(
                    Compared(query["id"], bug, is_right, is_right or bug in wrong, comparison.features)
                )
    return observed


def answered(folder: Path, bases: Path, ranking: Weights, decision: Weights) -> list[Answered]:
    base = LabelledBase(folder, bases)
    from kb.search.weights import DECISION, RANKING

    RANKING.update(ranking)
    DECISION.clear()
    DECISION.update(decision)
    observed = []
    for query in base.queries:
        matcher, right = base.matcher(query), labelled.right_bugs(query)
        answer = matcher.answer([matcher.read([query["text"]])])
        first = answer.matches[0] if answer.matches else None
        name = first.bug.external_id if first else ""
        known = name if first and first.confidence == "known" else ""
        probability = first.probability if first else 0
        observed.append(
            Answered(
                query["id"],
                bool(right),
                name in right,
                known,
                known in right,
                not answer.unexplained,
                probability,
            )
        )
    return observed


def _fill(folder: Path) -> None:
    """Stores only what matching reads, which is several times faster than an import."""
    from kb.models import Bug, Symptom
    from kb.models.locking import one_writer
    from kb.search import index

    for entries in batched(labelled.without_questions(folder)):
        with one_writer():
            bugs = Bug.objects.bulk_create(
                Bug(
                    external_id=each["id"],
                    title=redact(each["title"]),
                    body=redact(each["body"]),
                    created=_moment(each),
                )
                for each in entries
            )
            Symptom.objects.bulk_create(
                Symptom(bug=bug, text=text) for bug in bugs for text in find_symptoms(bug.body)
            )
            index.update([bug.pk for bug in bugs])


def _moment(entry: labelled.Entry) -> datetime | None:
    moment = datetime.fromisoformat(entry["created"]) if entry.get("created") else None
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)
