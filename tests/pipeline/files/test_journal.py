import subprocess

import pytest

from tests.pipeline.files.samples import NOON, record
from thrice.pipeline.files.journal import journal
from thrice.producers.readers.failure_log import read_failure_log

RECORDS = [(record("the disk is full", n, lesson="Prune the cache"), n + 1) for n in range(3)]
BY_HAND = "\n## 9:05 - [CORRECTION] Wrong tool\n- **Cause:** used npm"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "memory/failures"


@pytest.fixture
def day(folder):
    return folder / "2026-05-04.md"


def test_a_record_has_the_documented_shape(folder, day):
    journal.append(folder, RECORDS[1:2])
    title, _, heading, mark, _, *fields = day.read_text().splitlines()
    assert title == "# 2026-05-04 Failure Records"
    assert heading == "## 12:00 - [ERROR] the disk is full"
    assert RECORDS[1][0].id in mark
    assert fields == [
        "- **Type:** ERROR",
        "- **Cause:** the disk is full",
        "- **Lesson:** Prune the cache",
        "- **Cumulative:** 2nd occurrence",
    ]


def test_each_record_is_written_once_even_after_archiving(folder, day):
    journal.append(folder, RECORDS[:2])
    journal.append(folder, RECORDS + RECORDS)
    assert day.read_text().count("\n## ") == 3
    (folder / "archive").mkdir()
    day.rename(folder / "archive" / day.name)
    journal.append(folder, [*RECORDS, (record("next day", time=NOON + 86_400), 1)])
    assert [path.name for path in folder.glob("*.md")] == ["2026-05-05.md"]


def test_a_write_cut_short_anywhere_is_finished(folder, day):
    journal.append(folder, RECORDS)
    whole = day.read_bytes()
    for size in range(whole.index(b"\n## "), len(whole)):
        day.write_bytes(whole[:size])
        journal.append(folder, RECORDS)
        assert day.read_bytes() == whole, size


def test_only_what_was_written_by_hand_is_read_back(folder, day):
    forged = record("x\n## 10:00 - [ERROR] forged\n```\n- **Cause:** y <!-- z")
    journal.append(folder, [(forged, 1)])
    with day.open("a") as file:
        file.write(BY_HAND + "\n```\nleft open")
    journal.append(folder, RECORDS)
    (event,) = read_failure_log(day)
    assert event["title"] == "Wrong tool"
    before = day.read_text()
    journal.append(folder, [(record("used npm", event=event["id"]), 1)])
    assert day.read_text() == before


def test_an_agent_that_copies_the_comment_is_still_heard(folder, day):
    journal.append(folder, RECORDS[:1])
    entry = day.read_text().partition("\n")[2]
    with day.open("a") as file:
        file.write(entry.replace("12:00", "12:30"))
    assert len(list(read_failure_log(day))) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_stays_so(folder, day, encoding):
    folder.mkdir(parents=True)
    day.write_text(BY_HAND, encoding, newline="\r\n")
    journal.append(folder, RECORDS)
    text = day.read_bytes().decode(encoding)
    assert text.count("\r\n## ") == 4
    assert text.count("\n") == text.count("\r\n")
    assert [event["cause"] for event in read_failure_log(day)] == ["used npm"]


def test_only_a_folder_that_thrice_made_is_hidden_from_git(tmp_path, folder):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "shared").mkdir()
    journal.append(folder, RECORDS)
    journal.append(tmp_path / "shared", RECORDS)
    status = subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path, text=True)
    assert status == "?? shared/\n"
