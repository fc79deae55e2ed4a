"""E-mail addresses, and not the remotes, logins, packages and files that are written like them."""

from thrice.producers.redact.values import Spans, compiled

_LETTER = "a-zA-Z0-9À-ÖØ-öø-ɏа-яА-Я"
_DOMAIN = (
    rf"((?:[{_LETTER}][{_LETTER}-]{{0,62}}+\.){{1,8}})([A-Za-z]{{2,24}}+)"
    r"(?![a-zA-Z0-9_]|(?<!com)(?<!org)\()"
)
# Read backwards from the "@". In grep's `12-@app.route`, a hyphen stands right before it.
_LOCAL = rf"[{_LETTER}_+](?>(?:[{_LETTER}_.+-]|'(?=[OoDd](?![a-z])))*)"
_NOT_PEOPLE = ("git", "hg", "noreply", "no-reply")
_NOT_DOMAINS = frozenset(
    """png jpg jpeg gif svg webp ico avif js jsx ts tsx mjs cjs css scss html json yml yaml toml md
    py rb rs go sh txt log lock patch diff tgz gz zip tar whl jar wasm map pdf xml csv service
    socket timer target mount slice scope beta alpha rc latest next canary snapshot final
    release""".split()  # noqa: SIM905
)
_LOGIN = r"\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: +-\w+(?: +[^\s@-]\S*+)?){0,9} +['\"]?$"


def emails(text: str, lower: str) -> Spans:
    for found in compiled("@" + _DOMAIN).finditer(text):
        before = text[max(0, found.start() - 200) : found.start()]
        if not (backwards := compiled(_LOCAL).match(before[:-65:-1])):
            continue
        local = backwards[0][::-1].lstrip(".+-")
        if before.endswith("\\" + local) and local.startswith(("n", "t", "r")):
            local = local[1:]
        before, after = before[: len(before) - len(local)], text[found.end() : found.end() + 80]
        if _is_address(local, found[1], found[2]) and not _is_login(before, after):
            yield found.start() - len(local), found.end()


def _is_address(local: str, domain: str, top: str) -> bool:
    if not local or local.lower() in _NOT_PEOPLE or top.lower() in _NOT_DOMAINS:
        return False
    is_version = compiled(r"v?\d+\.(?:\d|x\.)").match(domain)
    return not is_version and domain not in ("self.", "np.", "torch.", "openssh.")


def _is_login(before: str, after: str) -> bool:
    """As in `ssh://ana@host`, `ssh ana@host` and `ana@host:team/shop.git`."""
    return bool(
        compiled(r":(?:[~/]|[\w.-]+(?:/|\.git))").match(after)
        or ("://" in before and compiled(r"://(?:[^\s/\"',]*+(?<=:))?$").search(before))
        or compiled(_LOGIN).search(before)
    )
