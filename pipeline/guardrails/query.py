"""What an agent asks about: a task, a command about to run, or an error just seen."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from thrice.pipeline.detection.output import read_output
from thrice.pipeline.guardrails.invocation import Invocation, invocations
from thrice.pipeline.guardrails.purposes import intents, languages, with_purposes
from thrice.pipeline.text.concepts import concepts, names
from thrice.pipeline.text.words import is_english

MAX_QUERY = 20_000
_READ = 1000
_EMBEDDED = {"task": 400, "action": 160, "error": 240}
_MAX_KEYS = 48
_IMPORT = re.compile(r"\b(?:import |from |require\()['\"]?([\w@/-]{1,80})")


@dataclass(frozen=True)
class Query:
    kind: Literal["task", "action", "error"]
    text: str

    @cached_property
    def main_text(self) -> str:
        """The part of the text to match: an error's likeliest cause, or else its start."""
        if self.kind == "error":
            output = read_output(self.text)
            lines = output.exceptions or output.error_lines()
            return (lines[0] if lines else self.text.strip())[:_READ]
        return self.text.strip()[:_READ]

    @property
    def description(self) -> str:
        """The text to embed. The model's time grows with its length."""
        return self.main_text[: _EMBEDDED[self.kind]]

    @cached_property
    def calls(self) -> list[Invocation]:
        return invocations(self.text[:MAX_QUERY]) if self.kind == "action" else []

    @cached_property
    def topics(self) -> frozenset[str]:
        """Its concepts. For a command these come from the program and subcommand alone."""
        if self.kind == "action":
            return with_purposes(concepts(" ".join(call.head for call in self.calls)))
        return concepts(self.main_text)

    @cached_property
    def intents(self) -> set[str]:
        return intents(self.main_text)

    @cached_property
    def languages(self) -> set[str]:
        return languages(self.main_text)

    @cached_property
    def names(self) -> frozenset[str]:
        return names(self.main_text)

    @cached_property
    def imports(self) -> set[str]:
        """The modules that code in a command loads."""
        return {name.lower() for name in _IMPORT.findall(self.text[:MAX_QUERY])}

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.description)

    @property
    def keys(self) -> list[str]:
        """The exact terms to look up in the index."""
        programs = [name.lower() for call in self.calls for name in (call.program, *call.launchers)]
        imports = sorted(self.imports) if self.calls else []
        keys = [*programs, *imports, *sorted(self.names), *sorted(self.topics)]
        return list(dict.fromkeys(filter(None, keys)))[:_MAX_KEYS]
