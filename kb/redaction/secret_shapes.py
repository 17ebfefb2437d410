"""Finds secrets that are known by their own shape, or by a fixed form around them. The patterns are RE2's."""

import re
from collections.abc import Iterator

from kb.redaction.patterns import regex
from kb.redaction.scanning import Cues, Finder, Span
from kb.redaction.secret_names import Secrecy
from kb.redaction.secret_values import Value, is_error, is_secret

# The whole match is the secret.
TOKENS = {
    "AWS access key id": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}",
    "Alibaba Cloud access key id": r"LTAI[A-Za-z0-9]{12,}",
    "Google API key": r"AIza[\w-]{30,}",
    "Google OAuth token or client secret": r"(?:ya29\.|GOCSPX-)[\w.-]{20,}",
    "Azure client secret": r"[\w~.]+\dQ~[\w~.-]{30,}",
    "DigitalOcean token": r"do[por]_v1_[0-9a-f]{40,}",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt|cbt|oas|ft|agent)-[\w.-]{20,}",
    "Atlassian token": r"AT[AC]TT3[\w=-]{30,}",
    "Slack token": r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    "Stripe key": r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    "SendGrid key": r"SG\.[\w-]{20,}\.[\w-]{20,}",
    "Twilio key": r"SK[0-9a-f]{32,}",
    "Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    "Telegram bot token": r"(?:bot)?\d+:AA[\w-]{30,}",
    "OpenAI or Anthropic key": r"sk-(?:(?:proj|ant|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})",
    "Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "npm token": r"npm_[A-Za-z0-9]{30,}",
    "PyPI token": r"pypi-Ag[\w-]{30,}",
    "RubyGems key": r"rubygems_[0-9a-f]{40,}",
    "Docker Hub token": r"dckr_[po]at_[\w-]{20,}",
    "Artifactory key": r"(?:AKCp|cmVmdGtu)[A-Za-z0-9]{40,}",
    "Vault token": r"hv[sbr]\.[\w-]{24,}",
    "Terraform Cloud token": r"[A-Za-z0-9]+\.atlasv1\.[\w=-]{40,}",
    "Grafana token": r"gl(?:sa|c)_[\w+/=]{32,}",
    "Databricks token": r"dapi[0-9a-f]{32,}",
    "SonarQube token": r"sq[apu]_[0-9a-f]{40,}",
    "Postman, New Relic or Pulumi key": r"PMAK-[0-9a-f-]{50,}|NR(?:AK|II)-[\w-]{27,}|pul-[0-9a-f]{40}",
    "Sentry, Linear or Tailscale token": r"(?:sntry[su]_|lin_api_|tskey-[a-z]+-)[\w+/=-]{30,}",
    "Buildkite or CircleCI token": r"bk(?:ua|ct)_[\w.]{40,}|CCIP(?:AT|RJ)_\w{40,}",
    "Ceph key": r"AQ[A-D][A-Za-z0-9+/]{35}==",
    "OpenShift token": r"sha256~[\w-]{40,}",
    "Known Bugs token": r"kbt_[0-9a-f]{48}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "JSON Web Token": r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*[\w-]",
    "pull secret in base64": r"(?:eyJhdXRocy|ewoJImF1dGhz|ewogICJhdXRocy)[A-Za-z0-9+/=]{16,}",
    "encoded private key": r"LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI|FTkNSWVBU)[A-Za-z0-9+/=]+",
}

_WORD = r"""[^\s"'\\$<\[{*-][^\s"'\\]*"""
# Anything but an IP address, whose port an "@" may follow.
_URL_USER = r"""(?:\d*|[\d.]*[^\s\d./:@"'<>][^\s/:"'<>]*)"""
# It may hold a slash unless it could be a port.
_URL_PASSWORD = r"""[^\s\d/"'<>\[{][^\s/"'<>]*(?:/[\w+/]*=*)?|\d[^\s/"'<>]*|\d+[A-Za-z+][\w+/]*=*"""
# In docker://app:1.0@sha256:... the tag is no password.
_NO_DIGEST = r"(?:[^s]|s[^h]|sh[^a]|sha\D|$)"
_SECRET_NAME = r"(?:password|passwd|secret|token|(?:api|access|secret)[_.-]?key)"

