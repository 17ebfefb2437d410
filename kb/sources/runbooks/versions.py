"""Finds the versions that a write-up says are affected or fixed. Those of other programs are left out."""

import re
from collections.abc import Iterator
from typing import Any

from kb.sources.formats.markdown import without_links
from kb.sources.mining.posts import Post
from kb.sources.runbooks.headings import Aspect
from kb.sources.runbooks.sections import PageSection

_NUMBER = r"\d{1,4}(?:\.(?:\d+|x\b)){1,3}(?:-(?:rc|alpha|beta)[.\d]*\d)?"
_VERSION = re.compile(rf"(?<![\w.])v?({_NUMBER})")
_LABEL = re.compile(
    r"(?im)^[-| ]*(?P<program>[A-Za-z][\w -]{0,40}?) versions?(?: affected)?(?::| \|) *(?P<list>.+)"
)
_AFFECTS = re.compile(
    r"(?i)\b(?:affects|applies to|introduced in) (?:versions? |releases? )?"
    r"(?P<list>(?:[<>=]+ ?|before |prior to )?v?\d+\.\d.*)"
)
_FIXED = re.compile(
    r"(?i)(?P<future>will be |to be |planned )?\b(?:fixed|resolved|addressed) (?:in|since|as of|with) "
    rf"(?P<program>(?:[a-z][\w-]* ){{0,4}}?)(?:(?:versions?|releases?) )?"
    rf"(?P<list>v?{_NUMBER}(?:(?:,| and|, and| or) v?{_NUMBER})*)(?P<condition> for )?"
)
_DENIAL = re.compile(
    r"(?i)(?:\bnot|n't|\bnever|\bpartially|\bpartly)(?: \w+){0,2} $"
    r"|\b(?:if|for example|e\.g\.|an? \w+ (?:is|was))\b[^.\n]*$"
)
# Ways to write a bound, each with the comparison that it stands for.
_BOUNDS = [
    (re.compile(rf"(?i){wording.replace('V', f'v?({_NUMBER})')}"), meaning)
    for wording, meaning in (
        (r"(?:between V and|(?:from )?V ?(?:to|through|[-\u2013~])) ?V", r">=\1\2 <=\3"),
        (r"V(?:\+| (?:and|or) (?:later|newer|above|higher|up)\b| onwards?)", r">=\1"),
        (r"V (?:and|or) (?:earlier|older|below|lower)", r"<=\1"),
        (r"(?:before|prior to|below|(?:earlier|older|lower) than) V", r"<\1"),
        (r"(?:since|from|starting (?:with|from|in)) V", r">=\1"),
        (r"up to (?:and including )?V", r"<=\1"),
    )
]
_TERM = re.compile(rf"(?:(?P<sign>[<>]=?) ?|(?<![\w.]))v?(?P<version>{_NUMBER})")
_END_OF_LIST = re.compile(r"(?i) (?:when|with|on|if|running|using|but|except)\b|\. |[(;]")


def versions_of(section: PageSection, product: str) -> dict[str, Any]:
    text = _prose(section.text)
    # A second label, as in "Java agent versions: 1.39", is another program's.
    label = next(
        (each for each in _LABEL.finditer(text) if not each["program"].lower().startswith("fix")), None
    )
    own_words = {"the", *f"{product} {label['program'] if label else ''}".lower().split()}
    if stated := _prose(section.aspects.get(Aspect.AFFECTED, "")):
        lists = [_FIXED.split(line)[0] for line in stated.splitlines()]
        own_words |= set(re.findall(r"[a-z]+", _VERSION.split(stated)[0].lower()))
    else:
        found = label or _AFFECTS.search(text)
        lists = [found["list"]] if found else []
    fields = {
        "affects": [each for line in lists for each in read_ranges(line)],
        "fixed_in": _VERSION.findall(_prose(section.aspects.get(Aspect.FIXED, "")).partition("\n\n")[0]),
        "targets": [],
    }
    for claim in _FIXED.finditer(text):
        is_own = own_words.issuperset(set(claim["program"].lower().split()) - {"version", "release"})
        if is_own and not _DENIAL.search(text[max(0, claim.start() - 100) : claim.start()]):
            is_shipped = not (claim["future"] or claim["condition"])
            fields["fixed_in" if is_shipped else "targets"] += _VERSION.findall(claim["list"])
    return fields


def read_ranges(text: str) -> Iterator[str]:
    """The versions and ranges in a list: "8.1.0 to 8.1.4, 9.0.2" gives ">=8.1.0,<=8.1.4" and "9.0.2"."""
    text = _END_OF_LIST.split(text[:500].replace("\u2265", ">=").replace("\u2264", "<="))[0]
    for wording, meaning in _BOUNDS:
        text = wording.sub(meaning, text)
    lower, has_lower_bounds = "", ">" in text
    for term in _TERM.finditer(text):
        sign, version = term["sign"] or "", term["version"]
        if lower and not sign.startswith("<"):
            yield lower
        if sign.startswith("<"):
            # In ">=8.0 and <8.18.8 or <8.19.5" the second bound holds on its own branch.
            branch = f">={'.'.join(version.split('.')[:2])}.0" if has_lower_bounds else ""
            yield ",".join(filter(None, [lower or branch, sign + version]))
        elif not sign:
            yield version
        lower = sign + version if sign.startswith(">") else ""
    if lower:
        yield lower


def _prose(markdown: str) -> str:
    """The text without code and Markdown's marks. A ">" before a version stays, as a comparison."""
    text = re.sub(r"(?m)^(?=>=? ?v?\d)", "- ", without_links(markdown))
    return re.sub(r"[*`]|\\(?=[<>])|(?<!\w)_|_(?!\w)", "", Post(text).prose)
