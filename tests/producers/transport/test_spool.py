import pytest

from thrice.producers.transport import spool


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data" / "spool" / "embedded"


def write(folder, *goals):
    spool.write([{"kind": "task", "goal": goal} for goal in goals], str(folder))


def replayed(folder):
    events = []
    spool.replay(events.extend, str(folder))
    return [event["goal"] for event in events]


def test_events_come_back_once_and_oldest_first(folder):
    write(folder, "a", "b")
    write(folder, "c")
    assert replayed(folder) == ["a", "b", "c"]
    assert replayed(folder) == []


def test_events_stay_when_sending_fails(folder):
    write(folder, "a")
    with pytest.raises(ZeroDivisionError):
        spool.replay(lambda events: 1 / 0, str(folder))
    assert replayed(folder) == ["a"]


def test_a_torn_line_holds_nothing_up(folder):
    write(folder, "a", "b")
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:-6])
    write(folder, "c")
    assert replayed(folder) == ["a", "c"]


def test_a_hurried_replay_leaves_the_spool_to_one_that_is_under_way(folder):
    write(folder, "a")
    meanwhile = []
    spool.replay(
        lambda _: meanwhile.append(spool.replay(list, str(folder), seconds=1)), str(folder)
    )
    assert meanwhile == [0]
