"""Fills a base with a year of runs, straight into the tables: recording them would take hours."""

import random
from collections import Counter
from datetime import date, timedelta
from functools import cache

from django.db import connection, transaction
from django.utils import timezone

from benchmarks import runs_data as data
from kb.logs.pieces import pieces_of
from kb.logs.reader import read_log
from kb.models import Bug, Symptom
from kb.models.runs import ChangedBugs, Excerpt, Occurrence, Run, RunCount, Sighting
from kb.runs import excerpts, regressions
from kb.runs.attribution import Attribution, symptom_digest
from kb.runs.excerpt_index import terms_of
from kb.runs.periods import start_of
from kb.runs.targets import target_of
from kb.search.index.profiles import ANALYSIS_VERSION
from kb.writing import Author, store

DAYS = 365


def fill(runs: int) -> None:
    if Bug.objects.exclude(tracker=data.TRACKER).exists():
        raise SystemExit("That database holds real bugs. Give an empty one.")
    if Bug.objects.exists():
        return
    store(list(data.bugs()), Author("benchmark"))
    history = _History()
    for age in reversed(range(DAYS)):
        history.add_day(timezone.localdate() - timedelta(days=age), len(range(age, runs, DAYS)))
    while excerpts.expire():
        pass
    regressions.review_sightings(Sighting.objects.all())
    ChangedBugs.objects.all().delete()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum soon would.


class _History:
    def __init__(self) -> None:
        self._chance = random.Random(5)
        self._target = cache(target_of)
        self._excerpt_id = cache(_add_excerpt)
        self._known = {
            int(symptom.bug.external_id): Attribution(symptom.bug_id, symptom_digest(symptom), False)
            for symptom in Symptom.objects.select_related("bug")
        }

    @transaction.atomic
    def add_day(self, day: date, count: int) -> None:
        made = [data.any_run(self._chance, day) for _ in range(count)]
        runs = Run.objects.bulk_create(
            Run(
                key=f"{day}-{number}",
                name=each.job,
                url=f"https://ci.example.org/{each.job}/{day}/{number}",
                target=self._target(data.PRODUCT, each.build, each.platform),
                failed=each.failed,
                finished=start_of(day) + timedelta(seconds=number / 100),
            )
            for number, each in enumerate(made)
        )
        occurrences = [
            (
                number,
                Occurrence(run=run, excerpt_id=self._excerpt_id(number), day=day, harmless=not run.failed),
            )
            for run, each in zip(runs, made, strict=True)
            for number in each.failures
        ]
        Occurrence.objects.bulk_create(occurrence for _, occurrence in occurrences)
        Sighting.objects.bulk_create(
            self._known[number].sighting(each) for number, each in occurrences if number in self._known
        )
        Excerpt.objects.filter(pk__in={each.excerpt_id for _, each in occurrences}).update(day=day)
        places = Counter((run.target.branch, run.target.platform) for run in runs)
        failed = Counter((run.target.branch, run.target.platform) for run in runs if run.failed)
        RunCount.objects.bulk_create(
            RunCount(
                day=day,
                product=data.PRODUCT,
                branch=branch,
                platform=platform,
                runs=total,
                failed=failed[branch, platform],
            )
            for (branch, platform), total in places.items()
        )


def _add_excerpt(number: int) -> int:
    block = read_log(pieces_of([data.error(number)])).failures[0]
    return Excerpt.objects.create(
        fingerprint=block.fingerprint,
        headline=block.headline,
        text=block.excerpt,
        day=timezone.localdate(),
        terms=terms_of(block.excerpt).tobytes(),
        analysis=ANALYSIS_VERSION,
    ).pk
