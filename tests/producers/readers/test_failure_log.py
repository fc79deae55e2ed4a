from datetime import datetime

import pytest

from thrice.producers.readers.failure_log import is_failure_log, read_failure_log

JOURNAL = """\
# 2026-05-04 Failure Records

## 09:05 - [CORRECTION] Used npm

- **Type:** CORRECTION
- **Situation:** Adding a package
- **Cause:** The project uses pnpm
- **Lesson:** Use pnpm
- **Cumulative:** 1st occurrence
"""
ERRORS = """\
# Errors

## [ERR-20260302-K2P] make migrate

**Logged**: 2026-03-02T10:00:00Z
**Status**: pending

### Summary
The Makefile has no migrate target.

### Error
```
## [ERR-20260302-XXX] quoted
---
```

### Suggested Fix
Run `alembic upgrade head`.

### Metadata
- Recurrence-Count: 2

---
## [FEAT-20260302-001] a wish

## [LRN-20260303-001] correction

### Summary
Dates are shown in UTC.
"""


def read(tmp_path, text, name="2026-05-04.md", encoding="utf-8"):
    path = tmp_path / name
    path.write_text(text, encoding)
    assert is_failure_log(path)
    return list(read_failure_log(path))


def test_an_entry_becomes_a_failure_event(tmp_path):
    (event,) = read(tmp_path, JOURNAL)
    assert event == {
        "kind": "failure",
        "id": event["id"],
        "time": datetime(2026, 5, 4, 9, 5).timestamp(),
        "type": "CORRECTION",
        "title": "Used npm",
        "situation": "Adding a package",
        "cause": "The project uses pnpm",
        "lesson": "Use pnpm",
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("09:05", "9:05"),
        ("09:05", "9:05 AM"),
        ("09:05", "09:05:30 KST"),
        (" - [", " – ["),
        (" - [", " ["),
        ("[CORRECTION]", "[correction]"),
        ("[CORRECTION] ", ""),
        (":**", "**:"),
        ("**", ""),
        ("- **", "* **"),
        ("- **Cause", "\x1b[32m- **Cause"),
        ("Cause", "원인"),
        ("Lesson", "교훈"),
        ("uses pnpm", "uses\n  pnpm"),
        ("**Cause:** ", "**Cause:**\n"),
        ("\n", "  \r\n"),
        ("- **Lesson", "- **Severity:** high\n- **Lesson"),
        ("occurrence\n", "occurrence\n```\n## 10:00 - [ERROR] quoted\n```\n## Notes\nNone.\n"),
    ],
)
def test_an_entry_reads_the_same_however_it_is_typed(tmp_path, old, new):
    assert read(tmp_path, JOURNAL.replace(old, new)) == read(tmp_path, JOURNAL)


def test_an_entry_is_the_same_in_another_file_or_encoding(tmp_path):
    assert read(tmp_path, JOURNAL, "copy.md", "utf-16") == read(tmp_path, JOURNAL)


def test_entries_with_no_cause_stay_apart_and_twins_both_count(tmp_path):
    events = read(tmp_path, "## 10:00 - [OOPS] One\n" + "## 10:00 - [ERROR] Two\n" * 2)
    assert [(event["type"], event["cause"]) for event in events] == [
        ("ERROR", "One"),
        ("ERROR", "Two"),
        ("ERROR", "Two"),
    ]
    assert len({event["id"] for event in events}) == 3


def test_a_learnings_log_gives_an_event_for_each_recurrence(tmp_path):
    events = read(tmp_path, ERRORS, "ERRORS.md")
    assert [(event["type"], event["cause"], event["lesson"]) for event in events] == [
        *[("ERROR", "The Makefile has no migrate target.", "Run `alembic upgrade head`.")] * 2,
        ("CORRECTION", "Dates are shown in UTC.", ""),
    ]
    later = read(tmp_path, ERRORS.replace("Count: 2", "Count: 5"), "ERRORS.md")
    assert len({event["id"] for event in later} - {event["id"] for event in events}) == 3


@pytest.mark.parametrize("text", ["# Guide\n\n## [ERROR] handling\n", '{"kind": "task"}\n'])
def test_other_files_are_not_taken_for_logs(tmp_path, text):
    (tmp_path / "other.md").write_text(text)
    assert not is_failure_log(tmp_path / "other.md")
