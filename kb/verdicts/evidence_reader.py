"""Gathers the evidence about some bugs' versions from their parts and their relatives."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from kb.families import Kinship, members, public_ties, ties_around
from kb.models import AffectedVersion, Bug, BugErratum, Product, Verification
from kb.models.catalog import scheme_of
from kb.versions.evidence import Evidence
from kb.versions.names import without_name
from kb.versions.rules.any_version import judge
from kb.versions.statuses import Closure, closure_of
from kb.versions.typed import plain_spelling

_BUG_COLUMNS = (
    *("pk", "product_id", "component", "status", "resolution", "severity"),
    *("restricted", "solved_by_configuration", "created", "updated", "changed"),
)
_TEST_RESULTS = {"verified": "passed", "failed": "failed", "reproduced": "failed"}


class StatedVersion(NamedTuple):
    """One version that a bug's record names. `field` is the field of Evidence that it belongs in."""

    field: str
    version: str
    restricted: bool = False


class EvidenceReader:
    """Loads some bugs and their families once, and gives each one's `Evidence`.

    It holds restricted facts too, which count only where a method is asked about an `insider`.
    """

    def __init__(self, bug_ids: Collection[int]) -> None:
        self.ties = ties_around(bug_ids)
        bugs = Bug.objects.filter(pk__in={*bug_ids, *members(self.ties)})
        self.bugs: dict[int, Any] = {bug.pk: bug for bug in bugs.values_list(*_BUG_COLUMNS, named=True)}
        self._products = Product.objects.in_bulk({bug.product_id for bug in self.bugs.values()} - {None})
        self._closures = {pk: closure_of(bug.status, bug.resolution) for pk, bug in self.bugs.items()}
        self._statements: dict[int, list[StatedVersion]] = defaultdict(list)
        for bug_id, statement in (*self._stated(), *self._shipped(), *self._tested()):
            self._statements[bug_id].append(statement)

        ties = {tie for tie in self.ties if tie.bug in self.bugs and self._share_product(tie.bug, tie.other)}
        public = public_ties(ties, {pk for pk, bug in self.bugs.items() if bug.restricted})
        self.kinship = {True: Kinship(ties), False: Kinship(public)}
        self.has_restricted_facts = public != ties or any(
            each.restricted for statements_of_bug in self._statements.values() for each in statements_of_bug
        )
        self._evidence: dict[object, Evidence] = {}

    def family(self, bug_id: int, insider: bool) -> set[int]:
        """The bugs whose facts count for this one. A duplicate with no fix takes its original's."""
        kinship = self.kinship[insider]
        clones, with_originals = kinship.clones(bug_id), kinship.with_originals(bug_id)
        if clones != with_originals and any(
            statement.field in ("fixed_in", "errata") for statement in self._statements_of(clones, insider)
        ):
            return clones
        return with_originals

    def evidence(self, bug_id: int, insider: bool) -> Evidence:
        family = self.family(bug_id, insider)
        product = self._products.get(self.bugs[bug_id].product_id)
        facts = (
            ("scheme", scheme_of(product)),
            ("solved_by_configuration", any(self.bugs[pk].solved_by_configuration for pk in family)),
            ("is_open", any(self._closures[pk] == Closure.OPEN for pk in family)),
            ("is_no_bug", is_no_bug := self._is_no_bug(bug_id, family, insider)),
        )
        # A clone that was closed as no bug shows nothing about the versions of those that are one.
        witnesses = {pk for pk in family if is_no_bug or self._closures[pk] != Closure.NO_BUG}
        statements = frozenset(self._statements_of(witnesses, insider))
        # Bugs with equal evidence share one object, which parses its versions once.
        if (key := (facts, statements)) not in self._evidence:
            fields: dict[str, Any] = defaultdict(frozenset, facts)
            for field, version, _ in statements:
                fields[field] |= {version}
            self._evidence[key] = Evidence(**fields)
        return self._evidence[key]

    def adds_versions(self, bug_id: int, other: int, insider: bool) -> bool:
        """Whether the bug has another fix than its relative, or was seen where the relative is not known."""
        own, theirs = self.evidence(bug_id, insider), self.evidence(other, insider)
        if own == theirs:
            return False
        if theirs.is_no_bug or own.timeline.shipped != theirs.timeline.shipped:
            return True
        further = (own.affects | own.failed) - theirs.affects - theirs.failed
        return not all(judge(theirs, version).is_known_issue for version in further)

    def _is_no_bug(self, bug_id: int, family: set[int], insider: bool) -> bool:
        """Whether it was closed as no bug. A closed duplicate counts as that if its originals were."""
        if self._closures[bug_id] != Closure.UNFIXED:
            return self._closures[bug_id] == Closure.NO_BUG
        originals = {self._closures[pk] for pk in family - self.kinship[insider].clones(bug_id)}
        return Closure.NO_BUG in originals and originals <= {Closure.NO_BUG, Closure.UNFIXED}

    def _statements_of(self, bug_ids: set[int], insider: bool) -> Iterator[StatedVersion]:
        for bug_id in bug_ids:
            yield from (each for each in self._statements[bug_id] if insider or not each.restricted)

    def _share_product(self, one: int, other: int) -> bool:
        if other not in self.bugs:  # Deleted since its ties were read.
            return False
        first, second = (self._products.get(self.bugs[pk].product_id) for pk in (one, other))
        return first == second or bool(first and second and first.is_same_as(second))

    def _stated(self) -> Iterator[tuple[int, StatedVersion]]:
        """The versions in the bugs' own fields.

        A fix version is only a target until the bug is closed as fixed.
        """
        rows = AffectedVersion.objects.filter(bug__in=self.bugs).values_list("bug", "kind", "version")
        for bug_id, kind, version in rows:
            bug = self.bugs[bug_id]
            only_planned = kind == "fixed_in" and self._closures[bug_id] != Closure.FIXED
            if product := self._products.get(bug.product_id):
                version = without_name(version, product.names)
            yield bug_id, StatedVersion("targets" if only_planned else kind, version)

    def _shipped(self) -> Iterator[tuple[int, StatedVersion]]:
        """The releases in which the bugs' errata shipped.

        An erratum for another product is left out, since its version says nothing of this product's.
        """
        rows = BugErratum.objects.filter(bug__in=self.bugs, suggested=False)
        for row in rows.select_related("erratum__release__product").defer("erratum__title"):
            if row.bug_id and (release := row.erratum.release):
                product = self._products.get(self.bugs[row.bug_id].product_id)
                if not product or product.is_same_as(release.product):
                    yield row.bug_id, StatedVersion("errata", release.version, row.restricted)

    def _tested(self) -> Iterator[tuple[int, StatedVersion]]:
        """The builds on which testers saw the bugs fixed, or met them."""
        rows = Verification.objects.standing().filter(bug__in=self.bugs)
        for bug_id, result, build, restricted in rows.values_list("bug", "result", "build", "restricted"):
            if build and result in _TEST_RESULTS:
                product = self._products.get(self.bugs[bug_id].product_id)
                spelling = plain_spelling(build, product.names if product else None)
                yield bug_id, StatedVersion(_TEST_RESULTS[result], spelling, restricted)
