"""Systems and watches, the events that they hear of, and delivery by page, mail and webhook.

There are two kinds of event.

A `WatchEvent` concerns a watched bug or system. Nothing sends it: after bugs change, `review` compares what
`watched_facts` finds with what each watch already knows. Pages, mail and webhooks all tell of it.

A `TeamEvent` goes only to webhooks, whether or not anyone watches. `announcements` sends it.

docs/architecture.md says how to add either.
"""
