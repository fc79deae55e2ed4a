"""Secrets that their place gives away: in an address, a header, SQL or a file of passwords."""

import re
from collections.abc import Iterator

from thrice.producers.redact import columns, names
from thrice.producers.redact.randomness import is_like_password
from thrice.producers.redact.values import Spans, compiled, is_value, matching, unescaped

_URL_PASSWORD = r"""://[^\s:/"'<>]{0,200}+:(?!\d+[/?])((?:(?!://)[^\s"'<>]){1,256})@"""
_URL_USER = r"://([\w.%~+-]{7,256}+)(?::[\w-]{0,20}+)?@"
_DRIVER_PASSWORD = r"""(?<![\w.-])[\w.-]{1,64}+:(?!//)([^\s"'<>]{1,128}?)@(?:tcp|unix)\("""
_ORACLE_PASSWORD = r"""oracle:\w{1,8}:\w{1,64}/([^\s"'@]{1,128}+)@"""
_BARE_PASSWORD = r"""(?<![^\s"'=])\w{1,64}+:([^\s"'/@]{7,128}+)@(?:/|[\w.-]{1,200}+:\d)"""
_NAMED_HOOK = r"""webhook\w{0,20}+\\?["']? ?[:=] ?\\?["']?https?://[\w.:-]{1,200}+/([^\s"'\\]++)"""
_HOST_AND_PATH = r"""([\w.:-]{1,200}+)/([^\s"'`<>)\\]*+)"""
_ADDRESS_STARTS = ("://", r"hooks\.(?<![\w./-]hooks\.)")
_TYPED = r"""\.(?:fill|type|send_?keys|presssequentially)\(\\?["']([^"'\\\n]{4,200}+)\\?["']\)"""
TYPING = (".fill(", ".type(", "send_keys(", "sendkeys(", "presssequentially(")
_HEADER = (
    r"""authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}f?\\?["']?"""
    r"(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|ssws|splunk|oauth) ([\w.~+/=:-]{4,}+)"
)
_LOGIN_CALL = r"""(?:auth|login|credentials?)\(\\?["'][^"'\n]{1,80}+["'], ?\\?["']([^"'\\\n]++)"""
_COOKIE = r"""cookie: ?([\w.-]{1,80}+=[^\n"'\\]++)"""
_BEARER = r"bearer (?![a-z_.-]{1,23}+(?![\w~+/=]))([\w.~+/=-]{8,}+)"
_SQL_TEXT = r"'((?>(?:[^'\n]|''){1,200}))'"
_SQL_PASSWORD = (
    rf"(?:identified (?:with \w{{1,40}} )?by|(?:with|login|encrypted) password) {_SQL_TEXT}"
)
_SQL_BARE = r"""identified by "?([^\s'";]{1,100}+)"?\s?;"""
_SIGNED_URL = r"(?:[?&](?:sig|key|code)|[?&-]signature)=([\w%+/=-]{16,}+)"
_NETRC = (
    r"(?:(?:machine|login(?= \S{1,200}+\s*?\n))\s{1,20}\S{1,200}+|default)"
    r"(?:\s{1,20}(?:login|account|port)\s{1,20}\S{1,200}+)"
    r"""{0,3}\s{1,20}password[ \t]{1,20}"?([^\s"'\\]++)"""
)
_PGPASS = (
    r"""(?m)(?:^|(?<=[\s"']))(?:[a-z*][\w.*-]{0,200}+|[\d.]{7,15}+):(?:\d{4,5}|\*)"""
    r""":(?:[a-z_][\w-]{0,63}+|\*):(?:[a-z_][\w.@-]{0,63}+|\*):([^\s"']{1,200}+)"""
    r"""(?=["'\r\n]|$| [>\r\n]| $)"""
)
_PASSWORD_HASH = r"\$(?:2[abxy]|apr1|[156y]|argon2i?d?|scrypt)\$([\w./$=,+-]{20,}+)"
PASSWORD_WORDS = ("密码", "密碼", "密钥", "パスワード", "비밀번호")
COLUMNS = ("password", "secret", "token", "api_key", "access key")
_KEYED_SITES = ("api.telegram.org", "maker.ifttt.com", "hc-ping.com", "infura.io", "g.alchemy.com")
HOOK_SITES = ("hooks.", "hook.", "hook/", "hooks/", "hookb2", "/deploy/", *_KEYED_SITES)
_HOOK_HOST = r"(?:^|\.)(?:web)?hooks?\."
_HOOK_ROUTE = r"(?i)(?<![a-z])(?:(?:web)?hook(?:s|b2)?|integrations/deploy)/"


def in_addresses(text: str, lower: str) -> Spans:
    """A password, or a key in the user's place, as in a Sentry DSN."""
    if "@" in lower:
        yield from matching(_URL_PASSWORD, lower)
        yield from (s for s in matching(_URL_USER, text) if is_like_password(text[slice(*s)]))


