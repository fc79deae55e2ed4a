"""Editing files that people and agents write to as well."""

import pytest

from thrice.pipeline.files import disk


@pytest.mark.parametrize(("before", "after"), [("old\n", "added\n"), ("a\nold\n", "a\nadded\n")])
def test_what_is_appended_during_an_edit_is_kept(tmp_path, before, after):
    path = tmp_path / "day.md"
    path.write_text(before)

    def without_old(text):
        if "added" not in text:
            path.write_text(text + "added\n")
        return text.replace("old\n", "")

    disk.edit_text(path, without_old)
    assert path.read_text() == after


def test_an_edit_keeps_half_a_character_in_utf_16(tmp_path):
    path = tmp_path / "day.md"
    path.write_bytes("\ufeff\ud83d old".encode("utf-16-le", "surrogatepass"))
    disk.edit_text(path, lambda text: text.replace("old", "new"))
    assert path.read_bytes() == "\ufeff\ud83d new".encode("utf-16-le", "surrogatepass")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_text_is_read_and_written_back_in_each_unicode_encoding(encoding, bom):
    data = f"{bom}café 💡\n".encode(encoding)
    text = disk.Text(data)
    assert text.content == disk.decode(data) == "café 💡\n"
    assert text.encode(text.content) == data
