"""Turns the address of a Bugzilla search page into parameters that the REST API treats alike."""

import re
from typing import Any

from kb.sources.client import parameters_of
from kb.sources.entries import SourceError

# Names that every Bugzilla knows. The server is asked about any other.
USUAL_NAMES = frozenset(
    """alias assigned_to blocked bug_file_loc bug_id bug_severity bug_status cc chfield chfieldfrom chfieldto
    chfieldvalue classification component content creation_time creator deadline deadlinefrom deadlineto
    dependson id j_top keywords last_change_time longdesc op_sys platform priority product qa_contact
    rep_platform reporter resolution severity short_desc status status_whiteboard summary tag tags
    target_milestone url version whiteboard bugidtype sub_component""".split()  # noqa: SIM905
)
_CHART = re.compile(r"([fovnj])(\d+)")
_NUMBERED = re.compile(r"email\w*\d|(?:field|type|value)\d+-\d+-\d+|negate\d+")
# These shape the page, not which bugs are on it.
_OF_THE_PAGE = frozenset(
    """columnlist ctype human known_name limit list_id offset order query_based_on query_format title
    include_fields exclude_fields extra_fields""".split()  # noqa: SIM905
)
# With one of these, the server drops every other parameter, the time and the order among them.
_SHORTHANDS = ("quicksearch", "namedcmd")
_STATE_FIELDS = {"bug_status": "status", "status": "status", "resolution": "resolution"}


class BugzillaSearch:
    def __init__(self, query: str) -> None:
        given = {name: values for name, values in parameters_of(query).items() if name not in _OF_THE_PAGE}
        if any(name in given for name in _SHORTHANDS):
            raise SourceError(
                "A quick or saved search cannot be followed. "
                "Press Edit Search, then Search, and copy that address."
            )
        fields = {name: values for name, values in given.items() if not _CHART.fullmatch(name)}
        names = (name.removesuffix("_type") for name in fields if not _NUMBERED.fullmatch(name))
        self.unusual_names = [name for name in names if name not in USUAL_NAMES]
        join = fields.pop("j_top", ["AND"])
        self.parameters: dict[str, Any] = fields | _grouped_charts(given, join)
        self._states = {
            name: {each.strip().lower() for value in fields[name] for each in value.split(",")}
            for name in _STATE_FIELDS
            if name in fields and f"{name}_type" not in fields
        }

    @property
    def in_any_state(self) -> dict[str, Any]:
        return {name: values for name, values in self.parameters.items() if name not in self._states}

    def admits_state(self, bug: dict[str, Any]) -> bool:
        """Whether the search asks for this bug's status and resolution."""
        groups = {"__all__", "__closed__" if bug.get("resolution") else "__open__"}
        return all(
            wanted & {*groups, (bug.get(_STATE_FIELDS[name]) or "---").lower()}
            for name, wanted in self._states.items()
        )


def _grouped_charts(given: dict[str, list[str]], join: list[str]) -> dict[str, list[str]]:
    """The custom search's rows, numbered without gaps and in one pair of brackets.

    The server adds the time of change as one more row. It numbers that row by counting the others, so it
    overwrites one after a gap, and with `j_top=OR` it makes the time just another alternative.
    """
    numbered: dict[int, dict[str, list[str]]] = {}
    for name, values in given.items():
        if found := _CHART.fullmatch(name):
            numbered.setdefault(int(found[2]), {})[found[1]] = values
    rows, depth = [{"f": ["OP"], "j": join}], 1
    for _, row in sorted(numbered.items()):
        field = row.get("f", ["noop"])[0]
        if field != "noop" and not (field == "CP" and depth == 1):
            rows.append(row)
            depth += (field == "OP") - (field == "CP")
    if len(rows) == 1:
        return {}
    rows += [{"f": ["CP"]}] * depth
    return {f"{part}{number}": values for number, row in enumerate(rows, 1) for part, values in row.items()}
