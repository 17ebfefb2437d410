"""Finds the subject of an error: the module, package, header, command or symbol that it is about.

The user's own names vary between two cases of one error, but a subject does not: "No module named yaml" and
"No module named six" are different errors.
"""

import re

from ahocorasick_rs import AhoCorasick

# The name follows one of these.
_BEFORE = (
    *("no module named", "cannot import name", "has no attribute", "keyerror:"),
    *(
        "cannot find module",
        "cannot find package",
        "can't resolve",
        "cannot load such file --",
        "can't locate",
    ),
    *("unable to locate package", "no match for argument:", "nothing provides", "could not find gem"),
    *("no matching distribution found for", "satisfies the requirement", "no matching version found for"),
    *(
        "there is no package called",
        "error: package",
        "classnotfoundexception:",
        "noclassdeffounderror:",
        "command not found:",
    ),
    *("undefined method", "undefined local variable or method", "uninitialized constant", "(reading"),
    *("call to undefined function", "undefined array key", "undefined index:"),
    *("cannot open include file:", "undefined reference to", "cannot find -l", "library not found for -l"),
)
# The name stands before one of these.
_AFTER = (
    *(": command not found", ": not found", ": executable file not found", " is not recognized as"),
    *(".h: no such file", ".hpp: no such file", " file not found", " was not found in the pkg-config"),
    *(" is not defined", ": field is immutable", ": invalid value:", ": required value"),
)
# This takes the first symbol that a compiler quotes in an error about a line of source.
_QUOTED_SYMBOL = re.compile(
    r"(?:\S+\.\w{1,4}[:(][\d:,) ]++-? ?error(?: [a-z]++\d++)?|error\[e\d++\]): (?!internal)"
    r"[^'`\u2018]{0,100}+['`\u2018](\w[\w:.]*+)"
)
_FINDER = AhoCorasick([*_BEFORE, *_AFTER])
_NAME_AFTER = re.compile(r"(?:\s++\W?|(?<=-l))((?:@?\w[\w+-]*+[./]?)++)")
_NAME_BEFORE = re.compile(r"(?:^|\s)\W?([\w+./-]++)\W?$")
_LONGEST_NAME = 200


def subjects_of(message: str) -> set[str]:
    """The subjects that a message names, in lower case.

    A path that begins with a dot or a slash is the user's own, and is left out.
    """
    lowered = message.lower()
    names = {symbol[1]} if (symbol := _QUOTED_SYMBOL.match(lowered, 0, 1000)) else set()
    for phrase, start, end in _FINDER.find_matches_as_indexes(lowered):
        if phrase < len(_BEFORE):
            found = _NAME_AFTER.match(lowered, end, end + _LONGEST_NAME)
        else:
            found = _NAME_BEFORE.search(lowered[max(start - _LONGEST_NAME, 0) : start])
        if found and not found[0].strip(" '\"`").startswith((".", "/")):
            names.add(found[1].replace("/", ".").strip("."))
    return names
