"""Secrets that their shape gives away: vendors' tokens and private keys."""

from thrice.producers.redact.values import Spans, compiled

_WORD_BYTES = bytes(
    b"w"[0] if bytes([byte]).isalnum() or byte in b"_-." else b" "[0] for byte in range(256)
)
PREFIXES = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "hf_", "npm_", "gsk_"),
    *("whsec_", "shpat_", "dop_v1_", "xai-", "k_live_", "k_test_", "pypi-", "aiza", "xox", "xapp-"),
    *("r8_", "gocspx-", "lsv2_", "ya29.", "sk-", "akia", "asia", "sg.", "eyj", "thrice_"),
)
# A token starts a word, or follows the "n" of an escaped line break.
_SHAPES = (
    r"(?<![A-Za-z0-9]{2})(?<![A-Za-mo-z0-9])(?:"
    r"(?:gh[pousr]_|hf_|npm_|gsk_|r8_|whsec_|shpat_|dop_v1_|xai-|thrice_)[A-Za-z0-9]{20,}+"
    r"|[sr]k_(?:live|test)_[A-Za-z0-9]{12,}+"
    r"|(?:github_pat_|glpat-|pypi-AgE|AIza|xox[abeprs]-|xapp-|GOCSPX-|lsv2_|ya29\.)[\w-]{16,}+"
    r"|sk-(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]++"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|SG\.[\w-]{16,40}+\.[\w-]{16,}+"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?)"
)
_PEM_MARK = r"-----(begin|end) [a-z0-9 ]{0,20}private key(?: block)?-----"
_PEM_GAP = r"(?>(?:\s|\\[nr]|\d{1,6}[?\t])*)"  # also escaped breaks and a viewer's line numbers
_PEM_ROW = r"[a-z0-9+/=]++(?>(?:\s|\\[nr])*)"
_PEM_LINE = (
    r"(?:(?:proc-type|dek-info|version|comment):[^\n\\]{0,200}+|[a-z0-9+/=]{16,}+"
    rf"|[a-z0-9+/=]++(?={_PEM_GAP}(?:-----|\[\.\.\.|$)))"
)
_PEM_BODY = rf"{_PEM_GAP}({_PEM_LINE}(?>(?:{_PEM_GAP}{_PEM_LINE})*))"


def tokens(text: str, lower: str) -> Spans:
    """Only long words need a look."""
    words = lower.encode().translate(_WORD_BYTES)
    end = 0
    while (start := words.find(b"w" * 20, end)) >= 0:
        end = words.find(b" ", start + 20)
        end = len(words) if end < 0 else end
        for found in compiled(_SHAPES).finditer(text[start:end]):
            yield start + found.start(), start + found.end()


def private_keys(text: str, lower: str) -> Spans:
    """The body of a PEM key, also when its first or its last line was cut off."""
    done = 0
    for mark in compiled(_PEM_MARK).finditer(lower):
        if mark[1] == "begin":
            body = compiled(_PEM_BODY).match(lower, mark.end())
            start, end = body.span(1) if body else (0, 0)
        else:
            start = end = mark.start()
            for row in reversed(list(compiled(_PEM_ROW).finditer(lower, done, end))):
                if row.end() != start or (start != end and len(row[0]) < 16):
                    break
                start = row.start()
        if end - start >= 16:
            yield start, end
        done = max(end, mark.end())
