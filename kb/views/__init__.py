"""The pages. A view reads the request, calls the packages below it, and renders a template.

A paste arrives at `home`, and `answer_context` turns its answer into the context of match/answer.html. Each
subpackage holds the pages of one subject, with their `urls`. The middleware is in `health`, `access`,
`throttling`, `replica_reads` and `submissions`, and the replies to errors are in `error_replies`.
"""
