"""Finds what a log states about where it ran. Only a version that follows a product's own name counts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

import re2

from kb.versions.schemes import parse

Names = Mapping[str, frozenset[str]]  # Each product or platform, with all its case-folded names.

_MOST_STATEMENTS = 5000
_CONTEXT = 40
_GAP = "[ _-]"
_VERSION = r"v?(?P<version>(?:\d+:)?\d+\.\d+(?:[.+~_-]?[a-z0-9]+)*)"
_QUOTE = r"""\\?["']"""
_VERSION_WORD = (
    rf"(?:{_QUOTE},?\s+{_QUOTE}?|{_QUOTE}\s+|[ \t_.,(-]*)(?:version|release)(?:{_QUOTE})?(?:\ is)?"
)
# This is what may stand between a name and its version, as in `widget version: 1.2` or `widget==1.2`.
_AFTER_NAME = rf"(?:{_VERSION_WORD}[ \t]*[:=]?\s*|(?:{_QUOTE})?[ \t]*[:@ \t_-][ \t]*|==)(?:{_QUOTE})?"
_PLATFORM_LABEL = (
    rf"\b(?:platform|cloud{_GAP}?provider)(?:{_GAP}?(?:type|name))?(?:{_QUOTE})?[ \t]*[:=]\s*|--platform\s"
)

# OpenShift's tools say its version under their own names, and nothing else spells builds as it does.
_OPENSHIFT_SPELLINGS = ("openshift install", "openshift installer", "openshift install linux", "ocp release")
_OPENSHIFT_STATEMENT = re2.compile(
    r"cluster version is (\d+\.\d+\.\d+(?:[.-][a-z0-9]+)*)"
    r"|(\d+\.\d+\.\d+-(?:0\.(?:nightly|ci|okd)[a-z0-9.-]*-\d{4}-\d\d-\d\d-\d{6}(?:-[a-z0-9]+)*|okd-scos[.ec]*\.\d+))"
)

# A version that is needed, offered or remembered is not the one that runs.
_MENTION_BEFORE = re.compile(
    r"\b(?:requires?|required|needs?|since|until|before|after|than|least|expected|latest|newer|supports?"
    r"|(?:fixed|removed|deprecated|added|introduced|available|changed) (?:in|as of|with)"
    r"|(?:upgrad|updat|migrat|downgrad)\w* (?:to|from)|work\w* (?:fine )?(?:with|on|in)"
    r"|built (?:for|against)|compatible with)\W+(?:apache |the )?$"
)
_MENTION_AFTER = re.compile(
    r"\+|\W*(?:(?:or|and) (?:later|newer|higher|above|greater|earlier|older)|is available)"
)
_NO_VERSION = re.compile(
    r"[1-9]\d*(?:\.\d{1,3}){3}(?![.\d-])"  # An IP address.
    r"|\d+\.\d+ ?(?:%|(?:[kmgt]i?b?|[mnu]?s|sec\w*|min\w*|h|hours|bytes)\b)"
    r"|[\d.]+\.(?:patch|diff|txt)\b"  # An attachment named after a ticket.
)
_FILE_ENDING = re.compile(r"(?:[-_.](?:bin|src|linux|darwin|windows|jar|war|tar|tgz|gz|zip|whl|rpm|log)\b.*)")


def read_versions(log: str, products: Names) -> dict[str, list[str]]:
    """The distinct versions that the log states for each product, in the order of their first mention."""
    text = _searchable(log)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for product, (start, end), spelling in sorted(_statements(text, products), key=lambda each: each[1]):
        before = text[max(0, start - _CONTEXT) : start].decode(errors="replace")
        after = text[end : end + _CONTEXT].decode(errors="replace")
        version = _FILE_ENDING.sub("", spelling.decode())
        is_mention = _MENTION_BEFORE.search(before) or _MENTION_AFTER.match(after)
        if parse(version) and not (is_mention or _NO_VERSION.match(version + after)):
            found[product][version] = None
    return {product: _most_exact(list(versions)) for product, versions in found.items()}


def speaks_of_a_platform(log: str) -> bool:
    """Whether `read_platform` could find one. Most logs name none, and then need no list of platforms."""
    return bool(_compiled(_PLATFORM_LABEL, frozenset()).search(_searchable(log)))


def read_platform(log: str, platforms: Names) -> str:
    """The platform that the log states, or "" when it states none or several."""
    owners = {_spaced(name): platform for platform, names in platforms.items() for name in names}
    pattern = _compiled(rf"(?:{_PLATFORM_LABEL})(?:{_QUOTE})?(?P<name>NAMES)\b", frozenset(owners))
    found = {owners[_spaced(match[1].decode())] for match in _first_matches(pattern, _searchable(log))}
    return found.pop() if len(found) == 1 else ""


def statements_in(lowered: bytes, products: Names) -> Iterator[tuple[bytes, str]]:
    """Whatever may state a version or a platform in a part of a log: by itself, and with the text around it.

    `read_versions` and `read_platform` find the same in the latter as they would in the whole.
    """
    spellings = frozenset[str]().union(*map(_spellings, products.values()))
    choices = [rf"(?:{_PLATFORM_LABEL})(?:{_QUOTE})?\w+"]
    choices += [rf"(?:NAMES){_AFTER_NAME}{_VERSION}"] * bool(spellings)
    choices += [_OPENSHIFT_STATEMENT.pattern] * ("openshift" in spellings)
    for match in _first_matches(_compiled("|".join(choices), spellings), lowered):
        start, end = match.span()
        # The text ends between words, or the start of another version could be taken for a whole one.
        after = lowered[end : end + _CONTEXT]
        cut = max(after.rfind(b" "), after.rfind(b"\n"), 0) if len(after) == _CONTEXT else len(after)
        before = lowered[max(start - _CONTEXT, 0) : start].rpartition(b"\n")[2]
        yield match[0], (before + match[0] + after[:cut].partition(b"\n")[0]).decode(errors="replace")


def _statements(text: bytes, products: Names) -> Iterator[tuple[str, tuple[int, int], bytes]]:
    """Each place where a product's name is followed by a version: the product, the span and the version."""
    owners = defaultdict(list)
    for product, names in products.items():
        for spelling in _spellings(names):
            owners[spelling].append(product)
    pattern = _compiled(rf"(?:^|[^\w-])(?P<name>NAMES){_AFTER_NAME}{_VERSION}", frozenset(owners))
    for match in _first_matches(pattern, text) if owners else ():
        for product in owners[_spaced(match[1].decode())]:
            yield product, (match.start(1), match.end()), match[2]
    for match in _first_matches(_OPENSHIFT_STATEMENT, text) if "openshift" in owners else ():
        for product in owners["openshift"]:
            yield product, match.span(), match[1] or match[2]


@lru_cache(maxsize=4096)
def _spellings(names: frozenset[str]) -> set[str]:
    """The ways in which logs spell a product's names, such as `hashicorp/aws` for a Terraform provider."""
    spellings = {_spaced(name) for name in names} - {""}
    for words in [set(spelling.split()) for spelling in spellings]:
        if len(words) == 3 and len(own := words - {"terraform", "provider"}) == 1:
            (name,) = own
            spellings |= {f"terraform provider {name}", f"{name}/{name}", f"hashicorp/{name}"}
    return spellings.union(_OPENSHIFT_SPELLINGS) if "openshift" in spellings else spellings


def _most_exact(versions: list[str]) -> list[str]:
    """Drops 4.11 where the log also says 4.11.3, and a second spelling of one version."""
    parsed = {version: text for text in reversed(versions) if (version := parse(text))}
    exact = {version.branch for version in parsed if not version.is_line}
    kept = {text for version, text in parsed.items() if not (version.is_line and version.branch in exact)}
    return [text for text in versions if text in kept]


def _searchable(log: str) -> bytes:
    return log.lower().encode(errors="replace")


@lru_cache(maxsize=4096)
def _spaced(name: str) -> str:
    return re.sub(f"{_GAP}+", " ", name).strip()


@lru_cache(maxsize=8)
def _compiled(template: str, names: frozenset[str]) -> Any:
    """The template as an RE2 pattern, with any of these names in the place of NAMES."""
    longest_first = sorted(names, key=len, reverse=True)
    choices = "|".join(_GAP.join(map(re2.escape, name.split(" "))) for name in longest_first)
    options = re2.Options()
    options.max_mem = 64 << 20
    return re2.compile(template.replace("NAMES", choices), options)


def _first_matches(pattern: Any, text: bytes) -> Iterator[Any]:
    return islice(pattern.finditer(text), _MOST_STATEMENTS)
