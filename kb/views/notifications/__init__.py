"""The pages for a person's systems, watches, news and mail, and for the administrator's webhooks."""
