"""What a name says about its value: `DB_PASSWORD` holds a secret, and `key` sometimes does."""

from functools import lru_cache

from thrice.producers.redact.randomness import UUID, is_like_password, is_random
from thrice.producers.redact.values import compiled, is_value

NEVER, IF_RANDOM, IF_LIKE_PASSWORD, ALWAYS = range(4)
"""When the value under a name is a secret."""

STEMS = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "cookie", "salt", "mnemonic"),
    *(
        "_pat",
        "_pin",
        "psk",
        "webhook",
        "sessionid",
        "sessid",
        "jwt",
        "bearer",
        "configjson",
        "-otp",
    ),
)
"""Each name that can hold a secret has one of these."""

# The expressions below read a name as lower-case words, joined by "_".
_SECRET = (
    r"(?:pass_?(?:word|wort|wd|phrase|code)|(?:_|ssh|store|key|db|require|admin|root|user)pass|pwd|(?:_|root|bind)pw"
    r"|secret|token|credentials?|authorization|cookie|mnemonic|psk|masterauth|docker_?config_?json|^otp"
    r"|(?:api|access|secret|private|account|signing|encryption|master|licen[cs]e|auth|shared"
    r"|subscription)_?key|secret_(?:key_base|string|binary|value|text)|key_data)$"
)
# Names under which programs keep things that are not credentials.
_HARMLESS = (
    r"(?:^|_)(?:page|next|nextpage|prev|continuation|cursor|sync|pagination|cancel|cancellation|eos"
    r"|bos|pad|unk|sep|cls|mask|start|end|stop|first|last|current|unexpected|invalid|bad|per|max"
    r"|min|has|is|use|with|include|show|allow|require|no|old|single|second|third|test|should|must)"
    r"_?(?:token|credentials?|pwd|(?<!require)pass)$"
)
_HARMLESS_KEY = (
    r"(?:^|_)(?:public|pub|host|cache|idempotency|sort|partition|foreign|row|hash|range|object"
    r"|s3|routing|lock|issue|pattern|restore|dedupe?|group|cursor)_?keys?$"
)
_ABOUT_A_SECRET = (
    r"_(?:file|path|dir|name|id|ids|ur[il]|type|kind|len|length|size|count|ref|arn|env|var|header"
    r"|field|prefix|policy|version|at|in|endpoint|format|algorithm|method|mode|limit|label|sha"
    r"|fingerprint|address|provider|host|domain|user|username|pattern|regex|error|ttl|usage)$"
)
_SECRET_WITHIN = r"(?:^|_)(?:\w*password|passwd|secret|creds|credential|api_?key)s?(?:_|$)"
_SECRET_ENDING = r"(?:_key|(?:^|_)(?:pass|pw|salt|pat|jwt|bearer)|_auth)$"
_MAYBE = r"(?:^|_)(?:key|token|auth|webhook)s?(?:_|$)|(?:^|[a-z])sess(?:ion)?id$|[a-z]key$"
_VARIABLE = r"[A-Z0-9_]+_(?:KEY|AUTH|SALT|PAT|PIN)"
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|(?<=[sS])3"


def grade(name: str) -> int:
    return _grade(name[-64:])


@lru_cache(maxsize=4096)
def _grade(name: str) -> int:
    lower = name.lower()
    if not any(stem in lower for stem in STEMS):
        return NEVER
    words = "_".join(compiled(_WORD).findall(name)).lower()
    if compiled(_HARMLESS_KEY).search(words):
        return NEVER
    if compiled(_HARMLESS).search(words):
        return IF_LIKE_PASSWORD if name.isupper() else NEVER  # `TEST_TOKEN` may be a real one
    if compiled(_SECRET).search(words):
        return ALWAYS
    if compiled(_ABOUT_A_SECRET).search(words):
        return IF_RANDOM if words.endswith("secret_id") else NEVER
    if lower in ("key1", "key2", "auth", "_auth"):  # as Azure, Docker and npm name them
        return IF_LIKE_PASSWORD
    if compiled(_SECRET_WITHIN).search(words) or compiled(_SECRET_ENDING).search(words):
        return IF_LIKE_PASSWORD
    return IF_RANDOM if compiled(_MAYBE).search(words) else NEVER


def names_secret(key: str) -> bool:
    """Whether any value under this key of a tool's arguments is a secret."""
    return grade(key) == ALWAYS


def is_secret_variable(name: str) -> bool:
    """`STRIPE_KEY` in an environment. In code, such a constant more often names a setting."""
    return name.isupper() and name != "PRIMARY_KEY" and _is_variable(name[-64:])


def _is_variable(name: str) -> bool:
    return bool(compiled(_VARIABLE).fullmatch(name) and (grade(name) or name.endswith("_PIN")))


def holds_secret(name: str, value: str) -> bool:
    """For a name and a value that are known to be data, not code."""
    if is_secret_variable(name) and not is_path(value):
        return is_value(value)
    return is_secret(grade(name), value) and not _is_id(name, value)


def is_secret(grade: int, value: str) -> bool:
    if grade == NEVER or not is_value(value):
        return False
    return grade == ALWAYS or (is_random if grade == IF_RANDOM else is_like_password)(value)


def is_path(value: str) -> bool:
    if value.startswith(("/", "~/", "./", "../")):
        return "+" not in value and not is_random(value)
    return value.endswith((".pem", ".key", ".json", ".pub"))


def _is_id(name: str, value: str) -> bool:
    """A short commit hash, or a UUID under the bare `key` by which lists and maps name items."""
    if grade(name) != ALWAYS and compiled("[0-9a-f]{7,12}").fullmatch(value):
        return True
    return name.lower() in ("key", "keys", "sessionid") and bool(compiled(UUID).fullmatch(value))
