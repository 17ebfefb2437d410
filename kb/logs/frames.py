"""Reads the frames of stack traces."""

import re

from kb.logs.text_cache import TextCache

# A trace whose first line has no error word is noticed by these.
FRAME_CUES = ("\tat ", "  at ", 'file "', "goroutine ", "stack backtrace")

# This has one alternative for each kind of frame. Its named group takes the function's name.
_FRAME = re.compile(
    r"""(?:[\w.]++:\s++(?=at\ \S++\(|[a-z]\w*+\.\S*\.java:))?(?:
        # Java, Node, .NET
        (?:\d++\s++)?at\ (?:async\ |new\ )?(?P<called>[\w$./<>@`|,+\[\]-]++)\ ?(?:\[as\ \w++\]\ )?\(
      | (?P<bare>(?:[a-z]\w*+\.){2,}+[\w$.<>]++)\([\w\ ]++(?:\.\w++:\d++)?\)$(?<!\(\))
      | File\ "(?P<file>[^"]++)",\ line\ \d++(?:,\ in\ (?P<python>\S++))?
      | (?:from\ |\#\ )?\S+?:\d++:in\ [`'](?P<ruby>[^']++)'$
      | \S+\.py:\d++:\ in\ (?P<pytest>\S++)$
      | ❯\ (?:(?P<vitest>\S++)\ )?\S+:\d++:\d++$
      | \#\d++\ \S.*?(?:\(\d++\)|\]):\ (?P<php>[\w\\:>-]++)\(
        # Rust, gdb, sanitisers, Apple's crash reports
      | (?:\#\d++\s++(?=0x|pc\ |\S++\ \()|\d++:\s++(?=0x|\S*::|<|_)|\d++\s++\S++\s++(?=0x))
        (?:0x[0-9a-f]++\s*+(?:-(?!\[)|in\ )?\s*+)?(?P<native>[^(+]*+)
      | \S+?\((?P<glibc>\w*+)\+0x[0-9a-f]++\)
      | (?P<go>[\w./@-]++(?:\(\*?[\w.\[\]]++\)[\w.]++|\[\.\.\.\][\w.]*+)?)\((?:\{*+0x.*|\.\.\.)\)$
      | (?P<go_without_arguments>main\.\w++|\S+/[\w.()*-]+)\(\)$
      | (?P<go_wrapped>(?:main|runtime|[\w-]++\.[\w.-]++/\S*?)
          \.(?:\(\*?\w++\)\.\w++|\w++\.func\d++|main|goexit))$
        # Lines of a trace that name no function
      | \S+\.(?:go|s):\d++(?:\ \+0x[0-9a-f]++.*)?$ | at\ (?:\S+|.*[(\\/].*):\d++(?::\d++)?\)?(?:\ \{)?$
      | \.\.\.\ ?\d++\ (?:more|common|lines|frames) | goroutine\ \d++\ .*\]:$ | created\ by\ \S+[./]
      | stack\ backtrace: | -++\ End\ of\ (?:inner|stack) | \#\d++\ \{main\} | thrown\ in\ \S++\ on\ line
    )""",  # noqa: RUF001
    re.VERBOSE,
)
_FRAMEWORK = re.compile(
    r"""(?:\S+:\s++)?(?:
        at\ (?:java\.base/)?(?:javax?|jdk|(?:com\.)?sun|scala|kotlin|System|Microsoft|dalvik|(?:com\.)?android
            |(?:org\.)?junit|org\.(?:testng|hamcrest|assertj|gradle|mockito|apache\.maven)|N[Uu]nit|Xunit)\.
      | at\ .*\((?:node:|internal/|module\.js|<anonymous>)
      | runtime[./] | testing\. | panic\( | File\ "(?:<frozen|.*/(?:runpy|importlib/\w++|unittest/\w++)\.py)
      | \d++:\s++(?:0x\w++\ -\ )?<?(?:(?:std|core|alloc|rt|sys|panicking)::|_*+rust_)
      | \d++\s++(?:CoreFoundation|Foundation|UIKit\w*+|lib\w++\.\S*dylib)\s
    )""",
    re.VERBOSE,
)
_MANGLED_NAME = re.compile(r"\d+([A-Za-z_]+)")
_SYMBOL_HASH = re.compile(r"(?:::|\d{1,3})[h_][0-9a-f]{14}.*")
_NAME = re.compile(r"[A-Za-z_]\w+")


def _frame_of(message: str) -> str | None:
    """The frame's class or module and its function, or None if the message is no frame.

    `at org.acme.Pool.take(Pool.java:12)` gives "Pool take".
    """
    if not (frame := _FRAME.match(message)):
        return None
    if frame["file"]:
        module = frame["file"].replace("\\", "/").rpartition("/")[2].removesuffix(".py")
        return f"{module} {frame['python'] or ''}"
    symbol = _SYMBOL_HASH.sub("", frame[frame.lastgroup] if frame.lastgroup else "")
    names = (_MANGLED_NAME if symbol.startswith(("_Z", "__Z")) else _NAME).findall(symbol)
    return " ".join(names[-2:])


frame_of = TextCache(_frame_of).__getitem__


def _is_in_framework(frame: str) -> bool:
    """Whether the frame is the language's own or a test runner's, and so seldom where the fault is."""
    return bool(_FRAMEWORK.match(frame))


is_in_framework = TextCache(_is_in_framework).__getitem__


def lists_innermost_last(frame: str) -> bool:
    """Whether the frame is from Python or pytest, whose traces end at the call that failed."""
    return frame.startswith("File ") or ": in " in frame
