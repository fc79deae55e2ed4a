import pytest

from tests.end_to_end.fleet.servers import Fleet


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as running:
        yield running
