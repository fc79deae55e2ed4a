import codecs
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from tests.pipeline.files.samples import NOON, only_gained, rule, settle, without_line
from thrice.pipeline.files.rule_files.block import UnsafeToEdit
from thrice.pipeline.files.rule_files.compose import ALREADY_SAID, OVER_BUDGET
from thrice.pipeline.files.rule_files.promoted_keys import PROMOTED_BEFORE
from thrice.pipeline.files.rule_files.rule_file import rule_files
from thrice.pipeline.files.rule_files.targets import default_targets
from thrice.pipeline.model.settings import FORMATS, Folder, Target

A = rule("Run tests with `bin/test`.", title="No pytest", cause="pytest is missing")
B = rule("Export DATABASE_URL before migrating.", promoted=NOON + 1)
C = rule("Build the docs from the repository root.", promoted=NOON + 2)
TABLE = """\
# 안내 guide

## Self-improvement rules

| Date | Rule | Why |
|------|------|-----|
| 2026-01-01 | Keep commits small | by hand |

## After
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "AGENTS.md"


def html(path):
    return MarkdownIt("commonmark").enable("table").render(path.read_text())


@pytest.mark.parametrize(
    ("format", "shape"),
    [
        (
            "agents-md",
            "| 2026-05-04 | Run tests with `bin/test`. | [ERROR] 3x repeat — No pytest |",
        ),
        (
            "claude-md",
            "- **ERROR**: Run tests with `bin/test`. (3x repeat, cause: pytest is missing)",
        ),
        ("cursorrules", "- Run tests with `bin/test`."),
        (
            "plain",
            "### [ERROR] No pytest\n- **Rule:** Run tests with `bin/test`.\n"
            "- **Count:** 3x\n- **Promoted:** 2026-05-04",
        ),
    ],
)
def test_each_format_has_its_shape_and_a_new_count_writes_nothing(path, format, shape):
    assert settle(path, format, [A]).changed
    assert f"\n{shape}\n" in path.read_text()
    assert not settle(path, format, [replace(A, count=40)]).changed
    assert [each.name for each in path.parent.iterdir()] == ["AGENTS.md"]


def test_no_file_is_made_for_no_rule(path):
    settle(path, "agents-md", [replace(A, status="held")])
    assert not path.exists()


@pytest.mark.parametrize("title", ["Self-improvement rules", "현재 등록된 자가 개선 규칙"])
def test_rows_join_the_owners_table_and_leave_it_as_it_was(path, title):
    original = TABLE.replace("Self-improvement rules", title)
    path.write_text(original)
    piped = rule("Use `a | b`,\nnot a file.")
    settle(path, "agents-md", [A, piped], max_rules=2)
    page = html(path)
    assert (page.count("<table>"), page.count("<td>")) == (1, 9)
    assert "<code>a | b</code>, not a file." in page
    assert page.index("bin/test") < page.index("After")
    settle(path, "agents-md", [replace(each, status="held") for each in (A, piped)])
    assert path.read_text() == original


def test_bullets_end_the_rules_section_and_not_one_in_a_fence(path):
    path.write_text("```\n## Rules\n```\n## Rules\n- mine\n\n---\n\n## Later\n")
    settle(path, "claude-md", [A])
    text = path.read_text()
    assert text.index("- mine") < text.index(A.text) < text.index("\n---")


def test_rules_stay_out_of_a_fence_that_is_never_closed(path):
    path.write_text(original := "# Shop\n\n```sh\nmake test\n")
    settle(path, "agents-md", [A])
    assert "<code>bin/test</code>" in html(path)
    settle(path, "agents-md", [replace(A, status="held")])
    assert path.read_text() == original


def test_a_read_only_file_is_left_alone(path):
    path.write_text("# Shop\n")
    path.chmod(0o444)
    with pytest.raises(UnsafeToEdit, match="read-only"):
        settle(path, "agents-md", [A])
    assert path.read_text() == "# Shop\n"


def test_a_new_cursor_rule_is_always_applied(tmp_path):
    path = tmp_path / ".cursor/rules/thrice.mdc"
    settle(path, "cursorrules", [A])
    assert path.read_text().startswith("---\ndescription:")
    assert "alwaysApply: true\n---\n" in path.read_text()


def test_a_better_lesson_replaces_the_old_in_place(path):
    settle(path, "agents-md", [A, B])
    settle(path, "agents-md", [replace(A, text="Use tox."), B])
    text = path.read_text()
    assert A.text not in text
    assert text.index("Use tox.") < text.index(B.text)


def test_a_new_format_replaces_the_old(path):
    settle(path, "agents-md", [A, B])
    settle(path, "cursorrules", [A, B])
    assert "|" not in path.read_text()
    assert f"- {A.text}\n- {B.text}\n" in path.read_text()


@pytest.mark.parametrize("format", FORMATS)
def test_rules_outlive_an_emptied_store(path, format):
    settle(path, format, [A, B])
    settle(path, format, [C])
    settle(path, format, [C, A])
    assert [path.read_text().count(each.text) for each in (A, B, C)] == [1, 1, 1]


def test_a_merged_rule_takes_the_others_line_away(path):
    settle(path, "agents-md", [A, B])
    settle(path, "agents-md", [replace(A, absorbed=[B.id])])
    assert A.text in path.read_text()
    assert B.text not in path.read_text()


def test_a_link_stays_a_link_with_each_rule_once(path):
    path.write_text("# Guide\n")
    path.chmod(0o640)
    link = path.with_name("CLAUDE.md")
    link.symlink_to("AGENTS.md")
    targets = [Target("CLAUDE.md", "claude-md"), Target("AGENTS.md", "agents-md")]
    (file,) = rule_files(Folder(str(path.parent), targets))
    assert file.format == "agents-md"
    settle(link, "agents-md", [A])
    assert link.is_symlink()
    assert path.read_text().count(A.text) == 1
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_link_to_a_script_is_not_followed(path):
    script = path.with_name("setup.sh")
    script.write_text("true\n")
    path.symlink_to(script)
    with pytest.raises(UnsafeToEdit, match="does not look like a rule file"):
        settle(path, "agents-md", [A])
    assert script.read_text() == "true\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_encoding_and_line_ends_are_kept(path, encoding):
    path.write_bytes(TABLE.replace("\n", "\r\n").encode(encoding))
    settle(path, "agents-md", [A])
    text = path.read_bytes().decode(encoding)
    assert A.text in text
    assert text.count("\n") == text.count("\r\n")
    settle(path, "agents-md", [replace(A, status="held")])
    assert path.read_bytes() == TABLE.replace("\n", "\r\n").encode(encoding)


def test_a_rule_past_what_codex_reads_brings_a_warning(path):
    path.write_text("word\n" * 6540)
    assert "Codex" in settle(path, "agents-md", [A]).warning
    assert not settle(path.with_name("CLAUDE.md"), "claude-md", [A]).warning


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: without_line(text, "thrice:begin"), "thrice:begin --> is missing"),
        (lambda text: without_line(text, "thrice:end"), "thrice:end --> is missing"),
        (lambda text: text + text, "doubled"),
        (lambda text: "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n" + text, "line 1 is a merge"),
        (lambda text: text.replace("begin v1", "begin v2"), "Upgrade"),
        (lambda text: text.replace("agents-md", "agents-md hello"), "was changed"),
        (lambda text: text + "\0", "not text"),
    ],
)
def test_a_damaged_file_is_left_alone(path, damage, message):
    settle(path, "agents-md", [A])
    path.write_text(damaged := damage(path.read_text()))
    with pytest.raises(UnsafeToEdit, match=message):
        settle(path, "agents-md", [A, B])
    assert path.read_text() == damaged


def test_markers_in_an_example_are_not_thrices(path):
    path.write_text("```\n<!-- thrice:begin v1 plain -->\n```\n")
    assert settle(path, "plain", [A]).placed == {A.id}


def test_the_budget_goes_to_what_prevents_most(path):
    rules = [rule(f"Rule number {n}.", count=3 + n) for n in range(30)]
    rules[0] = replace(rules[0], pinned=True)
    rules[1] = replace(rules[1], prevented=100)
    written = settle(path, "cursorrules", rules)
    assert written.left_out == dict.fromkeys((each.id for each in rules[2:7]), OVER_BUDGET)
    rules[6] = replace(rules[6], count=rules[7].count + 1)
    assert not settle(path, "cursorrules", rules).changed
    rules[6] = replace(rules[6], count=50)
    assert rules[7].id in settle(path, "cursorrules", rules).left_out
    assert all(each.status == "active" for each in rules)


@pytest.mark.parametrize("format", FORMATS)
def test_the_byte_budget_covers_the_markers_too(path, format):
    settle(path, format, [rule(f"{n} " + "é" * 90) for n in range(40)])
    assert 3700 < path.stat().st_size <= 4096


@pytest.mark.parametrize(
    ("owner", "is_said"),
    [
        ("- Use **pnpm**, not npm\n", True),
        ("We ship on Fridays. Always use pnpm,\nnot npm. Ask first.\n", True),
        ("| 2026-01-01 | Use pnpm, not npm | [CORRECTION] 3x repeat — npm |\n", True),
        ("- **CORRECTION**: Use pnpm, not npm (3x repeat, cause: npm)\n", True),
        ("- Use npm, not pnpm\n", False),
        ("- In CI we never use pnpm, not npm\n", False),
    ],
)
def test_what_the_owner_wrote_is_not_added_again(path, owner, is_said):
    path.write_text(owner)
    pnpm = rule("Use pnpm, not npm.")
    written = settle(path, "agents-md", [pnpm])
    assert written.left_out == ({pnpm.id: ALREADY_SAID} if is_said else {})
    assert (path.read_text() == owner) == is_said


def test_a_key_promoted_before_stays_out_until_restored(path):
    listed = replace(A, keys=["ERROR:0123abcd"])
    written = settle(path, "plain", [listed], promoted_before={"ERROR:0123abcd"})
    assert written.left_out == {A.id: PROMOTED_BEFORE}
    written = settle(path, "plain", [replace(listed, written=True)], promoted_before=listed.keys)
    assert written.placed == {A.id}


def test_writers_at_the_same_time_lose_nothing(path):
    rules = [rule(f"Rule number {n}.") for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda each: settle(path, "cursorrules", [each]), rules))
    assert all(path.read_text().count(each.text) == 1 for each in rules)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ["AGENTS.md"]),
        ({"CLAUDE.md": "# Guide"}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "# Guide", "AGENTS.md": ""}, ["AGENTS.md", "CLAUDE.md"]),
        ({"AGENTS.override.md": "x", "AGENTS.md": ""}, ["AGENTS.override.md"]),
        ({"GEMINI.md": "# Guide"}, ["GEMINI.md"]),
        ({"GEMINI.md": "# Guide", "AGENTS.md": ""}, ["AGENTS.md", "GEMINI.md"]),
        ({"GEMINI.md": "@./AGENTS.md"}, ["AGENTS.md"]),
        ({"GEMINI.md": "@CLAUDE.md", "CLAUDE.md": ""}, ["CLAUDE.md"]),
        (
            {
                "GEMINI.md": "# Guide",
                "AGENTS.md": "",
                ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}',
            },
            ["AGENTS.md"],
        ),
        ({".cursorrules": ""}, [".cursorrules"]),
        ({".cursor/rules/style.mdc": ""}, [".cursor/rules/thrice.mdc"]),
        ({".cursor/rules/style.mdc": "", "AGENTS.md": ""}, ["AGENTS.md"]),
    ],
)
def test_the_default_target_is_what_agents_already_read(tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [target.path for target in default_targets(tmp_path)] == expected


PIECES = [
    *(line.encode() for line in TABLE.splitlines()),
    *b"## Rules,```,~~~,---,- item,  indented,| a | b |,|-|-|,<!-- note -->,### [ERROR] x".split(
        b","
    ),
    *(b"\xff\xa0 caf\xe9", b"\x0c\xe2\x80\xa8", b"- **Rule:** mine", codecs.BOM_UTF8),
]
LINES = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([b"\n", b"\r\n", b"\r"])))
TEXTS = st.text("ab|\\`*#-:()3x \n가", max_size=12).map(lambda text: f"Do {text} it")


@settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(LINES, st.booleans(), st.sampled_from(FORMATS), st.lists(TEXTS, max_size=4, unique=True))
def test_other_bytes_never_change(path, lines, ends_bare, format, texts):
    original = b"# Title\n" + b"".join(line + end for line, end in lines) + b"end" * ends_bare
    path.write_bytes(original)
    rules = [rule(text) for text in texts]
    for now in (rules[:2], rules, [replace(each, text=each.text + "!") for each in rules]):
        before = list(now)
        settle(path, format, now)
        assert now == before
        assert only_gained(original, path.read_bytes())
        assert not settle(path, format, now).changed
    settle(path, format, [replace(each, status="held") for each in rules])
    assert path.read_bytes().rstrip(b"\r\n") == original.rstrip(b"\r\n")


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_in_another_encoding_gains_only_ascii(path, format):
    path.write_bytes(original := "# Café\n".encode("latin-1"))
    rules = [A, rule("Say «voilà»…")]
    assert "not UTF-8" in settle(path, format, rules).warning
    assert path.read_bytes().removeprefix(original).isascii()
    assert "Say «voilà»…" in MarkdownIt().render(path.read_text("latin-1"))
    assert not settle(path, format, [replace(each, count=9) for each in rules]).changed

    path.write_bytes(path.read_bytes().replace(b"Run tests", b"Ex\xe9cute"))
    with pytest.raises(UnsafeToEdit, match="Save the file as UTF-8"):
        settle(path, format, rules)
    assert rules[0] == A
