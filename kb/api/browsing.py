"""Lists of bugs, and version verdicts."""

from datetime import datetime

from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.http import urlencode
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from kb.answers.version_advice import check_version
from kb.api.problems import PROBLEMS
from kb.browsing.facets import Choice
from kb.browsing.filters import SORTS, BugFilter
from kb.browsing.lists import PAGE_SIZE, list_bugs
from kb.browsing.rows import BugRow
from kb.browsing.upgrades import UpgradePlan, plan_upgrade
from kb.models import Bug
from kb.report.previews import Preview
from kb.versions.verdict import Status

router = Router(tags=["browsing"])


class Filters(Schema):
    """Documents the parameters. BugFilter reads them."""

    q: str = Field("", description="Words, quoted phrases or an id. The best match comes first.")
    product: str = ""
    platform: list[str] = Field(
        [],
        description="Names or aliases. Includes the bugs that are tied to none; `(none)` gives just those.",
    )
    specific_to: list[str] = Field([], description="Only the bugs that name one of these platforms.")
    version: str = Field(
        "", description="The known issues of this version, or of any release of this branch."
    )
    certainty: list[str] = Field([], description="`recorded`, `inferred` or `configuration`.")
    branch: str = Field("", description="Bugs that affect any build of this branch.")
    fixed_in: str = Field("", description="Bugs that this release fixed. Needs `product`.")
    upgrade_to: str = Field("", description="Needs `product`, `version` and `change`.")
    change: str = Field("", description="`new`, `remains`, `left` or `unclear`, on the way to `upgrade_to`.")
    repeats: str = Field("", description="`hidden` leaves out the backports and duplicates that add nothing.")
    erratum: str = Field("", description="Its name.")
    fix: str = Field("", description="The address of a commit or pull request.")
    tracker: str = Field("", description="Its name, as in each bug.")
    component: list[str] = []
    status: list[str] = []
    resolution: list[str] = []
    severity: list[str] = []
    has_fix: str = Field("", description="`yes` or `no`.")
    has_erratum: str = Field("", description="`yes` or `no`.")
    qa: list[str] = []
    sort: str = Field("", description=", ".join(f"`{name}`" for name in SORTS))
    page: int = Field(1, ge=1)
    page_size: int = Field(PAGE_SIZE, ge=1, le=500)


class BugVerdict(Schema):
    status: Status
    inferred: bool
    reason: str
    fixed_in: str | None
    label: str


class ListedBug(Schema):
    id: int = Field(alias="bug.pk")
    tracker: str = Field(alias="bug.tracker")
    external_id: str = Field(alias="bug.external_id")
    title: str = Field(alias="bug.title")
    url: str = Field(alias="bug.url")
    product: str
    component: str = Field(alias="bug.component")
    status: str = Field(alias="bug.status")
    resolution: str = Field(alias="bug.resolution")
    severity: str = Field(alias="bug.severity")
    restricted: bool = Field(alias="bug.restricted")
    created: datetime | None = Field(alias="bug.created")
    platforms: list[str]
    affects: list[str]
    fixed_in: list[str]
    errata: list[str]
    has_fix: bool
    qa_state: str = Field(alias="qa")
    version_verdict: BugVerdict | None = Field(alias="verdict")
    preview: Preview | None = Field(description="With `q`: the words in their setting.")

    @staticmethod
    def resolve_product(row: BugRow) -> str:
        return str(row.bug.product or "")


class BugPage(Schema):
    count: int
    bugs: list[ListedBug]
    facets: dict[str, list[Choice]]


class CheckedVersion(BugVerdict):
    advice: str
    platform_note: str


@router.get("/bugs", response={200: BugPage, **PROBLEMS}, url_name="bugs")
def browse(request: HttpRequest, filters: Query[Filters]) -> dict[str, object]:
    """The browse page's list, with the count behind each further choice."""
    found = BugFilter(request.GET, request.user)
    if not found.is_valid():
        raise HttpError(400, " ".join(found.problems))
    listed = list_bugs(found, filters.page, filters.page_size)
    return {
        "count": listed.count,
        "bugs": listed.rows,
        "facets": {each.name: each.choices for each in listed.facets},
    }


@router.get("/bugs/{int:pk}/verdict", response={200: CheckedVersion, **PROBLEMS}, url_name="verdict")
def verdict(request: HttpRequest, pk: int, version: str, platform: str = "") -> CheckedVersion:
    """Whether a version has this bug."""
    bug = get_object_or_404(Bug.objects.visible_to(request.user).only("product"), pk=pk)
    checked = check_version(bug, version, platform, request.user)
    if not checked.verdict:
        raise HttpError(400, "Give the version to check.")
    fields = dict(BugVerdict.from_orm(checked.verdict))
    return CheckedVersion(**fields, advice=checked.advice, platform_note=checked.platform_note)


class ReleaseOption(Schema):
    release: str = Field(alias="release.text")
    fixes: int
    leaves: int
    unclear: int
    brings: int
    reason: str = Field(description="Why it is recommended, or empty.")


class UpgradeOptions(Schema):
    product: str = Field(alias="product.name")
    version: str = Field(alias="version.text")
    platform: str
    known: int = Field(description="How many known issues the present version has.")
    summary: str
    on_branch: ReleaseOption | None
    beyond: ReleaseOption | None
    options: list[ReleaseOption]


@router.get("/upgrades", response={200: UpgradeOptions, **PROBLEMS}, url_name="upgrades")
def upgrades(request: HttpRequest, version: str = "", product: str = "", platform: str = "") -> UpgradePlan:
    """The releases that one could move to, and the best on this branch and beyond it."""
    found = BugFilter(
        QueryDict(urlencode({"product": product, "version": version, "platform": platform})), request.user
    )
    if not found.is_valid():
        raise HttpError(400, " ".join(found.problems))
    if not {"product", "version"} <= found.chosen.keys():
        raise HttpError(400, "Give the product and the version that you run.")
    return plan_upgrade(found.chosen["product"], version, platform, request.user)
