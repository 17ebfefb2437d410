"""Answers `plan_upgrade`: the recommendation, and the gravest bugs that each release brings and fixes."""

from collections.abc import Iterator
from difflib import get_close_matches

from django.http import QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from kb.agents.briefs import Part, Quote, brief
from kb.browsing.filters import BugFilter
from kb.browsing.rows import bug_ids_of, rows_of
from kb.browsing.upgrades import UpgradeOption, plan_upgrade
from kb.browsing.vocabulary import HIDDEN
from kb.client.errors import ClientError
from kb.models import Bug
from kb.models.browsing import products_on_record
from kb.models.visibility import Viewer
from kb.report.shortening import cut

_LENGTH = 4000
_BUGS_NAMED, _PRODUCTS_NAMED = 4, 15
_TITLE_LENGTH = 120


def upgrade_advice(setup: dict[str, str], viewer: Viewer, site: str) -> str:
    """Returns the tool's reply. `setup` has the product, the version and the platform."""
    product = _filter(setup, viewer).chosen["product"]
    plan = plan_upgrade(product, setup["version"], setup["platform"], viewer)
    parts: list[Part] = [plan.summary]
    for option in plan.recommended:
        where = "On your branch" if option is plan.on_branch else "Beyond your branch"
        parts += [f"## {where}: {option.release}", option.reason, *_changes(option, setup, viewer)]
    parts.append(f"Every release and bug: {site}{reverse('upgrade', query=setup)}")
    return brief(parts, _LENGTH)


def _changes(option: UpgradeOption, setup: dict[str, str], viewer: Viewer) -> Iterator[Part]:
    effects = (
        ("Brings", "new", option.brings),
        ("Fixes", "left", option.fixes),
        ("Leaves", "remains", option.leaves),
    )
    for name, change, count in effects:
        if count:
            asked = {"upgrade_to": option.release.text, "change": change, "repeats": HIDDEN}
            listed = _filter(setup | asked, viewer)
            rows = rows_of(bug_ids_of(listed.ordered("severity"))[:_BUGS_NAMED], viewer)
            yield f"{name} {count:,}{', of which the gravest are' * (count > len(rows))}:"
            yield Quote("", "\n".join(_line(row.bug) for row in rows))


def _line(bug: Bug) -> str:
    return cut(" ".join(str(bug).split()), _TITLE_LENGTH) + " (restricted)" * bug.restricted


def _filter(filters: dict[str, str], viewer: Viewer) -> BugFilter:
    """Refuses what the API refuses, and names the products, since an agent cannot look them up."""
    if (found := BugFilter(QueryDict(urlencode(filters)), viewer)).is_valid():
        return found
    on_record = products_on_record(viewer) if "product" in found.errors else ()
    names = {product.name.casefold(): product.name for product in on_record}
    nearest = get_close_matches(filters["product"].casefold(), names, _PRODUCTS_NAMED, cutoff=0)
    products = Quote("Products", ", ".join(names[name] for name in nearest))
    raise ClientError(brief([*found.problems, products], _LENGTH))
