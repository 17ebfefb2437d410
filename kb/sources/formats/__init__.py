"""Readers of JSON, XML, CSV, YAML, HTML and Markdown that know nothing about bugs."""