# The one group of each is the secret, unless it is a placeholder.
SURROUNDINGS = {
    "password in a URL": rf"://{_URL_USER}:({_URL_PASSWORD})@{_NO_DIGEST}",
    "token as the user of a URL": r"https?://([A-Za-z0-9]{20,})(?::x-oauth-basic|:)?@",
    "password in an Oracle address": r"jdbc:oracle:\w+:\w+/([^\s/$\[][^\s/]*)@",
    "password in a Go database address": r""":([^\s:"'$%<\[{*][^\s:"']*)@(?:tcp|unix)\(""",
    "JSON in a query string": rf"(?i:{_SECRET_NAME}%22%3A(?:%20|\+)?%22((?:[\w.~+-]|%[^2\W]\w|%2[^2\W])+))",
    "signature of a URL": r"(?i:[?&;](?:sig|(?:x-amz-|x-goog-)?signature)|, ?signature)=([\w%+/=-]{16,})",
    "webhook": (
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|office\.com/webhook\w*)"
        r"/([\w/@-]{20,})"
    ),
    "bearer token": r"\b[Bb]earer +([\w.~+/-]*\d[\w.~+/=-]{12,}|[\w.~+/-]{24,}=*)",
    "cookie": r"""(?i:\b(?:set-)?cookie[\\"']*: ?)[\[\\"']*[\w.-]+=([^\s\["'\\][^\r\n"'\\]{7,})""",
    "password hash": r"\$(?:2[aby]|[156y]|apr1)\$([\w./=]+\$[\w./$]{20,})",
    "SQL statement": (
        r"(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password)|PASSWORD)"
        r""" \\*'([^\r\n'\\\[][^\r\n'\\]*)"""
    ),
    "netrc": rf"\b(?:machine \S+|default) +login \S+ +password ({_WORD})",
    "PowerShell secure string": r"""(?i:ConvertTo-SecureString(?: -String)?) \\*["']([^\r\n"'\\]+)""",
    "user and password in code": (
        r"""(?:BasicAuth|DigestAuth|[Cc]redentials?|\bauth ?= ?)\(["'][^\r\n"']+["'], ?["']([^\r\n"']+)"""
    ),
    "shell variable called PASS": r"""\bPASS=["']?([^\s\d"'\\][^\s"'\\]*|\d+[A-Za-z][^\s"'\\]*)""",
    "Oracle login": r"""\b(?:sqlplus|expdp|impdp|rman target)(?: -\w+)* \w+/([^\s/@"\\]+)""",
    "pgpass line": r"""[a-z\d*]:(?:543\d|6432|\*):[\w*-]+:[\w.@-]+:([^\s"\\]+)""",
}
# The one group of each is a secret only if it looks like one.
DOUBTFUL_SURROUNDINGS = {
    "password before a host": r"""(?m:^|[ "'=])[A-Za-z][\w.-]*:([^\s:/"']+)@[a-z\d.-]+:\d""",
    "SQL statement without quotes": r"""(?i:identified by) "?([^\s"';]+)""",
    "code from a sign-in": r"[?&]code=([\w.%-]+)",
    "login with a token": r"\b(?:vault|bao) (?:login|operator unseal) (\S+)",
    "SNMP community": r"\b(?:snmp-server |r[ow])community (\S+)",
    "user and password to encode": r"""\becho (?:-n )?["']?[\w.@-]+:([^\s"']+)["']? *\| *base64""",
    "text written to a secret's file": (
        r"""\becho (?:-n )?["']?([^\s"']+)["']? *>>? *\S*(?i:pass|secret|token)"""
    ),
    "field called key": r"""(?:(?m:^)[ \t]*|[?&"']|--)key[\\"']* ?[:=] ?[\\"']*([A-Za-z0-9+/_-]{16,}=*)""",
    "user and password": (
        r"(?i:\b(?:login|log in|sign in|credentials|creds)(?: with| as| are|:))"
        r" [\w.@-]+ ?[/:] ?([^\s,]+)"
    ),
}

