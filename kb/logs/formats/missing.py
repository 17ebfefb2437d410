"""How tools say that a module, package, header, command or key is missing. Which one it is tells the error."""

import re

from ahocorasick_rs import AhoCorasick

# The name follows one of these.
_BEFORE = [
    "no module named",
    "cannot import name",
    "cannot find module",
    "cannot find package",
    "can't resolve",
    "cannot load such file --",
    "can't locate",
    "unable to locate package",
    "no match for argument:",
    "nothing provides",
    "no matching distribution found for",
    "satisfies the requirement",
    "no matching version found for",
    "could not find gem",
    "there is no package called",
    "cannot open include file:",
    "command not found:",
    "classnotfoundexception:",
    "noclassdeffounderror:",
    "has no attribute",
    "undefined reference to",
    "keyerror:",
]
# The name stands before one of these.
_AFTER = [
    ": command not found",
    ": executable file not found",
    " is not recognized as",
    " is not defined",
    " file not found",
    ".h: no such file",
    ".hpp: no such file",
    " was not found in the pkg-config",
]
_FINDER = AhoCorasick([*_BEFORE, *_AFTER])
_NAME_AFTER = re.compile(r"\s++\W?((?:@?\w[\w+-]*+[./]?)++)")
_NAME_BEFORE = re.compile(r"(?:^|\s)\W?([\w+./-]++)\W?$")
_LONGEST_NAME = 200


def missing_names(message: str) -> set[str]:
    """In lower case. A path that begins with a dot or a slash is the user's own, and is left out."""
    lowered = message.lower()
    names = set()
    for phrase, start, end in _FINDER.find_matches_as_indexes(lowered):
        if phrase < len(_BEFORE):
            found = _NAME_AFTER.match(lowered, end, end + _LONGEST_NAME)
        else:
            found = _NAME_BEFORE.search(lowered[max(start - _LONGEST_NAME, 0) : start])
        if found and not found[0].strip(" '\"`").startswith((".", "/")):
            names.add(found[1].replace("/", ".").strip("."))
    return names
