"""Finds a run's target, which is its product, build and platform, and whether that should have a fix."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from django.contrib.auth.models import AnonymousUser

from kb.answers.user_setup import Setup
from kb.models import Bug, Platform, Product
from kb.models.catalog import scheme_of
from kb.models.runs import Target
from kb.models.visibility import Operator, Viewer
from kb.verdicts.stored import evidence_for, verdicts_for
from kb.verdicts.version_owners import has_several_products, owner_among
from kb.verification.builds import branch_of_build, build_order, plain_build
from kb.versions import branch_of
from kb.versions.evidence import Evidence
from kb.versions.names import USUAL_PLATFORM_NAMES, name_key
from kb.writing.purged import scrubber


def target_of(product: str, build: str, platform: str, *, build_is_read: bool = False) -> Target:
    """Returns the stored target, creating it if need be.

    Products and platforms get their usual names, so that RHV and oVirt are counted together.
    """
    scrub = scrubber()
    product, build, platform = (scrub(each).strip()[:200] for each in (product, build, platform))
    known = Product.objects.named(product) if product else Product.objects.named_in(build)
    # Where no product is known, the name before a version is all that tells whose version it is.
    build = plain_build(build, known) if known else build
    platform = platform and _usual_platform(platform)
    branch = branch_of_build(build if product else plain_build(build, known), scheme_of(known))
    return Target.objects.get_or_create(
        product=str(known or product),
        build=build,
        platform=platform,
        build_is_read=build_is_read,
        defaults={"branch": branch},
    )[0]


def _usual_platform(name: str) -> str:
    """Returns a platform's usual name. A platform that no bug names is spelled as earlier runs spelled it."""
    if usual := USUAL_PLATFORM_NAMES.get(name.casefold()) or Platform.objects.named(name):
        return str(usual)
    earlier = Target.objects.values_list("platform", flat=True).distinct()
    return min((each for each in earlier if name_key(each) == name_key(name)), default=name)


def version_for(bug: Bug, target: Target) -> str:
    """Returns the target's build as a version of the bug's product, or "" if it is another product's."""
    # Only public bugs count for a public bug, or its regressions would tell of restricted ones.
    viewer: Viewer = Operator() if bug.restricted else AnonymousUser()
    if bug.product and not target.product and not _may_be_version_of(bug.product, target.build, viewer):
        return ""
    read = frozenset(["version"] * target.build_is_read)
    return plain_build(Setup(target.product, target.build, read=read).version_of(bug.product), bug.product)


def _may_be_version_of(product: Product, build: str, viewer: Viewer) -> bool:
    return not has_several_products(viewer) or bool(owner_among([product], build, viewer))


def should_have_fix(bug: Bug, viewer: Viewer) -> Callable[[Target], bool]:
    """Returns a function that tells whether a target should have the fix, by what this viewer may know."""
    evidence = cache(lambda: {bug.pk: _as_promised(evidence_for([bug], viewer)[bug.pk])})
    answers: dict[tuple[str, str, bool], bool] = {}

    def is_fixed(target: Target) -> bool:
        if (build := (target.product, target.build, target.build_is_read)) not in answers:
            version = target.branch and version_for(bug, target)
            answers[build] = (
                bool(version) and verdicts_for([bug], version, viewer, evidence())[bug.pk].surely_fixed
            )
        return answers[build]

    return is_fixed


def _as_promised(evidence: Evidence) -> Evidence:
    """Returns the evidence without the failed tests that no later fix on their branch answers.

    A failed test shows that a build has the bug, which must not keep its sightings from being regressions.
    """
    scheme, fixes = evidence.scheme, evidence.fixed_in | evidence.errata | evidence.passed

    def is_fixed_later(build: str) -> bool:
        branch = branch_of(build, scheme)
        return any(branch_of(fix, scheme) == branch and build_order(fix, build, scheme) == 1 for fix in fixes)

    return replace(evidence, failed=frozenset(filter(is_fixed_later, evidence.failed)))
