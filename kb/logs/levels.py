"""What the levels of logging libraries mean. A level that is not listed here is no error."""

from typing import Final

ERROR: Final = "error"
WARNING: Final = "warning"
INFO: Final = "info"

_NAMES = {
    ERROR: "e f err erro error fail fata fatal ftl severe crit critical alert emerg emergency panic dpanic",
    WARNING: "w wrn warn warning",
    INFO: "i d v t trace debug debu dbg inf info notice verbose fine finer finest success",
}
_BY_NAME = {name: level for level, names in _NAMES.items() for name in names.split()}
# The lowest number of each level. Syslog counts down from 7, Node's loggers up in tens, Monolog in hundreds.
_BY_NUMBER = (
    *((400, ERROR), (300, WARNING), (100, INFO)),
    *((50, ERROR), (40, WARNING)),
    *((5, INFO), (4, WARNING), (0, ERROR)),
)
# One of these is on every line that is logged as an error, if the word "error" is not.
ERROR_CUES = (
    *("ERR", "FATA", "FTL", "=err", '"err"', "severe", "crit", "emerg", '"alert"', "=alert", "dpanic"),
    *(f"{before}E{after}" for before in " \n" for after in "01/"),
    *(" E ", '"E"', '"F"', "\nF0", "\nF1", " F0", " F1", " F "),
    *(
        f'"{key}":{space}{quote}{number}{quote}{end}'
        for key, quote in (("level", ""), ("severity", ""), ("priority", '"'))
        for number in (0, 1, 2, 3, 50, 60, 400, 500, 550, 600)
        for space in ("", " ")
        for end in ",}"
    ),
)


def level_of(name: str) -> str:
    """ERROR, WARNING or INFO for a level's name or number, such as "crit" or "50". No name gives ""."""
    if name.isascii() and name.isdigit():
        return next(level for lowest, level in _BY_NUMBER if int(name[:9]) >= lowest)
    return _BY_NAME.get(name.lower().rstrip("!"), INFO) if name else ""
