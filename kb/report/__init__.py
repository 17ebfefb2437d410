"""An answer as plain data, and its forms as text. No Django here, so a client can print a server's reply.

`schema` and `previews` define the report, and `jobs` what a CI job sends and gets back. `terminal`,
`plain_text` and `markdown` print a report. They share with the page the order of failures (`grouping`), the
phrases (`wording`) and the cutting of long texts (`shortening`). `customer_reply` words a reply to send on.
"""
