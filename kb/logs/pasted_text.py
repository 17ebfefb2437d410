"""Takes in a pasted log, and refuses one that is empty, binary or too large."""

from kb.limits import LOG_LIMIT, MEGABYTE

TOO_LARGE = f"The text is over the limit of {LOG_LIMIT // MEGABYTE} MB. Send it as a file."
_SAMPLE_LENGTH = 8192
# A log may hold a stray control character, but in random bytes about one in eleven is one.
_BINARY_SHARE = 0.04
_CONTROLS = dict.fromkeys([*range(0x01, 0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])


class UnreadableLogError(ValueError):
    """The message says why, in words for the person who sent the log."""


class EmptyLogError(UnreadableLogError):
    def __init__(
        self, message: str = "There is nothing to look up. Paste an error, a log or a few words."
    ) -> None:
        super().__init__(message)


class LogTooLargeError(UnreadableLogError):
    pass


def read_paste(text: str) -> str:
    """The text without NULs or a byte order mark. Raises `UnreadableLogError` if it cannot be a log."""
    if len(text) > LOG_LIMIT // 4 and len(text.encode(errors="replace")) > LOG_LIMIT:
        raise LogTooLargeError(TOO_LARGE)
    text = text.encode(errors="replace").decode().removeprefix("\ufeff").replace("\0", "")
    if is_binary(text):
        raise UnreadableLogError("This is binary data, not a log.")
    if not text or text.isspace():
        raise EmptyLogError
    return text


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE_LENGTH].replace("\0", "")
    return len(sample) - len(sample.translate(_CONTROLS)) > max(len(sample) * _BINARY_SHARE, 2)
