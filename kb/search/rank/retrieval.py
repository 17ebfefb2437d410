"""Picks the few bugs worth comparing with a paste, by its rarest terms.

The number of postings read is bounded, so the work does not grow with the base.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kb.logs.terms import Ids, TermKind, Terms
from kb.search.base import Base
from kb.search.index import fulltext
from kb.search.index.profiles import in_title, keys_of
from kb.search.index.rarity import Floats, Rarity
from kb.search.paste import Paste

# One paste may read about this many postings, of this many terms, to find this many candidates.
POSTINGS = 2000
TERMS = 60
CANDIDATES = 64
_STRETCH = 12
_RUN_TERMS = 2000
_MOST_RUN_HOLDERS = 40
# Some of the bugs that are found may not have existed yet, so more are looked at.
_SPARE_FOR_THE_PAST = 3


class Probe(NamedTuple):
    """Terms that vote for the bugs that hold them.

    Votes add up within a group, which is a region of the log, and the best `quota` bugs are kept.
    """

    ids: Ids
    votes: Floats
    groups: NDArray[np.int32]
    quota: int


def retrieve(paste: Paste, base: Base) -> list[int]:
    """The ids of the candidate bugs for a paste."""
    passages, rarity = [each for each in paste.passages if not each.failure.names_no_cause], base.rarity
    probes = [
        _rarest(paste.terms, rarity, share=1) if paste.is_short_paste else _familiar_runs(paste, rarity)
    ]
    if len(passages) > 1 or not paste.is_short_paste:
        share = 1 / min(len(passages) + paste.is_short_paste * 3, 12) if passages else 1
        probes += [_rarest(passage.terms, rarity, share) for passage in passages]
    holders = _holders(np.unique(np.concatenate([probe.ids for probe in probes])), base)
    elected = [(_elected(probe, holders), probe.quota) for probe in probes]
    if base.leaves_bugs_out:
        found = {bug for bugs, quota in elected for bug in bugs[: quota * _SPARE_FOR_THE_PAST]}
        existing = base.existing(found)
        elected = [([bug for bug in bugs if bug in existing], quota) for bugs, quota in elected]
    return list(dict.fromkeys(bug for bugs, quota in elected for bug in bugs[:quota]))


def _holders(ids: Ids, base: Base) -> dict[int, NDArray[np.int64]]:
    """The ids of the bugs that hold each of these terms."""
    keys = np.concatenate([keys_of(ids, shelf) for shelf in base.rarity.term_shelves])
    listed = defaultdict(list)
    for place, bugs in fulltext.postings(base.database, keys) if len(keys) else ():
        listed[ids.item(place % len(ids))].append(bugs)
    return {term: np.fromstring(",".join(bugs), np.int64, sep=",") for term, bugs in listed.items()}


def _rarest(terms: Terms, rarity: Rarity, share: float) -> Probe:
    """A probe of the rarest terms that the base has. `share` is its part of the limits above."""
    is_searchable, is_word = terms["kind"] < TermKind.VALUE, terms["kind"] == TermKind.WORD
    ids = np.concatenate([terms["id"][is_searchable], in_title(terms["id"][is_word])])
    weights = np.concatenate([terms["weight"][is_searchable], terms["weight"][is_word]])
    holders = rarity.holders(ids)
    held = np.flatnonzero(holders)
    order = held[np.argsort(holders[held] / weights[held], kind="stable")[: int(TERMS * share)]]
    # The rarest term is read whatever it costs, or a common error would find nothing.
    chosen = order[: max(holders[order].cumsum().searchsorted(POSTINGS * share), 1)]
    votes = rarity.of(ids[chosen]) ** 2 * np.sqrt(weights[chosen], dtype=np.float32)
    return Probe(ids[chosen], votes, np.zeros(len(chosen), np.int32), int(CANDIDATES * share))


def _familiar_runs(paste: Paste, rarity: Rarity) -> Probe:
    """A probe for a symptom in a long log, where it shows as a run of word pairs that the base has."""
    holders = rarity.holders(paste.pairs)
    is_held = np.pad(holders > 0, 1)
    in_run = is_held[1:-1] & (is_held[:-2] | is_held[2:])
    places = np.flatnonzero(in_run & (holders <= _MOST_RUN_HOLDERS))
    places = places[np.unique(paste.pairs[places], return_index=True)[1]]
    # The rarest pair of every stretch is asked for before the second rarest of any.
    places = places[np.lexsort((holders[places], places // _STRETCH))]
    stretches = places // _STRETCH
    turn = np.arange(len(places)) - stretches.searchsorted(stretches)
    order = np.lexsort((holders[places], turn))
    chosen = places[order[turn[order] < 4][:_RUN_TERMS]]
    ids = paste.pairs[chosen]
    return Probe(ids, rarity.of(ids), (chosen // (_STRETCH * 10)).astype(np.int32), CANDIDATES * 3 // 4)


def _elected(probe: Probe, holders: dict[int, NDArray[np.int64]]) -> list[int]:
    """The bugs that a probe's terms vote for, best first."""
    nobody = np.empty(0, np.int64)
    lists = [holders.get(term, nobody) for term in probe.ids.tolist()]
    sizes = [len(bugs) for bugs in lists]
    if not any(sizes):
        return []
    # A ballot packs a bug and a group into one number, so that votes add up for each such pair.
    ballots = np.concatenate(lists) << 24 | probe.groups.repeat(sizes)
    distinct, which = np.unique(ballots, return_inverse=True)
    ranked = distinct[np.argsort(-np.bincount(which, probe.votes.repeat(sizes)), kind="stable")] >> 24
    return list(dict.fromkeys(ranked[: probe.quota * 20].tolist()))
