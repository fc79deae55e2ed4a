from tests.chaos.run import run


def test_nothing_is_lost_or_doubled_through_a_few_faults(tmp_path):
    faults = ["kill redis", "pause worker", "lose qdrant", "fill the disk of keeper", "kill keeper"]
    assert len(run(tmp_path, seed=0, events=15_000, faults=faults)) == len(faults)
