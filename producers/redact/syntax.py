"""Secrets that their place gives away: in an address, a header, SQL or a client's flags."""

from thrice.producers.redact.values import VALUE, Spans, compiled, is_value, matching

_URL_PASSWORD = r"""://[^\s:/"'<>]{0,200}+:(?!\d+[/?])((?:(?!://)[^\s"'<>]){1,256})@"""
_HEADER = (
    r"""authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}f?\\?["']?"""
    r"(?:bearer|basic|token|bot|apikey|negotiate) ([\w.~+/=:-]{4,}+)"
)
_COOKIE = r"""cookie: ?([\w.-]{1,80}+=[^\n"'\\]++)"""
_BEARER = r"bearer (?![a-z_.-]{1,23}+(?![\w~+/=]))([\w.~+/=-]{8,}+)"
_SQL_PASSWORD = r"identified (?:with \w{1,40} )?by '((?>(?:[^'\n]|''){1,200}))'"
_SIGNED_URL = r"(?:[?&](?:sig|key)|[?&-]signature)=([\w%+/=-]{16,}+)"
CLIENT_FLAGS = {
    "mysql": r" -p",
    "mariadb": r" -p",
    "curl": r" (?:-u ?|--user[ =])",
    "redis-cli": r" -a ",
    "sshpass": r"(?<=sshpass) -p ?",
    " login ": r" -p ",
    "mongo": r" -p (?![\d:]+\s)",
}


def in_addresses(text: str, lower: str) -> Spans:
    if "@" in lower:
        yield from matching(_URL_PASSWORD, lower)


def in_queries(text: str, lower: str) -> Spans:
    return matching(_SIGNED_URL, lower)


def in_headers(text: str, lower: str) -> Spans:
    yield from matching(_HEADER, lower)
    yield from matching(_COOKIE, lower)
    yield from matching(_BEARER, lower)


def in_sql(text: str, lower: str) -> Spans:
    yield from matching(_SQL_PASSWORD, lower)
    yield from matching(r"PASSWORD '((?>(?:[^'\n]|''){1,200}))'", text)


def in_flags(text: str, lower: str) -> Spans:
    """Short flags that mean a password only after a certain program, as in `mysql -pSECRET`."""
    for program, flags in CLIENT_FLAGS.items():
        if program not in text:
            continue
        for command in compiled(program + r"(?>(?:[^\n|;&\\]|\\\n?)*)&?\S*+").finditer(text):
            for flag in compiled(flags + VALUE).finditer(text, *command.span()):
                group = flag.lastindex or 0
                start, end = flag.span(group)
                if program == "curl":
                    start += flag[group].find(":") + 1 or len(flag[group])
                if is_value(text[start:end]):
                    yield start, end
