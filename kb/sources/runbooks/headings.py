"""The aspects of a problem that people write up, and the headings that they give them."""

import re
from enum import StrEnum


class Aspect(StrEnum):
    DESCRIPTION = "description"
    SYMPTOMS = "symptoms"
    DIAGNOSIS = "diagnosis"
    CAUSE = "cause"
    WORKAROUND = "workaround"
    SOLUTION = "solution"
    AFFECTED = "affected"
    FIXED = "fixed"
    ENVIRONMENT = "environment"
    ASIDE = "aside"


REMEDIES = (Aspect.WORKAROUND, Aspect.SOLUTION)
# A section with one of these is a problem. Any kind of page may have an overview or an environment.
TELLING = (Aspect.SYMPTOMS, Aspect.DIAGNOSIS, Aspect.CAUSE, *REMEDIES)

_BEFORE = (
    r"(?:(?:the|a|known|possible|probable|potential|likely|common|suggested|recommended|temporary|permanent"
    r"|immediate|quick|root|problem|issue|error|example|sample|observed|manual|user|customer) ){0,2}"
)
_AFTER = (
    r"(?:e?s|\(s\))?(?: (?:steps?|details?|options?|actions?|procedure|analysis|plan|description|summary))?"
)
_NAMES = {
    Aspect.FIXED: r"(?:fixed|resolved) in(?: version)?|fix(?:ed)? (?:version|release)",
    Aspect.AFFECTED: r"(?:affected|applicable|impacted|affects) (?:version|release)"
    r"|(?:version|release)s? affected|applies to|affect|affected|version|found in",
    Aspect.SYMPTOMS: r"symptom|error|problem|issue|message|(?:log )?output|log|behaviou?r|signature"
    r"|observation"
    r"|what (?:you(?:'ll| will)? see|happens|it looks like)|what's happening",
    Aspect.DIAGNOSIS: r"diagnos(?:is|e|tic|ing)|investigat(?:e|ion)|triage|debugging|validation|detection"
    r"|identification|(?:how to|steps to) (?:check|confirm|diagnose|detect|identify|reproduce)\b.*",
    Aspect.CAUSE: r"cause|reason|explanation|rca|why(?: (?:does |is )?(?:it|this) \w+|it's happening)?",
    Aspect.WORKAROUND: r"work[ -]?around|mitigation|remediation|recovery|temporary (?:fix|solution)",
    Aspect.SOLUTION: r"solution|resolution|fix|remedy|action|corrective action|answer|what to do"
    r"|(?:how (?:to|do i|can i)|steps to|to) (?:fix|resolve|solve|recover|mitigate)(?: it| this| the \w+)?",
    Aspect.ENVIRONMENT: r"environment|platform",
    Aspect.DESCRIPTION: r"description|overview|summary|meaning|impact|background|(?:full )?context|detail"
    r"|introduction|scenario|alert|statement",
    Aspect.ASIDE: r"related(?: \w+){0,2}|reference|see also|link|(?:more|additional|further|other) "
    r"(?:info\w*|reading|resource|help|note)|resource|prevention|escalation|prerequisite|verification|note"
    r"|(?:table of )?contents|next step|getting help|support|contact|feedback|owner|severity|status",
}
_HEADINGS = {aspect: re.compile(f"{_BEFORE}(?:{names}){_AFTER}") for aspect, names in _NAMES.items()}
# "Cause 2: the disk is full" heads a cause, but "Error: the disk is full" is the title of a problem.
_MAY_GO_ON = (Aspect.CAUSE, *REMEDIES)
_GOING_ON = re.compile(r" #?\d\b| ?[:(]| [-\u2013\u2014] | (?:for|on|if|using) ")


def aspect_named(heading: str) -> Aspect | None:
    """The aspect that a heading or a label names, such as CAUSE for "Possible causes", or None."""
    words = re.sub(r"^[\W\d]+|[\s:.?!]+$", "", heading[:200].lower().replace("\u2019", "'"))
    # A heading with two names, such as "Cause and solution", counts as the remedy.
    names = re.split(r" ?/ ?| and | & | or ", words)
    if None not in (aspects := [_aspect(name) for name in names]):
        return next((aspect for aspect in aspects if aspect in REMEDIES), aspects[0])
    opening = _aspect(_GOING_ON.split(words)[0])
    return opening if opening in _MAY_GO_ON else None


def only_names_aspect(heading: str) -> bool:
    """Whether the heading only names its aspect, unlike "Cause 2: the disk is full"."""
    return not _GOING_ON.search(heading.rstrip(": "))


def _aspect(name: str) -> Aspect | None:
    return next((aspect for aspect, heading in _HEADINGS.items() if heading.fullmatch(name)), None)
