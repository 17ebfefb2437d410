"""Finds the problems of a page: the page itself, or some of its sections."""

import re
from collections.abc import Iterator

from kb.sources.runbooks.headings import REMEDIES, TELLING, Aspect
from kb.sources.runbooks.sections import PageSection
from kb.sources.runbooks.symptoms import symptoms_of

_LIST_OF_PROBLEMS = re.compile(
    r"(?i)troubleshoot|\bfaqs?\b|frequently|\b(?:issues|problems|errors|bugs|limitations|pitfalls|runbooks)\b"
)
_NAMES_PROBLEMS = re.compile(r"(?i)(?:issues|problems|errors)$|^\W*(?:common|known|frequent) .*s$")
_STEP = re.compile(r"(?i)(?:step|option|method|approach|example|alternative)s?\b(?: \w\b|:|$)")
_GENERAL_ADVICE = re.compile(
    r"(?i)(?:troubleshooting|debugging|general|reporting|filing|getting|collecting|gathering|enabling"
    r"|before you"
    r"|(?:check|verif|inspect|view)\w*|debug|report|where|how to (?:report|file|get|use)"
    r"|still (?:need|having|stuck)|need (?:more )?help|about)\b"
)
_TROUBLE = re.compile(
    r"(?i)\b(?:fail|error|issue|problem|bug|cannot|unable|crash|hang|stuck|break|broke|unsupported|conflict"
    r"|work[ -]?around|fix|regression|not\b|slow|time[sd]? ?out|must|need|cause|refus|block|miss|denied"
    r"|reject|exit|out of)|n't\b"
)
_SHORT_TITLE = 2


def problems_of(page: PageSection, file_name: str) -> list[tuple[str, PageSection]]:
    """Each problem's title and section."""
    is_list = bool(_LIST_OF_PROBLEMS.search(f"{page.title} {re.sub(r'[-_]', ' ', file_name)}"))
    if not _is_one_problem(page):
        found = [each for topic in _topics(page) for each in _problems(topic, "", is_list=is_list)]
        if len(found) > 1 or (found and (is_list or not page.title)):
            return found
    is_problem = _has_telling_aspect(page) or symptoms_of(page)
    return [(page.title, page)] if is_problem else []


def _problems(section: PageSection, above: str, *, is_list: bool) -> Iterator[tuple[str, PageSection]]:
    if not _is_one_problem(section):
        is_group = bool(section.aspect or _LIST_OF_PROBLEMS.search(section.title))
        for topic in _topics(section):
            yield from _problems(topic, "" if is_group else section.title, is_list=is_list or is_group)
    elif _has_telling_aspect(section) or symptoms_of(section) or (is_list and _tells_of_trouble(section)):
        # "SELinux" says little without the "Fedora" above it.
        is_short = above and len(section.title.split()) <= _SHORT_TITLE
        yield f"{above}: {section.title}" if is_short else section.title, section


def _topics(section: PageSection) -> list[PageSection]:
    """The subsections that may be problems themselves, unlike a "Cause" or a "Step 2"."""
    return [
        child
        for child in section.children
        if not _STEP.match(child.title) and (not child.aspect or _holds_problems(child))
    ]


def _holds_problems(section: PageSection) -> bool:
    """Whether a heading such as "Known issues" heads a list of problems, and not one problem's symptoms."""
    if section.aspect not in (Aspect.SYMPTOMS, Aspect.DESCRIPTION):
        return False
    topics = [child for child in section.children if not (child.aspect or _STEP.match(child.title))]
    return bool(topics and _NAMES_PROBLEMS.search(section.title)) or sum(map(_has_remedy, topics)) > 1


def _is_one_problem(section: PageSection) -> bool:
    topics = _topics(section)
    if sum(map(_has_remedy, topics)) > 1:
        return False
    own_aspects = section.own_aspects - {topic.aspect for topic in topics}
    if not topics or not own_aspects.isdisjoint(TELLING):
        return True
    return bool(symptoms_of(PageSection(section.heading, section.blocks))) and not any(
        map(symptoms_of, topics)
    )


def _has_remedy(section: PageSection) -> bool:
    return not section.aspects.keys().isdisjoint(REMEDIES)


def _has_telling_aspect(section: PageSection) -> bool:
    return not section.aspects.keys().isdisjoint(TELLING)


def _tells_of_trouble(section: PageSection) -> bool:
    """Whether the section reads as a problem. A title in CamelCase, such as CrashLoopBackOff, names one."""
    is_troubled = _TROUBLE.search(f"{section.title}\n{section.text}") or re.search(
        "[a-z][A-Z]", section.title
    )
    return bool(section.text and is_troubled and not _GENERAL_ADVICE.match(section.title))
