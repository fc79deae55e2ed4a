"""`forget --text` refuses a string that stored data needs, and no other."""

import re
from pathlib import Path

import pytest

from thrice.pipeline import detection
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.safety.scrub import PLACEHOLDER, Scrubber
from thrice.workers.maintenance.reserved_words import reserved_words


@pytest.mark.parametrize(
    "word",
    [
        *("exit_code", "interrupted", "RETRY_EXCEEDED", "customer"),  # events
        *("fingerprint", "ngerprin", "below_threshold", "recovery", "permission"),  # patterns
        *("stopped_at", "goal_errors", "background"),  # an episode's state
        *("pasted_red", "committed", "next_checkpoint", "observation"),  # turns and examples
        *("failures_dir", "target_file", "from_file", "agents-md"),  # settings
        *("baseline", "learned_with", "stop enforcing"),  # the archive's copies
        *("unknown option", "reformatting hook", "its line was deleted by hand"),
        *("<!-- thrice:record", "**Cumulative:**", "thrice:candidates", "[FORGOTTEN]"),
    ],
)
def test_a_name_or_a_fixed_value_is_refused(word):
    with pytest.raises(InvalidRequest, match="own formats"):
        Scrubber(word, reserved_words())


@pytest.mark.parametrize("word", ["password", "kubernetes", "Haldane, 1945", "format1_leads"])
def test_a_word_that_is_only_in_the_source_can_be_forgotten(word):
    assert Scrubber(word, reserved_words()).text(f"a {word}") == f"a {PLACEHOLDER}"


def test_a_string_that_starts_like_a_field_leaves_the_field():
    scrubber = Scrubber("below_threshold-Xk29Lq81", reserved_words())
    assert scrubber.value(["below_threshold", "below_threshold-Xk29Lq81"]) == [
        "below_threshold",
        PLACEHOLDER,
    ]


def test_every_diagnosis_in_the_code_is_reserved():
    source = "".join(path.read_text() for path in Path(detection.__path__[0]).glob("*.py"))
    named = r'(?:_by_line\(|Diagnosis\(|_unless_setup\(|name=|diagnosis=)"([a-z -]+)"'
    names = set(re.findall(named, source))
    assert "own script" in names
    assert names <= set(reserved_words().split("\n"))
