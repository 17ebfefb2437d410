"""Removes secrets from text. The entrance is `redact.redact`, and `scanning` decides which finders run.

To recognise another kind of secret, edit one of these and add a made-up example to tests/redaction:

- a token with a shape of its own: `token_shapes`
- a fixed form around a secret: `surroundings`
- a word that names a secret: `secret_names`
- a program's option: `commands` or `windows_commands`
- another structure: write a `Finder`, and list it in `redact`
"""