# These patterns open with a repeat that ordinary text keeps matching, so the scan looks for a later part.
_HINTS = {
    "Azure client secret": r"\dQ~",
    "Telegram bot token": r"\d:AA[\w-]{4}",
    "Terraform Cloud token": r"\.atlasv1\.",
    "password in a URL": r"://[^\s/]*:\S*@",
    "token as the user of a URL": r"://[^\s/]*@",
    "password in a Go database address": r"@(?:tcp|unix)\(",
    "password before a host": r"@[a-z\d.-]+:\d",
}

# A token may follow a colour code or an escaped line end, which leave no word boundary.
_TOKEN = rf"(?:\b|\\[nrt]|\x1b\[[0-9;]*m|%3[AD])((?:{'|'.join(TOKENS.values())})[\w-]*)"
_KEY_HEADER = r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
# Between a key's lines of base64 there may be log prefixes and escapes, and its end may be cut off.
_GAP = rb"(?:(?!----|\[REDACTED).){0,200}?"
_KEY_BODY = regex(rb"(?s)(?:%b[A-Za-z0-9+/=]{32,}+)*+(?:%b(?=-{4,5} ?END))?" % (_GAP, _GAP))
_LINE_CONTENT = regex(rb"\w[^\r\n]*|[+/][^\r\n]*")
_AUTHORIZATION = (
    r"""(?i:authorization)[\\"']*(?: ?[:=]>?|,)[ \[\\"']*([A-Za-z][\w-]*) +"""
    r"""(?:\w+=(?:[^\r\n]*?\b(?:response|mac|sig|\w*[Ss]ignature)=)?[\\"]*)?([\w.~+/:%!@#$^&*-]{6,}=*)"""
)
_COMMON_SCHEMES = (b"basic", b"bearer", b"token", b"negotiate", b"ntlm", b"apikey")


def _tokens(data: bytes, cues: Cues) -> Iterator[Span]:
    return (found.span(1) for found in cues)


def _private_keys(data: bytes, cues: Cues) -> Iterator[Span]:
    done = 0
    for header in cues:
        if header.start() >= done and (body := _KEY_BODY.match(data, header.end())):
            done = body.end()
            yield from (line.span() for line in _LINE_CONTENT.finditer(data, *body.span()))


def _authorizations(data: bytes, cues: Cues) -> Iterator[Span]:
    """Any word may be the scheme, but "Authorization: request denied" holds no secret."""
    for found in cues:
        is_common = (
            found[1].lower() in _COMMON_SCHEMES and not is_error(found[2]) and found[2] != b"authentication"
        )
        if is_secret(_value(data, *found.span(2)), Secrecy.CERTAIN if is_common else Secrecy.LIKELY):
            yield found.span(2)


def _surrounded(patterns: dict[str, str], secrecy: Secrecy) -> Finder:
    def find(data: bytes, cues: Cues) -> Iterator[Span]:
        spans = (found.span(found.lastindex) for found in cues)
        return (span for span in spans if is_secret(_value(data, *span), secrecy))

    return Finder("|".join(patterns.values()), find, _hint(patterns))


def _hint(patterns: dict[str, str]) -> str:
    """Any of these patterns, with each count of ten or more, such as {20,}, eased to four or more."""
    hints = (_HINTS.get(name, pattern) for name, pattern in patterns.items())
    return re.sub(r"\{\d\d+,?\}", "{4,}", "|".join(hints))


def _value(data: bytes, start: int, end: int) -> Value:
    return Value(data[start:end], start, True, end)


FINDERS = [
    Finder(_TOKEN, _tokens, _hint(TOKENS)),
    Finder(_KEY_HEADER, _private_keys),
    Finder(_AUTHORIZATION, _authorizations),
    _surrounded(SURROUNDINGS, Secrecy.CERTAIN),
    _surrounded(DOUBTFUL_SURROUNDINGS, Secrecy.POSSIBLE),
]
