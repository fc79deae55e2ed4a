"""Telling a generated value from words, names and paths."""

import binascii
from functools import cache
from itertools import pairwise

from thrice.producers.redact.values import compiled

# After each letter, those that commonly follow it in English and in the names that code uses.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:abceijlorsuy c:acehiklmorstuy d:abdeilnorstu e:abcdefgiklmnopqrstvwxy "
    "f:aefilorstu g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeos k:aeils l:acdeilopstuy "
    "m:abdeilmopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:aehiloprstuy q:lu "
    "r:abcdefgiklmnoprstuvwy s:aceghiklmnopqrstuwy t:abcdefhilmnoprstuwy u:abcdefgilmnprst "
    "v:aeio w:aehinors x:ceipt y:einpst z:aei"
)
SHORTEST_RANDOM = 16
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

_ODD_SHARE, _ODD_SHARE_IF_LONG = 0.45, 0.35
_SAMPLE = 96
_HEX = "0123456789abcdefABCDEF-"
_NOT_ONE_WORD = r"[\s(\[{<]|://|^[~.]{0,2}/|^\$|\.[a-z]{2,5}$|@[\w-]+\.|^@[a-z]+$|^\w+(?:\.\w+){2}"
_JOINED_WORDS = r"(?:[A-Za-z]++\d{0,3}+|\d++)(?:[_.:/+-]++(?:[A-Za-z]++\d{0,3}+|\d++))+"


def oddness(run: str) -> float:
    """The share of neighbouring characters that words seldom have: 0.7 if random, 0.1 in names."""
    sample, common = run[:_SAMPLE], _common_pairs()
    return sum(pair not in common for pair in pairwise(sample)) / max(len(sample) - 1, 1)


def is_odd(run: str) -> bool:
    """Whether letters and digits, with nothing between them, make no words."""
    if len(run) > 7 and not run.strip(_HEX):
        return not (run.isdigit() or run.isalpha())
    # The longer it is, the less a name can stray by chance; sooner if it has no humps.
    is_long = len(run) >= (20 if run.islower() or run.isupper() else 28)
    least = _ODD_SHARE_IF_LONG if is_long else _ODD_SHARE
    return oddness(run) >= least and len(set(run[:_SAMPLE])) > min(len(run) // 3, 6)


def is_random(value: str) -> bool:
    """Whether the value as a whole looks like a key, a hash or a UUID."""
    head = value[:_SAMPLE]
    if len(head) < SHORTEST_RANDOM or not compiled(r"[\w+/=.~:|%-]+").fullmatch(head):
        return False
    runs = compiled("[A-Za-z0-9]+").findall(head)
    if found := compiled(UUID).search(head):
        return found[0] == head
    if any(len(run) > 19 and is_odd(run) for run in runs):
        if sum(len(run) > 3 and run.isalpha() and not is_odd(run) for run in runs) > 2:
            return False  # a name that ends in a hash, as a cache's key does
        return head.count("/") < 5 and not compiled(r"\.[a-z]{2,5}$").search(value[-6:])
    return 2 * sum(len(run) for run in runs if len(run) > 3 and is_odd(run)) > len(head)


def is_like_password(value: str) -> bool:
    """Whether it is random, or mixes letters with digits or signs as no name in code does."""
    head = value[:_SAMPLE]
    if is_random(value):
        return True
    if len(head) < 7 or compiled(_NOT_ONE_WORD).search(head):
        return False
    if compiled(_JOINED_WORDS).fullmatch(head):
        return False
    if _is_encoded_login(head) or (len(head) > 9 and head.isalpha() and oddness(head) > 0.65):
        return True
    return bool(compiled("[A-Za-z]").search(head) and compiled(r"\d|[!@#$%^&*]\w").search(head))


def _is_encoded_login(value: str) -> bool:
    """`user:password` in Base64, as Docker and npm keep it."""
    try:
        decoded = binascii.a2b_base64(value, strict_mode=True).decode("ascii")
    except ValueError:
        return False
    return ":" in decoded and decoded.isprintable()


@cache
def _common_pairs() -> frozenset[tuple[str, str]]:
    lower = [(entry[0], after) for entry in _FOLLOWERS.split() for after in entry[2:]]
    capitalised = [(first.upper(), second) for first, second in lower]
    upper = [(first.upper(), second.upper()) for first, second in lower]
    digits = [(first, second) for first in "0123456789" for second in "0123456789"]
    return frozenset(lower + capitalised + upper + digits)
