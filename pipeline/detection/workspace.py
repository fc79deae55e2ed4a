"""What an agent has written in an episode, which tells its own scripts from the project's."""

import re

from msgspec import Struct

from thrice.pipeline.parsing.calls import INLINE, Call, Draft

_NAMES = 16
_TEXTS = 2
_TEXT_LENGTH = 2500
_TOP_FRAME = re.compile(r", line (\d{1,6}), in <module>")
_SCRATCH = re.compile(
    r"(?:repro(?:duce|duction)?|scratch|tmp|temp|debug|poc)[\d_.-]|\w{1,40}_(?:fix|issue|bug)\b"
)


def is_scratch(name: str) -> bool:
    """Whether a file's name says that it was made for one task."""
    return _SCRATCH.match(name) is not None


class Workspace(Struct, omit_defaults=True):
    edited: bool = False
    names: list[str] = []
    """The files that it wrote whole, most recent last."""
    texts: dict[str, str] = {}
    """The start of the last few of them."""

    def note(self, draft: Draft) -> None:
        self.edited = self.edited or draft.name != INLINE
        if not draft.whole:
            return
        if draft.name not in self.names:
            self.names = [*self.names[1 - _NAMES :], draft.name[:80]]
        self.texts.pop(draft.name, None)
        self.texts[draft.name[:80]] = draft.text[:_TEXT_LENGTH]
        if len(self.texts) > _TEXTS:
            del self.texts[next(iter(self.texts))]

    def own_script(self, call: Call) -> str:
        """The name of the agent's own code, if the call runs some."""
        if call.kind == "code":
            return INLINE
        for command in reversed(call.commands):
            if command.role == "run":
                if command.body:
                    return INLINE
                script = command.script
                if script and (script in self.names or is_scratch(script)):
                    return script
        return ""

    def reached(self, script: str, output: str) -> tuple[str, str]:
        """What had been written when a call failed, and the line at which `script` stopped."""
        if not script:
            return "\n".join(self.texts.values())[-_TEXT_LENGTH:], ""
        text = self.texts.get(script, "")
        frame = _TOP_FRAME.match(output.partition(script + '"')[2][:40])
        lines = text.split("\n")
        stop = int(frame[1]) if frame else 0
        line = lines[stop - 1].strip() if 0 < stop <= len(lines) else ""
        return text, line[:200]
