"""What a result shows of its bug: the words in their setting, the fixed versions, and its relatives."""

from collections.abc import Sequence

from kb.models import Bug
from kb.models.prepared import listed
from kb.models.visibility import Viewer
from kb.report.previews import Preview, Relative
from kb.search.words.grouping import FoundFamily
from kb.search.words.highlighting import TITLE_LENGTH, Highlighter
from kb.search.words.query import Query
from kb.search.words.texts import WORKAROUND, texts_of
from kb.verdicts.stored import evidence_for

_MOST_RELATIVES = 5


def previews_of(
    bugs: Sequence[Bug], hits: Sequence[FoundFamily], query: Query, viewer: Viewer
) -> dict[int, Preview]:
    """A preview of each bug, by its id. A bug that leads one of the `hits` names that hit's relatives."""
    if not bugs:
        return {}
    wanted = {bug.pk for bug in bugs}
    leading = {hit.bug_id: hit for hit in hits if hit.bug_id in wanted}
    shown = [leading.get(bug.pk) or FoundFamily(bug.pk, 0, bug.pk) for bug in bugs]
    texts = texts_of({each for hit in shown for each in (hit.bug_id, hit.found_id)}, viewer)
    evidence = evidence_for(bugs, viewer)
    relatives = _relatives([each for hit in shown for each in hit.relatives[:_MOST_RELATIVES]], viewer)
    highlighter = Highlighter(query)

    def preview(bug: Bug, hit: FoundFamily) -> Preview:
        own = texts.get(bug.pk, [])
        # What was found may be only the title of a duplicate.
        others = [] if hit.found_id == bug.pk else texts.get(hit.found_id, [])
        place, snippet = highlighter.snippet(
            [*own[1:], *(each._replace(place="duplicate") for each in others)]
        )
        return Preview(
            title_spans=highlighter.spans(bug.title[:TITLE_LENGTH]),
            place=place,
            snippet=snippet,
            spans=highlighter.spans(snippet),
            fixed_in=evidence[bug.pk].timeline.fixed_in,
            has_workaround=any(each.place == WORKAROUND for each in own),
            relatives=[relatives[each] for each in hit.relatives[:_MOST_RELATIVES] if each in relatives],
            more_relatives=len(hit.relatives[_MOST_RELATIVES:]),
        )

    return {bug.pk: preview(bug, hit) for bug, hit in zip(bugs, shown, strict=True)}


def _relatives(bug_ids: list[int], viewer: Viewer) -> dict[int, Relative]:
    if not bug_ids:
        return {}
    rows = Bug.objects.visible_to(viewer).filter(pk__in=listed(bug_ids)).values_list("pk", "external_id")
    return {pk: Relative(pk, name) for pk, name in rows}
