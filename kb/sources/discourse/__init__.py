"""Reads Discourse: `topics` reads its JSON, which `client` fetches and `page` makes of copied text."""