def in_driver_addresses(text: str, lower: str) -> Spans:
    yield from matching(_DRIVER_PASSWORD, lower)
    yield from matching(_ORACLE_PASSWORD, lower)


def in_bare_addresses(text: str, lower: str) -> Spans:
    """`user:password@host:port`, with no scheme before it."""
    for at in compiled(r"@(?:/|[\w.-]{1,200}+:\d)").finditer(text):
        found = compiled(_BARE_PASSWORD).search(text, max(0, at.start() - 200), at.end())
        if found and is_like_password(found[1]):
            yield found.span(1)


def in_logins(text: str, lower: str) -> Spans:
    """`login("user", "password")` and its like."""
    return (s for s in matching(_LOGIN_CALL, lower) if is_like_password(text[slice(*s)]))


def in_typed_fields(text: str, lower: str) -> Spans:
    """What a browser is told to type, as in `getByLabel("Password").fill("...")`."""
    for start, end in matching(_TYPED, lower):
        field = compiled(r"[\n;]|\\n").split(text[max(0, start - 120) : start])[-1]
        if any(map(names.names_secret, compiled(r"""\w++(?=\\?["'/\]])""").findall(field))):
            yield start, end


def in_webhooks(text: str, lower: str) -> Spans:
    """Whoever has the address may post. It goes from its first part that is no word."""
    for address in _addresses(text):
        host, path = address[1].lower(), address[2]
        is_hook = host.endswith(_KEYED_SITES) or compiled(_HOOK_HOST).search(host)
        hook = None if is_hook else compiled(_HOOK_ROUTE).search(path)
        if not (is_hook or hook):
            continue
        parts = list(compiled(r"[^/?]+").finditer(path, hook.end() if hook else 0))
        if any(_is_key(part[0], bool(is_hook)) for part in parts):
            first = next((part for part in parts if not _is_route(part[0])), parts[-1])
            yield address.start(2) + first.start(), address.start(2) + len(path.rstrip(".,;:"))


def _addresses(text: str) -> Iterator[re.Match[str]]:
    """Those with a scheme, and those of a host named `hooks`. Plain text is quick to search for."""
    for start in _ADDRESS_STARTS:
        at = 0
        while found := compiled(start).search(text, at):
            at = found.end()
            if address := compiled(_HOST_AND_PATH).match(
                text, at if start == "://" else found.start()
            ):
                at = address.end()
                yield address


def in_named_webhooks(text: str, lower: str) -> Spans:
    for start, end in matching(_NAMED_HOOK, lower):
        if any(_is_key(part, False) for part in text[start:end].split("/")):
            yield start, end


def _is_key(part: str, is_hook_site: bool) -> bool:
    if is_like_password(part) and (is_hook_site or (len(part) > 9 and "=" not in part)):
        return True
    return (len(part) > 19 and part.isalnum()) or (is_hook_site and part.isdigit())


def _is_route(part: str) -> bool:
    return len(part) < 16 and bool(compiled(r"[a-z_-]+\d?").fullmatch(part))


def in_queries(text: str, lower: str) -> Spans:
    return matching(_SIGNED_URL, lower)


def in_headers(text: str, lower: str) -> Spans:
    yield from matching(_HEADER, lower)
    yield from matching(_COOKIE, lower)
    yield from matching(_BEARER, lower)


def in_sql(text: str, lower: str) -> Spans:
    yield from matching(_SQL_PASSWORD, lower)
    yield from matching(_SQL_BARE, lower)
    yield from matching(f"PASSWORD {_SQL_TEXT}", text)


def in_other_scripts(text: str, lower: str) -> Spans:
    label = f"(?:{'|'.join(PASSWORD_WORDS)})"
    found = matching(label + r"""["']? ?[:：=是为は는]\s?["']?([!#-&(-~]{6,200}+)""", text)
    return (span for span in found if is_like_password(text[slice(*span)]))


def in_netrc(text: str, lower: str) -> Spans:
    if "password" in lower:
        for found in compiled(_NETRC).finditer(unescaped(lower)):
            if is_value(found[1]) and ("login" in found[0] or "." in found[0].split()[1]):
                yield found.span(1)


def in_pgpass(text: str, lower: str) -> Spans:
    return matching(_PGPASS, unescaped(lower))


def in_password_hashes(text: str, lower: str) -> Spans:
    return matching(_PASSWORD_HASH, lower)


def in_inserts(text: str, lower: str) -> Spans:
    cells = columns.inserted(text, lower)
    return ((start, end) for name, start, end in cells if names.holds_secret(name, text[start:end]))


def in_tables(text: str, lower: str) -> Spans:
    for name, start, end in columns.cells(text, lower, COLUMNS, names.names_secret):
        value = text[start:end]
        is_word = name.lower().endswith("password") and value.isalnum() and len(value) > 5
        if is_value(value) and (is_word or is_like_password(value)):
            yield start, end
