import pytest

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.reports.candidates_file import PATH, write


@pytest.fixture
def path(tmp_path):
    (tmp_path / PATH).parent.mkdir(parents=True)
    return tmp_path / PATH


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("own", ["# Idées\n", "# Idées\r\n\r\n- deploy", ""])
def test_a_persons_notes_stay_as_they_are(tmp_path, path, own, encoding):
    path.write_bytes(own.encode(encoding))
    write(tmp_path, "first\n")
    path.write_bytes((path.read_bytes().decode(encoding) + "below").encode(encoding))
    write(tmp_path, "second\n")
    text = path.read_bytes().decode(encoding)
    assert text.startswith(own) and text.endswith("below")
    assert "second" in text and "first" not in text
    assert text.count("\r\n") == (text.count("\n") if "\r" in own else 0)


@pytest.mark.parametrize("lost", [0, -1])
def test_a_lost_marker_costs_no_note(tmp_path, path, lost):
    lines = write(tmp_path, "first\n").read_text().splitlines()
    del lines[lost]
    path.write_text("\n".join([*lines, "my note"]))
    write(tmp_path, "second\n")
    text = write(tmp_path, "third\n").read_text()
    assert "my note" in text and "second" not in text


def test_the_same_candidates_leave_the_file_alone(tmp_path):
    inode = write(tmp_path, "same\n").stat().st_ino
    assert write(tmp_path, "same\n").stat().st_ino == inode
    assert (tmp_path / PATH).with_name(".gitignore").exists()


def test_a_link_to_another_kind_of_file_is_refused(tmp_path, path):
    (tmp_path / "profile").write_text("mine")
    path.symlink_to(tmp_path / "profile")
    with pytest.raises(InvalidRequest, match="no Markdown file"):
        write(tmp_path, "`text`\n")
    assert path.read_text() == "mine"
