"""Every finder of secrets, with the signs that call for it."""

from collections.abc import Callable, Iterable
from functools import partial

from thrice.producers.redact import (
    assignments,
    blocks,
    columns,
    commands,
    escapes,
    names,
    pairs,
    shapes,
    syntax,
)
from thrice.producers.redact.signs import Signs
from thrice.producers.redact.values import MARK, Spans

Finder = Callable[[str, str], Spans]


def _in_escaped(text: str, lower: str) -> Spans:
    if decoded := escapes.Decoded(text):
        chosen = SIGNS.finders(decoded.text.encode(errors="replace"))
        finders = [finder for finder in chosen if finder is not _in_escaped]
        yield from decoded.in_original(_found(decoded.text, finders))


SIGNS: Signs[Finder] = Signs(
    {
        **{partial(assignments.assigned, stem): [stem] for stem in names.STEMS},
        **{partial(commands.in_flags, program): [program] for program in commands.FLAGS},
        **{partial(shapes.tokens, sign): [sign] for sign in shapes.SHAPES},
        commands.on_input: commands.READERS,
        pairs.in_records: pairs.SIGNS,
        blocks.in_secret_data: blocks.SECRET_SIGNS,
        syntax.in_addresses: ("://",),
        syntax.in_driver_addresses: ("@tcp(", "@unix(", "oracle:"),
        syntax.in_webhooks: syntax.HOOK_SITES,
        syntax.in_named_webhooks: ("webhook",),
        syntax.in_bare_addresses: ("@",),
        syntax.in_logins: ("auth(", "login(", "credential(", "credentials("),
        commands.after_letters: (" -p ", " -t ", " -k "),
        syntax.in_queries: ("?sig=", "&sig=", "?key=", "&key=", "?code=", "&code=", "signature="),
        syntax.in_headers: ("authorization", "cookie:", "bearer "),
        syntax.in_sql: ("identified ", "password '"),
        syntax.in_other_scripts: syntax.PASSWORD_WORDS,
        syntax.in_netrc: ("password ",),
        syntax.in_pgpass: (":0000:", ":00000:", ":*:"),
        syntax.in_password_hashes: ("$0", "$apr0$", "$y$", "$argon0", "$scrypt$"),
        syntax.in_tables: columns.signs(syntax.COLUMNS),
        syntax.in_inserts: [columns.INSERT_SIGN],
        syntax.in_typed_fields: syntax.TYPING,
        shapes.private_keys: ("private key",),
        _in_escaped: escapes.SIGNS,
    }
)


def secrets(text: str) -> list[tuple[int, int]]:
    chosen = SIGNS.finders(text.encode(errors="replace"))
    return _found(text, chosen) if chosen else []


def _found(text: str, chosen: Iterable[Finder]) -> list[tuple[int, int]]:
    # Lower-casing can change the length of text in other scripts; going by ASCII keeps positions.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").lower().decode()
    spans = (span for finder in chosen for span in finder(text, lower))
    return [(a, b) for a, b in spans if a < b and not text.startswith(MARK, a, b)]
