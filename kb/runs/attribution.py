"""Finds the known bugs behind a run's failures, and which of these only insiders may be told of."""

from collections.abc import Callable, Collection, Iterator
from hashlib import blake2b
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser

from kb.families import originals, with_relatives
from kb.models import Symptom
from kb.models.runs import Occurrence, Sighting
from kb.models.visibility import Operator, Viewer, sees_restricted
from kb.search.matches import Answer, Confidence, Match


class Attribution(NamedTuple):
    """Says that a failure is a known bug. `symptom` is the digest of the symptom that matched, or ""."""

    bug_id: int
    symptom: str
    restricted: bool

    def sighting(self, occurrence: Occurrence) -> Sighting:
        return Sighting(
            **self._asdict(),
            run_id=occurrence.run_id,
            excerpt_id=occurrence.excerpt_id,
            target_id=occurrence.run.target_id,
            day=occurrence.day,
            run_failed=occurrence.run.failed,
            harmless=occurrence.harmless,
        )


class AudienceAnswers(NamedTuple):
    """Holds the answer that insiders get for a text, the public's answer, and the symptoms that matched."""

    insider: Answer
    public: Answer
    symptoms: dict[int | None, Symptom]

    def answer_for(self, viewer: Viewer) -> Answer:
        return self.insider if sees_restricted(viewer) else self.public

    def attributions(self, fingerprint: str | None = None) -> list[Attribution]:
        """Returns the known bugs of the failure with this fingerprint or, without one, of every failure."""
        found = {}
        for answer in (self.insider, self.public):
            for match in _known_matches(answer, fingerprint):
                symptom = self.symptoms.get(match.symptom_id)
                # The sightings of a restricted bug are hidden with it, and must appear if it becomes public.
                is_public = answer is self.public or (
                    match.bug.restricted and not (symptom and symptom.restricted)
                )
                found[match.bug.pk] = Attribution(
                    match.bug.pk, symptom_digest(symptom) if symptom else "", not is_public
                )
        return list(found.values())


def answer_both_audiences(ask: Callable[[Viewer], Answer]) -> AudienceAnswers:
    """Calls `ask` as an insider, and again as the public if a restricted record may have had a part."""
    insider = ask(Operator())
    matches = insider.every_match
    involved = Symptom.objects.filter(bug__in={*insider.ruled_out, *(match.bug.pk for match in matches)})
    is_all_public = not (
        any(match.bug.restricted or match.through_duplicate for match in matches)
        or involved.filter(restricted=True).exists()
    )
    public = insider if is_all_public else ask(AnonymousUser())
    symptom_ids = {match.symptom_id for answer in (insider, public) for match in _known_matches(answer)} - {
        None
    }
    return AudienceAnswers(
        insider, public, {each.pk: each for each in Symptom.objects.filter(pk__in=symptom_ids)}
    )


def symptom_digest(symptom: Symptom) -> str:
    """Returns a digest that changes with whatever the symptom matches, and with who may see it."""
    parts = (symptom.text, symptom.required, symptom.forbidden, symptom.pattern, symptom.restricted)
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def current_symptoms(bug_ids: Collection[int]) -> dict[tuple[int, str], Symptom | None]:
    """Returns the symptoms through which a failure can now match these bugs, by bug id and digest.

    A duplicate's symptoms are listed under its original. The digest "" maps to None, which stands for a match
    with the bug's report.
    """
    family = with_relatives(bug_ids)
    leads_to = {pk: pk for pk in family} | originals(family, Operator())
    symptoms = (
        Symptom.objects.filter(bug__in=family, suggested=False).select_related("bug").defer("bug__body")
    )
    reports: dict[tuple[int, str], Symptom | None] = {(pk, ""): None for pk in leads_to.values()}
    return reports | {(leads_to[each.bug_id], symptom_digest(each)): each for each in symptoms}


def _known_matches(answer: Answer, fingerprint: str | None = None) -> Iterator[Match]:
    for failure in answer.failures:
        if fingerprint in (None, failure.fingerprint):
            yield from (match for match in failure.matches if match.confidence == Confidence.KNOWN)
