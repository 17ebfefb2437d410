"""The daily counts of runs, which every share is taken of."""

from collections.abc import Callable, Collection

from django.db.models import F

from kb.models import Bug
from kb.models.runs import Run, RunCount


def count_run(run: Run, runs: int, failed: int) -> None:
    target = run.target
    count, _ = RunCount.objects.get_or_create(
        day=run.finished.date(), product=target.product, branch=target.branch, platform=target.platform
    )
    RunCount.objects.filter(pk=count.pk).update(runs=F("runs") + runs, failed=F("failed") + int(failed))


def relevant_product_test(bug: Bug, hit_in: Collection[str]) -> Callable[[str], bool]:
    """A function that tells whether a product's runs could show the bug, and so count in its shares.

    They are those of its own product, of the products whose runs it has hit, and those that name none.
    """
    own = bug.product
    return lambda product: not product or product in hit_in or bool(own and own.is_named(product))
