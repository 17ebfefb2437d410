"""Fetches topics from a Discourse forum."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import count
from typing import Any

from kb.batches import batched
from kb.sources.client import MOST_RECHECK_REQUESTS, ChangeRow, Client, TrackedState, change_row
from kb.sources.discourse.topics import read_topic
from kb.sources.entries import Entry
from kb.sources.http import Http
from kb.sources.values import moment

_CHUNK = 20


class DiscourseClient(Client):
    """Follows a list of topics. The query is its path, such as `c/support/6`. The token is `username:key`."""

    rechecks = MOST_RECHECK_REQUESTS * _CHUNK

    def __init__(self, http: Http, query: str = "") -> None:
        super().__init__(http, query)
        if http.token:
            username, _, key = http.token.rpartition(":")
            http.headers |= {"Api-Key": key, "Api-Username": username or "system"}

    def changes(self, since: datetime) -> Iterator[ChangeRow]:
        """The topics bumped since then.

        The forum cannot be asked for a period, so its list is read from the newest until an older topic comes
        that is not pinned.
        """
        path = f"{self.query.strip('/').removesuffix('.json') or 'latest'}.json"
        listed: dict[str, ChangeRow] = {}
        for number in count():
            topics = self.http.get(path, {"page": number, "order": "activity"})["topic_list"]["topics"]
            page = [
                change_row(each["id"], each.get("bumped_at") or each["created_at"], each) for each in topics
            ]
            has_new = any(each.id not in listed for each in page)
            listed |= {each.id: each._replace(document=None) for each in page}
            if not has_new or any(each.time < since and not each.document.get("pinned") for each in page):
                break
        return iter(
            sorted((each for each in listed.values() if each.time >= since), key=lambda each: each.time)
        )

    def read(self, bug_id: str, document: Any = None) -> Iterable[Entry]:
        topic = self.http.get(f"t/{bug_id}.json", {"include_raw": 1})
        posts = topic["post_stream"]["posts"]
        loaded = {post["id"] for post in posts}
        rest = [post_id for post_id in topic["post_stream"].get("stream", ()) if post_id not in loaded]
        for post_ids in batched(rest, _CHUNK):
            wanted = {"post_ids[]": post_ids, "include_raw": 1}
            posts += self.http.get(f"t/{bug_id}/posts.json", wanted)["post_stream"]["posts"]
        return read_topic(topic | {"read_restricted": self._is_restricted(topic)}, self.site)

    def states(self, bug_ids: Sequence[str]) -> Iterator[TrackedState]:
        """The topics' states.

        Accepting an answer does not bump a topic, but the list shows whether it has one.
        """
        for asked in batched(bug_ids, _CHUNK):
            for topic in self.http.get("latest.json", {"topic_ids": ",".join(asked)})["topic_list"]["topics"]:
                if topic.get("visible") is not False and not self._is_restricted(topic):
                    resolution = {True: "solved", False: ""}.get(topic.get("has_accepted_answer"))
                    yield TrackedState(str(topic["id"]), moment(topic.get("last_posted_at")), resolution)

    def _is_restricted(self, topic: dict[str, Any]) -> bool:
        """Whether the topic's category is restricted. Without a key, the forum shows only what is public."""
        if not self.http.token or (category := topic.get("category_id")) is None:
            return False
        if category not in self._categories:  # A forum that loads its categories lazily lists only some.
            self._categories[category] = self.http.get(f"c/{int(category)}/show.json")["category"]
        return bool(self._categories[category].get("read_restricted"))

    @cached_property
    def _categories(self) -> dict[int, Any]:
        return {each["id"]: each for each in self.http.get("site.json").get("categories", ())}
