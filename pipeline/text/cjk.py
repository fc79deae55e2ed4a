"""Chinese and Japanese, which have no spaces, and which the embedding model does not know."""

import re
from functools import lru_cache

from thrice.pipeline.text.words import terms

_SCRIPT = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
_FUNCTION_WORDS = re.compile(
    r"[幫帮]我|[跟給给]我|我[們们]?|[記记]得|麻[煩烦]|[順顺]便|一下(?!步)|一[個个併并起]|[這这那][個个些]?"
    r"|然[後后]|以[後后]|每次|[總总]是|永[遠远]|一律|可以|不要|不用|[別别]忘[了記记]?|需要|必[須须]"
    r"|今後|必ず|常に|絶対|毎回|忘れ|お願い|下さい"
    r"|[請请你也要的了把再先吧嗎吗呢啊都還还和與与就別别]|[\u3040-\u309f]"
)
_PIECE = re.compile(
    r"(?P<han>[\u4e00-\u9fff]+)|(?P<kana>[\u30a0-\u30ff]+)|[A-Za-z][\w.-]*", re.ASCII
)
_NEGATION = re.compile(r"不|[別别](?!忘)|勿|禁止|ないで|ではなく|じゃなく|使わず|ダメ|だめ")
_LATIN = re.compile(r"[A-Za-z][\w.-]*", re.ASCII)


def is_cjk(text: str) -> bool:
    return not text.isascii() and _SCRIPT.search(text) is not None


@lru_cache(maxsize=4096)
def cjk_terms(text: str) -> tuple[str, ...]:
    """The text's terms. Most words have two characters, so runs are cut into pairs."""
    found: list[str] = []
    for piece in _PIECE.finditer(_FUNCTION_WORDS.sub(" ", text)):
        if run := piece["han"]:
            found += [run[at : at + 2] for at in range(0, len(run) - 1, 2)]
            found += [run[-2:]] * (len(run) % 2)
        else:
            found += [piece["kana"]] if piece["kana"] else terms(piece[0])
    return tuple(found)


def is_negative(text: str) -> bool:
    return _NEGATION.search(text) is not None


def say_the_same(a: str, b: str) -> bool:
    """Whether both have the same names in order, the same negation, and mostly the same words."""
    if _LATIN.findall(a.lower()) != _LATIN.findall(b.lower()) or is_negative(a) != is_negative(b):
        return False
    one, other = ({term for term in cjk_terms(text) if len(term) > 1} for text in (a, b))
    fewer, more = sorted((one, other), key=len)
    return len(fewer) > 1 and fewer <= more and len(more) <= len(fewer) + 1
