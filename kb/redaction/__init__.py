"""Removes secrets from text. Start at `redact.redact`; `scanning` decides which finders run on which lines.

A finder looks for a name or a form that announces a secret. `secret_names` rates how surely a name does so,
as a `Secrecy`, and `secret_values.is_secret` then judges the value: the surer the name, the less the value
has to look like a secret.

To recognise another kind of secret, edit one of these and add a made-up example to tests/redaction:

- a token with a shape of its own: `token_shapes`
- a fixed form around a secret: `surroundings`
- a word that names a secret: `secret_names`
- a program's option: `programs` or `windows_commands`
- another structure: write a `Finder`, and list it in `redact`

If a release finds secrets that the one before missed, raise `REDACTION_EDITION`. Each base then redacts its
stored text again, once.
"""

REDACTION_EDITION = 1
