from tests.harness import missing_command
from tests.producers.readers.samples import TIME, save
from thrice.producers.readers.files import describe
from thrice.workers.cli.importer.reading import BATCH, Reading


def batches(*sources, reading=None):
    projects = {source.path: "shop" for source in sources}
    return list((reading or Reading()).batches(list(sources), projects, lambda **_: None))


def test_a_long_file_comes_in_batches(tmp_path):
    log = save(tmp_path / "log.jsonl", [missing_command()] * (BATCH + 1))
    assert [len(batch) for batch in batches(describe(log))] == [BATCH, 1]


def test_only_an_event_with_no_time_is_marked_as_undated(tmp_path):
    log = save(tmp_path / "log.jsonl", [missing_command(time=TIME), missing_command()])
    assert [event.get("undated") for event in batches(describe(log))[0]] == [None, True]


def test_a_file_that_went_away_is_skipped_and_the_next_is_read(tmp_path, capsys):
    gone, kept = (describe(save(tmp_path / f"{n}.jsonl", [missing_command()])) for n in "ab")
    gone.path.unlink()
    reading = Reading()
    assert len(batches(gone, kept, reading=reading)[0]) == 1
    assert reading.has_fault
    assert "a.jsonl" in capsys.readouterr().err
