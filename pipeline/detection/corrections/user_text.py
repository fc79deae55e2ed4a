"""A person's own words: what they typed, without the code, logs and documents that they pasted.

`harness_text.typed_text` decides what was typed, here as in the readers and the hooks.
"""

import re

from thrice.pipeline.safety.screen import is_own_text
from thrice.producers.events.harness_text import typed_text

MAX_LENGTH = 1200
"""People object at the start of a message. What follows is the next task, or a paste."""

_OPENING_TAG = re.compile(r"^[ \t]*<([A-Za-z][\w-]{0,60})(?: [^<>\n]{0,200})?>", re.MULTILINE)
_INLINE_TAG = re.compile(r"<([a-z]{1,30}(?:[-_][a-z]{1,30}){1,4})>")
_HOOK_TEXT = re.compile(r"^\[thrice\].*(?:\n.+)*", re.MULTILINE)
_PASTE = re.compile(
    r'(```|""")(?s:.*?)(?:\1|\Z)|^(?:>|\$ |\t| {4}| *\d{1,6} ?[+|→-]).*',
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"\[(?:Request interrupted|Image|Pasted)[^\]\n]{0,80}\]")
_PASTED_DOCUMENT = re.compile(
    r"\A(?:#{1,3} .*\n|---\n|[{\[]\s*[\"{]|Contents of \S+|Implement the following plan"
    r"|Traceback \(|exitcode: )"
)
_RULE_ROW = re.compile(r"\b\d{1,6}x repeat\b")
_PASTE_SIGNS = ("\n", "```", '"""')


def user_text(text: str) -> str:
    """The person's own words; empty if there are none."""
    text = typed_text(_PLACEHOLDER.sub("", text.replace("\r\n", "\n").lstrip("\ufeff")))
    if "<" in text:
        text = _without_elements(text, _OPENING_TAG, unclosed_too=True)
        text = _without_elements(text, _INLINE_TAG, unclosed_too=False)
    text = (_HOOK_TEXT.sub("", text) if "[thrice]" in text else text).strip()
    quotes_a_rule = "x repeat" in text and _RULE_ROW.search(text)
    if quotes_a_rule or is_own_text(text) or _PASTED_DOCUMENT.match(text):
        return ""
    if any(sign in text for sign in _PASTE_SIGNS) or _PASTE.match(text):
        text = _PASTE.sub("", text).strip()
    return text[:MAX_LENGTH].replace("’", "'")


def _without_elements(text: str, tags: re.Pattern[str], *, unclosed_too: bool) -> str:
    """Agents wrap notifications, reminders and files in tags, which a cut may leave open."""
    kept, position = [], 0
    for tag in tags.finditer(text):
        if tag.start() < position:
            continue
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        if end >= 0 or (unclosed_too and not tag[1].isalnum()):
            kept.append(text[position : tag.start()])
            position = end + len(closing) if end >= 0 else len(text)
    return "".join([*kept, text[position:]])
