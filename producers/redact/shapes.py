"""Secrets that their shape gives away: vendors' tokens and private keys.

Most of the prefixes are those that gitleaks lists.
"""

import re
from functools import cache

from thrice.producers.redact.randomness import is_odd
from thrice.producers.redact.values import Spans, compiled

# No ordinary word begins as these tokens do.
PREFIXES = tuple(
    """ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt-
    glagent- gloas- glsoat- GR1348941 gsk_ whsec_ shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_
    dor_v1_ sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ pypi-Ag AIza xoxa- xoxb- xoxe-
    xoxe. xoxo- xoxp- xoxr- xoxs- xapp- GOCSPX- lsv2_ ya29. sb_secret_ sbp_ ops_eyJ AGE-SECRET-KEY-
    AKCp cmVmdGtu ATATT ATCTT ATBB bedrock-api-key- CLOJARS_ dp.pt. dp.st. dp.sa. dp.ct. dt0c01.
    duffel_test_ duffel_live_ EZAK EZTK FLWSECK fio-u- eyJrIjoi glc_ glsa_ HRKU- ZXlKaGJHY2lP
    lin_api_ ntn_ sha256~ pplx- pscale_tkn_ pscale_pw_ pscale_oauth_ PMAK- pnu_ rdme_ rubygems_
    tk-us- xkeysib- xsmtpsib- sntrys_ sntryu_ shippo_live_ shippo_test_ sgp_ sq0atp- sq0csp- hvs.
    hvb. hvr. dckr_pat_ dckr_oat_ tskey- nvapi- tvly- pcsk_ figd_ nfp_ NRAK- bkua_ CCIPAT_ phx_
    sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1- LS0tLS1CRUdJTiBSU0EgUFJJVkFURS p8e-
    LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBFQyBQUklWQVRF LS0tLS1CRUdJTiBPUEVOU1NI""".split()  # noqa: SIM905
)
# Names in code may begin as these do, so a long run of letters and digits has to follow.
_SHORT_PREFIXES = tuple(
    """hf_ npm_ r8_ xai- thrice_ sk_ key- pul- ico- api_org_ API- secret_ fo1_ fm2_ fm1r_ rnd_
    fc- fw_ csk- pa- napi_ vcp_ hvs_ pat_ sat. pat. atlasv1. v1.0-""".split()  # noqa: SIM905
)
_BODY = r"[\w+/=-]{12,}+(?>(?:\.[\w-]{8,}+)*)"
_RUN = r"(?=[A-Za-z0-9]{20})(?=(?P<humps>[A-Za-z][a-z]++(?:[A-Z][a-z]++){2,9}\b)|)"
_NAME = r"[a-z]++_[a-z_]*+\b|[A-Z]++_[A-Z_]*+\b"
_AFTER_PREFIX = {
    **dict.fromkeys(PREFIXES, f"(?!{_NAME}){_BODY}"),
    **dict.fromkeys(_SHORT_PREFIXES, _RUN + _BODY),
    **dict.fromkeys(("AKIA", "ASIA", "ABIA", "ACCA"), r"[A-Z0-9]{16}\b"),
    "sk-": r"(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]++",
    "LTAI": r"[A-Za-z0-9]{16,20}\b",
    "dapi": r"[a-f0-9]{32}\b",
    "EAA": r"[A-Z][\w-]{40,}+",
    "ABSK": r"[\w+/=]{40,}+",
    "oy2": r"[a-z0-9]{43}\b",
    "re_": r"(?![a-z_]{20})[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}+",
    "pat-": r"[a-z]{2}\d-[a-f0-9-]{36}",
    "eyJ": r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?",
    "SG.": r"[\w-]{16,40}+\.[\w-]{16,}+",
    "A3-": r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}+){4,5}",
}
# Under a sign that every such token has: how it starts, and an expression for the rest.
SHAPES = {
    **{prefix: (prefix, rest) for prefix, rest in _AFTER_PREFIX.items()},
    **{f"SK{digit}": ("SK", r"[a-f0-9]{32}\b") for digit in "0abcdef"},
    "-us0": ("", r"[a-f0-9]{32}-us\d\d?"),
    "0:AA": ("", r"\d{8,10}:AA[\w-]{30,}+"),
    "0Q~": ("", r"[\w~.]{3}\dQ~[\w~.-]{30,}+"),
    "+ASt": ("", r"[\w+/]{76}\+ASt[\w+/]{6}=="),
}
_PEM_BOUNDARY = r"-----(begin|end) [a-z0-9 ]{0,20}private key(?: block)?-----"
_PEM_GAP = r"(?>(?:\s|\\[nr]|\d{1,6}[?\t])*)"  # also escaped breaks and a viewer's line numbers
_PEM_ROW = r"[a-z0-9+/=]++(?>(?:\s|\\[nr])*)"
_PEM_LINE = (
    r"(?:(?:proc-type|dek-info|version|comment):[^\n\\]{0,200}+|[a-z0-9+/=]{16,}+"
    rf"|[a-z0-9+/=]++(?={_PEM_GAP}(?:-----|\[\.\.\.|$)))"
)
_PEM_BODY = rf"{_PEM_GAP}({_PEM_LINE}(?>(?:{_PEM_GAP}{_PEM_LINE})*))"


def tokens(sign: str, text: str, lower: str) -> Spans:
    for found in _shape(sign).finditer(text):
        if not found.lastgroup or is_odd(found["humps"]):  # else it is a name in camel case
            yield found.span()


@cache
def _shape(sign: str) -> re.Pattern[str]:
    """A token starts a word, or follows an escaped line break.

    That is checked after the prefix, since a search for an expression's first letters is quick.
    """
    head, rest = SHAPES[sign]
    head = re.escape(head)
    return re.compile(rf"{head}(?:(?<![A-Za-z0-9]{head})|(?<=\\[nt]{head})){rest}")


def private_keys(text: str, lower: str) -> Spans:
    """The body of a PEM key, also when its first or its last line was cut off."""
    done = 0
    for boundary in compiled(_PEM_BOUNDARY).finditer(lower):
        if boundary[1] == "begin":
            body = compiled(_PEM_BODY).match(lower, boundary.end())
            start, end = body.span(1) if body else (0, 0)
        else:
            start = end = boundary.start()
            for row in reversed(list(compiled(_PEM_ROW).finditer(lower, done, end))):
                if row.end() != start or (start != end and len(row[0]) < 16):
                    break
                start = row.start()
        if end - start >= 16:
            yield start, end
        done = max(end, boundary.end())
