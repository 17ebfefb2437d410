"""Reads a Markdown page as one plain record for each problem in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

from kb.limits import FIELD_LIMIT, MEGABYTE
from kb.records import LinkRecord, Record
from kb.sources.addresses import URL, bug_page
from kb.sources.entries import Page, SourceError
from kb.sources.formats.markdown import SUFFIX, blocks_of, split_front_matter, standard_markdown
from kb.sources.kinds import TextFile
from kb.sources.mining.fixes import find_fixes
from kb.sources.mining.posts import Post
from kb.sources.mining.remedy_signs import is_instruction
from kb.sources.runbooks.headings import REMEDIES, Aspect
from kb.sources.runbooks.sections import PageSection, outline
from kb.sources.runbooks.splitting import problems_of
from kb.sources.runbooks.symptoms import symptoms_of
from kb.sources.runbooks.versions import read_ranges, versions_of
from kb.sources.values import listed

USUAL_TRACKER = "runbooks"
_STATES_CAUSE = re.compile(
    r"(?i)\b(?:caused by|(?:the|root) cause (?:is|was)|(?:occurs|happens|is|fails?) (?:because|due to))\b"
)
_STATES_REMEDY = re.compile(
    r"(?i)\bto (?:fix|resolve|solve|avoid)\b|^to \w+ .{0,60}\b(?:run|set|edit|add)\b"
    r"|(?:^|[.)*-] )(?:close|stop|press|allow|grant|free|wait|choose|log in|sign in)\b"
    r"|\byou (?:\w+ ){0,2}(?:need|solve|fix|try)\b"
)
_PRIVACY_FIELDS = ("restricted", "private", "confidential", "internal")
_YES = ("true", "yes")
_NO_PROBLEM = (
    "This Markdown describes no problem: it quotes no error, and has no heading such as Symptoms, Cause, "
    "Workaround or Solution."
)


def is_markdown_file(file: TextFile) -> bool:
    return bool(SUFFIX.search(file.name))


def is_runbook(file: TextFile) -> bool:
    """Whether the text describes a problem. Unless it is a Markdown file, it needs a heading and a remedy."""
    if is_markdown_file(file):
        return bool(page_of(file).problems)
    has_heading = len(file.text) <= FIELD_LIMIT and re.search(r"(?m)^#{1,4} \S|^={3,}$", file.text)
    return bool(has_heading and any(each.workaround or each.solution for each in page_of(file).problems))


def read_runbook(file: TextFile) -> Iterator[Page]:
    if not (page := page_of(file)).problems:
        raise SourceError(_NO_PROBLEM)
    yield page


@lru_cache(maxsize=1)
def page_of(file: TextFile) -> Page:
    """The page with its problems, under the ids that they would get in an empty base."""
    if len(file.text) > FIELD_LIMIT:
        raise SourceError(f"A Markdown page may have up to {FIELD_LIMIT // MEGABYTE} MB.")
    front, text = split_front_matter(file.text)
    root = outline(str(front.get("title", "")), standard_markdown(text))
    stem = PurePosixPath(SUFFIX.sub("", file.name)).name if is_markdown_file(file) else ""
    problems = problems_of(root, stem)
    name = slug(root.title if stem.lower() in ("", "index", "_index", "readme") else stem) or "page"
    shared = {
        "tracker": file.site.name if file.site else USUAL_TRACKER,
        "product": str(front.get("product") or (file.site.project if file.site else "")),
        "restricted": any(str(front.get(field)).lower() in _YES for field in _PRIVACY_FIELDS),
        "url": url if URL.fullmatch(url := str(front.get("url"))) else None,
    }
    records = [
        _record(section, front, shared | {"title": title or stem or name}).but(
            id=name if section is root else f"{name}#{slug(title)}"
        )
        for title, section in problems
    ]
    return Page(tracker=shared["tracker"], name=name, problems=tuple(records))


def slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text).strip("-.").lower()[:80].rstrip("-")


def _record(section: PageSection, front: dict[str, Any], fields: dict[str, Any]) -> Record:
    """The record for one problem.

    Every field is stated, so what an edit takes from the page leaves the bug.
    """
    aspects = _unlabelled_advice(section) | section.aspects
    versions = versions_of(section, fields["product"])
    for name in ("affects", "affected_versions", "versions"):
        versions["affects"] += [each for item in listed(front.get(name), ";") for each in read_ranges(item)]
    versions["fixed_in"] += [each for item in listed(front.get("fixed_in")) for each in read_ranges(item)]
    pages = filter(None, map(bug_page, URL.findall(Post(section.text).prose)))
    return Record.model_validate(
        fields
        | versions
        | {name: aspects.get(Aspect(name), "") for name in ("cause", "workaround", "solution", "environment")}
        | {
            "id": "unknown",
            "body": section.text,
            "status": "",
            "resolution": "",
            "symptoms": symptoms_of(section),
            "links": [LinkRecord(kind="related", tracker=page.site.name, id=page.id) for page in pages],
            "fixes": list(find_fixes(Post(section.text))),
        }
    )


def _unlabelled_advice(section: PageSection) -> dict[Aspect, str]:
    """The cause and the remedy in running text. The remedy goes from the first instruction to the end."""
    blocks = list(blocks_of(section.aspects.get(Aspect.DESCRIPTION, "")))
    for aspect in (Aspect.SYMPTOMS, Aspect.CAUSE):
        # A label often holds for its first paragraph only, and the remedy follows without one.
        blocks += list(blocks_of(section.aspects.get(aspect, "")))[1:]
    prose = [Post(block.source).sentences if block.kind != "code" else [] for block in blocks]
    advice = {}
    if causes := [
        block for block, text in zip(blocks, prose, strict=True) if _STATES_CAUSE.search(" ".join(text))
    ]:
        advice[Aspect.CAUSE] = causes[0].source
    # After the symptoms, "Details" is where people explain them.
    for before, after in pairwise(section.children):
        if before.aspect == Aspect.SYMPTOMS and after.title.lower() in ("details", "background"):
            advice[Aspect.CAUSE] = after.text
    starts = [place for place, sentences in enumerate(prose) if any(map(_is_remedy, sentences))]
    if starts and section.aspects.keys().isdisjoint(REMEDIES):
        advice[Aspect.WORKAROUND] = "\n\n".join(block.source for block in blocks[starts[0] :])
    return advice


def _is_remedy(sentence: str) -> bool:
    only_looks = re.search(r"(?i)\b(?:see|check|verify|notice|encounter|run into)\b", sentence[:60])
    return bool(_STATES_REMEDY.search(sentence) or (is_instruction(sentence) and not only_looks))
