"""Judges from its words whether a name, such as `NEXUS_CREDS_PSW` or `tokenUrl`, stands for a secret."""

from enum import IntEnum
from functools import lru_cache

from kb.redaction.patterns import regex


class Secrecy(IntEnum):
    """How surely a name announces that its value is a secret."""

    NONE = 0
    POSSIBLE = 1  # `cache_token_eu`, `MAPS_KEY`: only a value that looks generated is a secret.
    LIKELY = 2  # `token`, `secret`: these also name a parser's token and a Kubernetes object.
    CERTAIN = 3  # `password`, `api_key`: any value is a secret.

    @property
    def weaker(self) -> "Secrecy":
        """One level less, for a place where the value may be something else. POSSIBLE stays POSSIBLE."""
        return Secrecy(max(self - 1, min(self, Secrecy.POSSIBLE)))


# This is an RE2 pattern that matches to the end of any name that `secrecy_of` accepts.
NAME_CUE = (
    r"(?:(?i:pass(?:w|phrase|code)|pwd|psw|secret|token|authtok|credential|dockerc(?:onfigjson|fg)|key[_.-]?data"
    r"|(?:api|access|private|account|license|master|app|unseal) ?key)[\w.-]*"
    r"|(?i:(?-i:[Pp]ass|[\w.-]PASS)|pw|psk|creds?|auth|authorization|[a-z0-9_.-]keys?|[_.-](?:pat|pin|salt|login)|jsessionid|phpsessid|session_id"
    r"|jwt|hmac|signing|encryption|pepper|otp)"
    r"(?:[_.\d-][\w.-]*)?)"
)


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_KEY_KINDS = _any_of(
    "api access secret private priv account license licence encryption signing master auth app "
    "application subscription activation storage shared preshared client admin service deploy hmac "
    "unseal integration"
)
_SECRET_KINDS = _any_of(
    "client app api jwt shared webhook session cookie consumer signing oauth hmac totp credentials"
)
_OBJECT_KINDS = _any_of("tls pull existing cert certificate ca source target default image")
_TOKEN_KINDS = _any_of("access refresh auth api bearer private session security bot vault oauth personal")
_PLAIN_KEY_KINDS = _any_of(
    "public pub foreign cache partition sort row range hash idempotency host gpg routing object project "
    "issue label topology lookup unique map group start end split index message resource socket package "
    "sink"
)
# Each rule is searched for in the name's words, in lower case and with a space after each.
_RULES = [
    (regex(pattern), secrecy)
    for pattern, secrecy in [
        (
            r"(?:pass ?(?:wor[dt]|wd|phrase|code)s?|(?<!^old)pwd|\bpsw|\bpsk|\bdockerc(?:onfigjson|fg)) ",
            Secrecy.CERTAIN,
        ),
        (r"(?:\b(?:db|bind|root|admin|user|require|ssh|smtp)|store|key|\w )(?:pass|pw) ", Secrecy.CERTAIN),
        (rf"{_KEY_KINDS} ?keys? |\bkey data |\bsecret id |\bmasterauth |\bauthtok ", Secrecy.CERTAIN),
        (rf"{_SECRET_KINDS} ?secrets? |{_TOKEN_KINDS} ?tokens? ", Secrecy.CERTAIN),
        (rf"\b{_OBJECT_KINDS} ?secrets? ", Secrecy.POSSIBLE),
        (r"(?:secrets?|token|credentials?|\bcreds?|\bauth|\bauthorization|^pass|^pw) ", Secrecy.LIKELY),
        (rf"\b{_PLAIN_KEY_KINDS} ?keys? ", Secrecy.NONE),
        (
            r"(?:\w key|\btokens|\w (?:pat|pin|salt|login)|jsessionid|phpsessid|^session id) ",
            Secrecy.POSSIBLE,
        ),
    ]
]
# After a secret's word, these leave it a secret: `API_TOKEN_PROD`, `password_confirmation`.
_VARIANTS = regex(
    _any_of(
        "prod production stage staging dev test qa live ci old new current value string text plain "
        "plaintext raw b base enc encoded encrypted hash confirm confirmation again backup primary "
        "secondary admin root v"
    )
    + " "
)
# A key is often named only for what it does: `JWT_SIGNING`, `WEBHOOK_HMAC`.
_PURPOSE = regex(r"\b(?:jwt|hmac|signing|encryption|pepper|[th]?otp(?: seed)?) $")
# After a secret's word, these make the name a mere fact about the secret: `password_file`, `secretName`.
_FACTS = regex(
    r"\b"
    + _any_of(
        "names? namespace files? filename path dir id ids uid uuid ref refs url uri endpoint type kind "
        "length len size count policy enabled required ttl timeout expiry expires expiration at time date "
        "version error exception failed status code method mode provider class algorithm format header "
        "field prompt stdin env arn fingerprint checksum digest sha user username server host issuer scope "
        "principal "
        "java py go rs js"
    )
    + " "
)


@lru_cache(maxsize=4096)
def secrecy_of(name: bytes) -> Secrecy:
    words = _words(name)
    # The last of a name's secret words says what it is: `password_cache_key` is a key.
    found = [
        (each.end(), rule, secrecy)
        for rule, (pattern, secrecy) in enumerate(_RULES)
        for each in pattern.finditer(words)
    ]
    if not found:
        return Secrecy.POSSIBLE if _PURPOSE.search(_VARIANTS.sub("", words)) else Secrecy.NONE
    end, _, secrecy = min(found, key=lambda each: (-each[0], each[1]))
    rest = _VARIANTS.sub("", words[end:])
    if _FACTS.search(words[end:]):
        return Secrecy.NONE
    return secrecy.weaker if rest else secrecy


def secrecy_of_setting(name: bytes, secrecy: Secrecy) -> Secrecy:
    """The secrecy of a name that is being set.

    `GITHUB_TOKEN=` and `"secret":` hold secrets even if the value is a plain word, unlike `auth=kerberos`.
    """
    is_settled = name.lower().endswith((b"token", b"secret", b"-pass"))
    return Secrecy.CERTAIN if secrecy is Secrecy.LIKELY and is_settled else secrecy


def describes_a_secret(name: bytes) -> bool:
    """Whether a field that is nested in a secret, such as `name` or `secretKeyRef`, only tells about it."""
    return bool(_FACTS.search(_words(name)))


def _words(name: bytes) -> str:
    return "".join(f"{word.lower()} " for word in _WORD.findall(name.decode("latin-1")))
