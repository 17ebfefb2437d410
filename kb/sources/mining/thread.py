"""Mines a whole report. Each fact points to its comment, and is as restricted as that comment."""

from collections.abc import Sequence
from typing import Any

from kb.records import Record, VerificationRecord
from kb.sources.mining import environment
from kb.sources.mining.advice import ADVICE, blames_configuration, find_advice, source_of
from kb.sources.mining.builds import versions_in
from kb.sources.mining.errata import closing_resolution, find_errata
from kb.sources.mining.fixed_versions import find_fixed_versions
from kb.sources.mining.fixes import find_fixes
from kb.sources.mining.links import find_links
from kb.sources.mining.posts import Post, posts_of
from kb.sources.mining.remedies import find_remedies
from kb.sources.mining.symptoms import with_comment_symptoms
from kb.sources.mining.verifications import find_verifications, passing_run
from kb.versions import branch_of


def with_mined_facts(record: Record) -> Record:
    """The record with the facts of its description and comments added, and its blanks filled from them."""
    posts = posts_of(record)
    # Fields and plain lists cannot be restricted, so only public text may fill them.
    public = [post for post in posts if not post.restricted]
    if not record.status and (resolution := next(filter(None, map(closing_resolution, public)), "")):
        record = record.but(status="CLOSED", resolution=resolution)

    fixes = [*record.fixes, *(fix for post in posts for fix in find_fixes(post))]
    errata = [*(erratum for post in posts for erratum in find_errata(post)), *record.errata]
    links = [*record.links, *(link for post in posts for link in find_links(post, record))]
    before_fix, verifications = _tests(record, posts[1:], {fix.source for fix in fixes})
    record = record.but(
        fixes=fixes,
        errata=errata,
        links=links,
        verifications=[*record.verifications, *verifications],
        symptoms=with_comment_symptoms(record.symptoms, before_fix),
    )
    record = record.but(**_setup(record, public) | _advice(record, public))
    return record.but(**_suggestions(record, public))


def _tests(
    record: Record, comments: Sequence[Post], naming_fix: set[str]
) -> tuple[list[Post], list[VerificationRecord]]:
    """The comments whose errors may be the bug's, and the tests that comments report."""
    before_fix_posts, verifications = [], []
    follows_fix = False
    for post in comments:
        follows_fix |= post.key in naming_fix
        found = [] if post.is_description else find_verifications(post, follows_fix=follows_fix)
        is_tester = post.author and post.author == record.qa_contact
        if not found and is_tester and (follows_fix or record.errata or "" in naming_fix):
            found = list(passing_run(post))
        verifications += [_on_own_build(each, record) for each in found]
        # A log of a passing run, or from after the fix, holds errors that are not this bug's.
        if not follows_fix and all(each.result != "verified" for each in verifications):
            before_fix_posts.append(post)
    return before_fix_posts, verifications


def _on_own_build(test: VerificationRecord, record: Record) -> VerificationRecord:
    return test if _may_be_own(test.build or "0", record) else test.but(build="")


def _may_be_own(version: str, record: Record) -> bool:
    """Whether a version may be the product's, by being within one major version of those on record.

    In "Verified with Firefox 102.1" it is another program's, and would pass for a fixed build.
    """
    known = versions_in(" ".join((*record.affects, *record.targets, *record.fixed_in)))
    majors = {int(each.partition(".")[0]) for each in known}
    return not majors or any(abs(major - int(version.partition(".")[0])) <= 1 for major in majors)


def _setup(record: Record, public: Sequence[Post]) -> dict[str, Any]:
    """The product, platforms, versions and environment, as the public text fills them in."""
    symptoms = "\n".join(symptom.text for symptom in record.symptoms if not symptom.restricted)
    pin = environment.find_pin(public, symptoms)
    shipped = [erratum.product for erratum in record.errata if erratum.product and not erratum.restricted]
    product = record.product or (pin.product if pin else "".join(shipped[:1]))
    fields: dict[str, Any] = {
        "platforms": [*record.platforms, *environment.find_platforms(record)],
        "affects": [
            *record.affects,
            *environment.find_affected(record.model_copy(update={"product": product})),
        ],
        "product": product,
    }
    if pin and pin.product == product:
        fields["affects"].append(pin.version)
        fields["environment"] = record.environment or environment.find_environment(public, symptoms)
    return fields


def _advice(record: Record, public: Sequence[Post]) -> dict[str, Any]:
    """The workaround, cause and solution. The last one given counts, since early advice often fails."""
    fields: dict[str, Any] = {}
    for field in ADVICE:
        candidates = [post for post in reversed(public) if field != "solution" or post.key]
        found = (find_advice(field, post) for post in candidates)
        fields[field] = getattr(record, field) or next(filter(None, found), "")
    has_fix = record.fixes or record.errata or record.fixed_in or record.targets
    if fields["solution"]:
        fields["solved_by_configuration"] = not has_fix and blames_configuration(fields["solution"])
    return fields


def _suggestions(record: Record, public: Sequence[Post]) -> dict[str, Any]:
    """What the comments suggest beyond what the record already states."""
    comments = [post for post in public if not post.is_description]
    quoted = {source_of(record.workaround), source_of(record.solution)}
    shipped = [erratum.release for erratum in record.errata if not (erratum.restricted or erratum.suggested)]
    settled = {branch_of(version) for version in (*record.fixed_in, *shipped)} - {""}
    return {
        "suggested_remedies": [each for each in find_remedies(comments) if each.source not in quoted],
        "suggested_fixed_in": [
            version
            for version in find_fixed_versions(public[0], comments)
            if branch_of(version) not in settled and _may_be_own(version, record)
        ],
    }
