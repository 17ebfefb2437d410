"""Counts each day's runs. These counts are the totals in "seen in 3% of runs"."""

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
    """Returns a function that tells whether the runs of a product could show this bug.

    Only such runs count in the bug's shares. They are the runs of its own product, of the products in
    `hit_in`, where it has been seen, and those that name no product.
    """
    own = bug.product
    return lambda product: not product or product in hit_in or bool(own and own.is_named(product))
