"""How much clean runs prove about a bug that strikes only now and then. Runs are taken as independent."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

from django.db.models import F, Sum

from kb.models import Bug, Verification
from kb.models.visibility import Viewer

WANTED = 0.95
# Without it, one hit and 19 clean runs, which give exactly 95%, could be rounded to just under.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Rate:
    """How often a bug strikes. Without the `runs` that it was counted in, it is taken to be exact."""

    share: float
    runs: int | None = None

    @classmethod
    def counted(cls, hits: int, runs: int) -> Self:
        return cls(min(hits / runs, 1), runs)

    def __str__(self) -> str:
        counted = f" ({self.hits:,} of {self.runs:,} run{'s' * (self.runs > 1)})" if self.runs else ""
        return percent(self.share) + counted

    @property
    def hits(self) -> int:
        return round(self.share * (self.runs or 0))

    def confidence(self, clean: int) -> float:
        """Returns one minus the chance of that many clean runs if the bug were still there."""
        if self.runs is None:
            return 1 - (1 - self.share) ** clean
        # Fisher's exact test: the chance that all the hits would fall among the earlier runs.
        return 1 - math.exp(_log_ways(self.runs, self.hits) - _log_ways(self.runs + clean, self.hits))

    def is_proof(self, clean: int) -> bool:
        return self.confidence(clean) + _ROUNDING >= WANTED

    @property
    def runs_needed(self) -> int:
        # Even a rate from one hit needs under 20 times the runs in which the bug strikes once.
        return bisect_left(range(math.ceil(20 / self.share)), True, key=self.is_proof)


def _log_ways(runs: int, hits: int) -> float:
    return math.lgamma(runs + 1) - math.lgamma(runs - hits + 1)


def rate_ruled_out(runs: int) -> float:
    """Returns the lowest rate at which a bug would, with 95% confidence, have struck in that many runs."""
    return -math.expm1(math.log1p(-WANTED) / runs)


def rate_of(bug: Bug, viewer: Viewer) -> Rate | None:
    """Returns the rate over the records that reproduced the bug."""
    records = bug.verifications.visible_to(viewer).standing()
    counted = records.filter(result=Verification.Result.REPRODUCED, hits__gt=0, runs__gte=F("hits"))
    totals = counted.aggregate(all_hits=Sum("hits"), all_runs=Sum("runs"))
    return Rate.counted(totals["all_hits"], totals["all_runs"]) if totals["all_runs"] else None


def percent(share: float) -> str:
    return f"{float(f'{share * 100:.3g}'):f}".rstrip("0").rstrip(".") + "%"


def proof(runs: int, rate: Rate | None) -> str:
    """Returns what that many clean runs show, in a sentence."""
    clean = "1 clean run" if runs == 1 else f"{runs:,} clean runs"
    if not rate:
        return f"With {clean}, a rate above {percent(rate_ruled_out(runs))} is ruled out at 95% confidence."
    # Rounded down, so that it never claims certainty, nor 95% one run early.
    reached = min(99, math.floor((rate.confidence(runs) + _ROUNDING) * 100))
    return f"At a rate of {rate}, the confidence from {clean} is {reached}%; 95% takes {rate.runs_needed:,}."


def proof_of(check: Verification, rate: Rate | None) -> str:
    return proof(check.runs, rate) if check.runs and check.hits == 0 else ""
