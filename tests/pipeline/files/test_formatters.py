"""A formatter finds nothing to change in thrice's lines, and changes no rule if it does."""

from random import Random

import pytest
from msgspec.structs import replace

from tests import prettier
from tests.pipeline.files.samples import NOON, rule, settle
from thrice.pipeline.model.settings import FORMATS
from thrice.pipeline.rules.lifecycle import tidy

MARKED = rule("Put tests in __tests__ and run *all* of them with `bin/my_test`.")
RESTYLED = "Put tests in **tests** and run _all_ of them with `bin/my_test`."
LONG = rule("Lint *.py and *.js, " + "then read the log - " * 6 + "twice.", promoted=NOON + 1)
TABLE = "## Self-improvement rules\n\n| Date | Rule | Why |\n|-|-|-|\n| 2026 | Be brief | mine |\n"
DOCUMENTS = [
    "",
    "# Shop\n\nSome words.\n",
    "# Shop\n\n- one\n- two\n",
    "# Shop\n\n## Rules\n\n- mine\n\n## Later\n\nMore.\n",
    "# Shop\n\n## Rules\n\n1. mine\n   - nested\n",
    "# Shop\n\n## Rules\n\nBe kind.\n\n---\n\n## Later\n",
    "# Shop\n\n## Rules\n\n## Later\n",
    f"# Shop\n\n{TABLE}",
    f"# Shop\n\n{TABLE}\n## Later\n",
]
PIECES = [*"*_`|\\~#[]&$-+a가!():   ", "**", "__", "{{", "}}", "1.", "<a>", "b_c"]


def as_first_released(text):
    """The block with nothing but thrice's own lines between its markers."""
    text = text.replace("\n\n<!-- prettier-ignore-start -->\n", "")
    return text.replace("\n\n<!-- prettier-ignore-end -->\n", "")


def written(folder):
    """Each document in each format, and the format of each file."""
    files = {}
    for format in FORMATS:
        for number, document in enumerate(DOCUMENTS):
            (path := folder / f"{format}-{number}.md").write_text(document)
            files[path] = format
    return files


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("document", DOCUMENTS[1:], ids=range(1, len(DOCUMENTS)))
def test_rules_stand_in_an_ignored_range_set_off_by_blank_lines(format, document, tmp_path):
    (path := tmp_path / "AGENTS.md").write_text(document)
    for rules in ([MARKED], [MARKED, LONG]):
        settle(path, format, rules)
        paragraphs = path.read_text().rstrip("\n").split("\n\n")
        begin, start, stop, end = (i for i, text in enumerate(paragraphs) if "<!--" in text)
        assert not any("\n" in paragraphs[i] for i in (begin, start, stop, end))
        assert paragraphs[begin + 1] == "<!-- prettier-ignore-start -->"
        assert paragraphs[end - 1] == "<!-- prettier-ignore-end -->"
        assert all(each.text in "".join(paragraphs[start:stop]) for each in rules)
    settle(path, format, [replace(each, status="held") for each in rules])
    assert path.read_text() == document


@pytest.mark.parametrize("format", FORMATS)
def test_other_marks_for_the_same_emphasis_are_no_edit(format, tmp_path):
    settle(path := tmp_path / "AGENTS.md", format, rules := [MARKED])
    text = path.read_text()
    path.write_text(as_first_released(text).replace(MARKED.text, RESTYLED))
    settle(path, format, rules)
    assert (rules, path.read_text()) == ([MARKED], text)

    # A formatter that does not know Prettier's comments is not fought.
    path.write_text(text.replace(MARKED.text, RESTYLED))
    settle(path, format, rules)
    assert rules == [MARKED]
    assert RESTYLED in path.read_text()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Keep **init**.py empty.", "Keep __init__.py empty."),
        ("Never push to main.", "**Never** push to main."),
        ("Run `ls a_b` first.", "Run `ls a*b` first."),
    ],
)
def test_a_persons_change_of_marks_is_an_edit(before, after, tmp_path):
    settle(path := tmp_path / "AGENTS.md", "agents-md", rules := [rule(before)])
    path.write_text(path.read_text().replace(before, after))
    settle(path, "agents-md", rules)
    assert rules[0].text == after


@pytest.mark.parametrize("format", ["claude-md", "cursorrules"])
@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [(" twice.", "\ntwice.", "twice."), ("<!-- thrice:end", "Mine.\n<!-- thrice:end", "\nMine.\n")],
)
def test_a_bare_line_after_the_last_bullet_is_no_edit(format, old, new, kept, tmp_path):
    """It is the rest of the bullet, as Prettier wraps it, or else the owner's."""
    settle(path := tmp_path / "CLAUDE.md", format, rules := [LONG])
    text = as_first_released(path.read_text()).replace("-->\n", "-->\n\n", 1)
    path.write_text(text.replace(old, new))
    rules.append(MARKED)
    for _ in range(2):
        settle(path, format, rules)
        assert rules == [LONG, MARKED]
        assert path.read_text().count(kept) == 1


def random_rules(seed):
    random = Random(seed)
    texts = ("".join(random.choices(PIECES, k=12)) for _ in range(6))
    return [MARKED, LONG, *(rule(tidy(f"Do {text} step{n}")) for n, text in enumerate(texts))]


@prettier.needed
@pytest.mark.parametrize("style", prettier.STYLES, ids=" ".join)
def test_a_clean_file_stays_clean(style, tmp_path):
    files = written(tmp_path)
    prettier.run(tmp_path, "--write", *style)
    for count in (1, 8):
        for seed, (path, format) in enumerate(files.items()):
            assert len(settle(path, format, random_rules(seed)[:count]).placed) == count
        assert prettier.would_change(tmp_path, style) == []


@prettier.needed
@pytest.mark.parametrize("style", prettier.STYLES, ids=" ".join)
def test_a_block_of_the_first_release_survives_prettier(style, tmp_path):
    files, rules = written(tmp_path), [MARKED, LONG]
    for path, format in files.items():
        settle(path, format, rules)
        path.write_text(as_first_released(path.read_text()))
    assert len(prettier.run(tmp_path, "--write", "--list-different", *style)) == len(files)
    for path, format in files.items():
        settle(path, format, rules)
        assert rules == [MARKED, LONG], path.name
        assert path.read_text().count(MARKED.text) == 1
    assert prettier.would_change(tmp_path, style) == []
