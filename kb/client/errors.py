"""The errors that end a command, each with its exit status."""


class ClientError(Exception):
    """The command could not do its job. The message names the cause."""

    status = 1


class UsageError(ClientError):
    status = 2
