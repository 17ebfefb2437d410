"""Fixed forms around a secret, such as an address or an SQL statement. The patterns are RE2's."""

_WORD = r"""[^\s"'\\$<\[{*-][^\s"'\\]*"""
# The user of a URL is anything but an IP address, whose port an "@" may follow.
_URL_USER = r"""(?:\d*|[\d.]*[^\s\d./:@"'<>][^\s/:"'<>]*)"""
# The password of a URL may hold a slash, unless it could be a port.
_URL_PASSWORD = r"""[^\s\d/"'<>\[{][^\s/"'<>]*(?:/[\w+/]*=*)?|\d[^\s/"'<>]*|\d+[A-Za-z+][\w+/]*=*"""
# In docker://app:1.0@sha256:... the tag is no password.
_NO_DIGEST = r"(?:[^s]|s[^h]|sh[^a]|sha\D|$)"
SIGN_IN_CALL = (
    r"(?:[Aa]uth(?:enticate)?|[Cc]redentials?|\blogin|simple_bind(?:_s)?|getConnection|PDO(?:->__construct)?"
    r"|\bauth ?= ?)\("
)
# A network device writes a secret after the number of its encoding, if any, and perhaps in quotes.
_DEVICE_SECRET = r"""(?:[0-9] )?(?:"([^\r\n"\[][^\r\n"]*)"|([^\s"'\\$<\[{*][^\s"'\\]*))"""
_SERVER_KEY = (
    r"\b(?:(?:tacacs|radius)-server|server-private)(?: host \S+| (?:host )?\S*[\d.:]\S*[^\r\n]*?)? key "
)
_LINE_END = r"[ \t]*\r?(?m:$)"
_SNMP_USER = r"(?:\bcreateUser(?: -e \S+)? \S+|\bsnmp-server user [^\r\n]*? auth)"
# SNMP takes no password of under eight characters.
_SNMP_SECRET = r"""(?: -[lm])? (?:"([^\r\n"\[][^\r\n"]*)"|([^\s"\\$<\[{*-]\S{7,}))"""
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
        rf"""{SIGN_IN_CALL}(?:[^\r\n,()]+, ?)?["'][^\r\n"']+["'], ?["']([^\r\n"']+)["'](?:\)|, ?[^ "'])"""
    ),
    "user and password after auth": r"""\bauth [\w.-]+:([^\s:/"]+)\r?(?m:$)""",
    "SASL": r"\bAUTH(?:ENTICATE)? (?:PLAIN|LOGIN|XOAUTH2) ([a-z\d]*[A-Z]+[a-z\d][A-Za-z0-9+/]{7,}=*)",
    "command that Redis monitors": r'\] "(?i:auth)" (?:"[^\r\n"]*" )?"([^\r\n"]+)"',
    "value that GitHub Actions is told to mask": r"""::add-mask::([^\s"'\\]+)""",
    "ODBC password in braces": r";(?i:pwd|password)=\{([A-Za-z]+[^A-Za-z_.}\r\n][^}\r\n]*)\}",
    "shell variable called PASS": r"""\bPASS=["']?([^\s\d"'\\][^\s"'\\]*|\d+[A-Za-z][^\s"'\\]*)""",
    "Oracle login": r"""\b(?:sqlplus|expdp|impdp|rman target)(?: -\w+)* \w+/([^\s/@"\\]+)""",
    "key of a TACACS or RADIUS server": (
        rf"{_SERVER_KEY}{_DEVICE_SECRET}"
        rf"""(?:{_LINE_END}|["'\\]| (?:[a-z]+-?port|timeout|retransmit|authentication|accounting)\b)"""
    ),
    "key of a network device": (
        r"(?:(?m:^)[ \t]+(?:key [067]|key-string|server-key)|\bwpa-psk (?:ascii|hex)"
        rf"|\b(?:authentication|message-digest)-key \d+ (?:md5|sha\d*)) {_DEVICE_SECRET}(?: \d)?{_LINE_END}"
    ),
    "key of an IPsec peer": rf"\bisakmp key {_DEVICE_SECRET} (?:address|hostname) ",
    "SNMP user's password": rf"{_SNMP_USER} (?i:md5|sha[\d-]*){_SNMP_SECRET}",
    "SNMP user's privacy password": (
        rf"{_SNMP_USER} [^\r\n]*? (?i:3?des|aes[\d-]*)(?: 128| 192| 256)?{_SNMP_SECRET}"
    ),
    "FTP command": rf"(?:ftp[^\r\n>]*> user \S+|\bquote (?:PASS|pass)) ({_WORD}){_LINE_END}",
    "SCRAM verifier": r"SCRAM-SHA-256\$\d+:([\w+/=]+\$[\w+/=:]{16,})",
    "pgpass line": r"""[a-z\d*]:(?:543\d|6432|\*):[\w*-]+:[\w.@-]+:([^\s"\\]+)""",
}
# The one group of each is a secret if it has the digits or signs of a password.
LIKELY_SURROUNDINGS = {
    "FTP or POP command": r"(?:>|Command:|C:)[ \t]+PASS (\S+)\r?(?m:$)",
    "key of a TACACS or RADIUS server, in a sentence": _SERVER_KEY + _DEVICE_SECRET,
    "FTP command in quotes": r"""(?:-[ec]|\becho|printf) ["']user [\w.@-]+ ([^\s"';\\=]+)["';\\]""",
    "PgBouncer's user in quotes": r"""(?:\becho|printf) '"[\w.@-]+" "([^\r\n"]+)"(?:\\n)?' *>""",
    "mail address and password": r"\w@[a-z\d.-]+\.[a-z]+:([^\s/:\d][^\s/:.]*)\r?(?m:$)",
}
# The one group of each is a secret only if it looks generated.
DOUBTFUL_SURROUNDINGS = {
    "password before a host": r"""(?m:^|[ "'=])[A-Za-z][\w.-]*:([^\s:/"']+)@[a-z\d.-]+:\d""",
    "SQL statement without quotes": r"""(?i:identified by) "?([^\s"';]+)""",
    "header for an API": r"\b[Xx]-[\w-]+-(?i:api|signature): ([\w+/=-]+)",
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
