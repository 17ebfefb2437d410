"""Reads a Discourse thread copied as text: a title, then posts that each follow their number."""

import re
from collections.abc import Iterator

from kb.records import LOCAL_TRACKER
from kb.sources.addresses import URL, Site, bug_page, digest_id
from kb.sources.discourse.topics import read_topic
from kb.sources.entries import TrackerReport

# The number stands alone, or ends the line of the post's author and date.
_POST_NUMBER = re.compile(
    r"(?m)^(?:(?P<author>[\w.-]+) .{0,50}\b(?:\d{4}|\d[ap]m) )?#?(?P<number>\d{1,4}) *$"
)
_CLOSED = re.compile(r"This topic was automatically closed")
_SOLVED = re.compile(r"Solved by .{1,80} in post #(\d+)")
_LIKES = re.compile(r"(?m)^\d+ Likes?$")
_LINES_ABOVE_FIRST_POST = 15
_MOST_DELETED_IN_A_ROW = 3


def is_page(text: str) -> bool:
    numbers = _post_numbers(text)
    above = text[: numbers[0].start()] if numbers else ""
    if not above.strip() or above.count("\n") > _LINES_ABOVE_FIRST_POST:
        return False
    return len(numbers) > 1 and len(text[numbers[0].end() : numbers[1].start()].split()) > 3


def read_page(text: str, site: Site | None) -> Iterator[TrackerReport]:
    numbers = _post_numbers(text)
    ends = [number.start() for number in numbers[1:]] + [len(text)]
    bodies = [_LIKES.sub("", text[each.end() : end]).strip() for each, end in zip(numbers, ends, strict=True)]
    above = text[: numbers[0].start()]
    title = URL.sub("", above).strip().partition("\n")[0].strip("# ")
    page = next(filter(None, map(bug_page, URL.findall(above))), None)
    solved = _SOLVED.search(text)
    posts = [
        {"post_number": int(number["number"]), "username": number["author"], "raw": body}
        for number, body in zip(numbers, bodies, strict=True)
        if not _CLOSED.match(body)
    ]
    topic = {
        # Later replies leave the id as it is, so a later copy adds to the same bug.
        "id": page.id if page else digest_id(title, _SOLVED.split(bodies[0])[0]),
        "title": title,
        "closed": len(posts) < len(numbers),
        "accepted_answer": solved and {"post_number": solved[1]},
        "post_stream": {"posts": posts},
    }
    for report in read_topic(topic, page.site if page else Site(LOCAL_TRACKER)):
        yield report.but(has_all_comments=False)


def _post_numbers(text: str) -> list[re.Match[str]]:
    """The numbers that start posts. Lone numbers also occur inside posts, so they must count up from 1."""
    candidates = list(_POST_NUMBER.finditer(text))
    last_seen = {int(each["number"]): each.start() for each in candidates}
    numbers: list[re.Match[str]] = []
    expected = 1
    for candidate in candidates:
        number = int(candidate["number"])
        follows_gap = numbers and last_seen.get(expected, -1) < candidate.start()
        if number == expected or (follows_gap and 0 < number - expected <= _MOST_DELETED_IN_A_ROW):
            numbers.append(candidate)
            expected = number + 1
    return numbers
