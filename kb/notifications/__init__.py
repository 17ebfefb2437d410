"""Systems and watches, the events that they hear of, and delivery by page, mail and webhook.

There are two kinds of event.

A `WatchEvent` concerns a watched bug or system. Nothing sends it: after bugs change, `review` compares what
`watched_facts` finds with what each watch already knows. To add one, give it a member of `WatchEvent`, a
fact in `watched_facts` and a wording in `digests`. Pages, mail and webhooks then all tell of it. What is
already true of a bug is told once, when that bug next changes.

A `TeamEvent` goes only to webhooks, whether or not anyone watches. To add one, give it a member of
`TeamEvent` and a function in `announcements`, and call that where it happens. A layer below this one calls
it through a signal of `kb.models.signals`.
"""
