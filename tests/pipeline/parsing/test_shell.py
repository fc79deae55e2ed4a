"""A shell line as the commands that it runs."""

import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.pipeline.parsing import syntax
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import parse

PIECES = [
    *("pytest", "git", "-C", "sudo", "env", "-u", "timeout", "5", "bash -c", "python", "-m", "-c"),
    *("uv run", "tee", "sed -i", "A=1", "A=", "=(", "a.py", "/", "-", "EOF", "é", "\ud800", "\0"),
    *("if", "then", "fi", "for x in", "do", "done", "case", "esac", "export", "[", "]", "[[", "!"),
    *("&&", "||", "|", "|&", ";", ";;", "&", ">", ">>", "2>", "2>&1", "<", "<<", "<<<", "<<'EOF'"),
    *("(", ")", "$(", "$((", "<(", "{", "}", "${", "$", "`", "'", '"', "''", "\\", "#", "\n", "\t"),
]
PROGRAMS = ["make", "pytest", "./run.sh", "git", "cd", "env", "time", "CI=1 npm", "A=$B tox"]
ARGUMENTS = ["test", "-x", "--jobs=4", "a/b.py::c", "*.go", "$HOME", "~/x", "é", "2", "a,b", "@x"]


@pytest.mark.parametrize(
    ("line", "env", "words"),
    [
        ("V=$(git rev-parse HEAD) make", ("V=$(git rev-parse HEAD)",), ("make",)),
        ("V=`date +%s` W='a b' make dist", ("V=`date +%s`", "W='a b'"), ("make", "dist")),
        ('V="$(cat v | head -1)" make', ('V="$(cat v | head -1)"',), ("make",)),
        ("env -u FOO pytest", (), ("pytest",)),
        ("env -i --unset FOO TZ=UTC pytest -u", ("TZ=UTC",), ("pytest", "-u")),
        ("timeout -s KILL 60 nice -n 5 pytest", (), ("pytest",)),
        ("pytest -q > out.txt 2>&1", (), ("pytest", "-q")),
        ("pytest \\\n  -q  # and; not | this", (), ("pytest", "-q")),
    ],
)
def test_variables_wrappers_and_redirections_are_not_the_program(line, env, words):
    (command,) = parse(line)
    assert (command.env, command.words, command.program) == (env, words, words[0])


@pytest.mark.parametrize(
    "first",
    [
        'python -c "print(1 << shift)"',
        "grep -n '1 << shift' flags.c",
        "echo $((1 << shift))",
        "git commit -m 'a && b; c | d'",
    ],
)
def test_an_operator_in_quotes_or_a_sum_is_only_text(first):
    assert [command.text for command in parse(f"{first}\nmake")] == [first, "make"]


@pytest.mark.parametrize(
    "opening", ["cat <<'EOF' > try.sh", "cat > try.sh <<EOF", 'tee try.sh <<"EOF"']
)
def test_a_here_document_is_what_is_written_and_none_of_it_runs(opening):
    body = "rm -r build && pytest | tail\necho it's done"
    wrote, ran = parse(f"{opening}\n{body}\nEOF\nsh try.sh")
    assert (wrote.role, wrote.target, wrote.body) == ("edit", "try.sh", body)
    assert (ran.role, ran.script) == ("run", "try.sh")


@pytest.mark.parametrize("rest", ["| tail -3", "2>&1 | tail -3"])
def test_a_here_document_is_the_code_of_an_interpreter_that_is_piped(rest):
    python, tail = parse(f"python - <<'EOF' {rest}\nimport shop\nEOF")
    assert (python.program, python.body, python.masked) == ("python", "import shop", True)
    assert (tail.words, tail.filters) == (("tail", "-3"), True)


@pytest.mark.parametrize(
    "line",
    [
        "(cd api && make)",
        "(cd api && (make)) 2>&1",
        "{ cd api; make; }",
        "bash -lc 'cd api && make'",
        "if cd api; then make; fi",
        "unused() { rm x; }; cd api; make",
    ],
)
def test_commands_are_found_in_subshells_and_blocks(line):
    assert [command.text for command in parse(line)] == ["cd api", "make"]


@pytest.mark.parametrize(
    ("line", "masked", "filters"),
    [
        ("make && ls", False, False),
        ("make | tail", True, True),
        ("make 2>&1 | tail", True, True),
        ("make |& tail", True, True),
        ("(make) | tail", True, True),
        ("make || true", True, False),
        ("make; ls", True, False),
        ("make\nls", True, False),
        ("make && ls | tail", True, True),
    ],
)
def test_what_follows_a_command_may_hide_its_exit_code(line, masked, filters):
    first, *_, last = parse(line)
    assert (first.masked, last.masked, last.filters) == (masked, False, filters)


def test_only_the_command_before_a_lone_ampersand_is_in_the_background():
    assert [each.background for each in parse("./serve > log 2>&1 & curl x")] == [True, False]


@settings(max_examples=500)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " "])), max_size=16))
def test_any_text_gives_commands_that_have_words_and_a_job(pieces):
    for command in parse("".join(piece + gap for piece, gap in pieces)):
        assert command.words
        assert all(command.words)
        assert job_of(command).head


@st.composite
def plain_lines(draw):
    line = ""
    for _ in range(draw(st.integers(1, 4))):
        line += draw(st.sampled_from([" && ", " || ", " | ", "&&", "|"])) if line else ""
        words = [draw(st.sampled_from(PROGRAMS))]
        words += draw(st.lists(st.sampled_from(ARGUMENTS), max_size=4))
        line += draw(st.sampled_from([" ", "  ", "\t"])).join(words)
        line += draw(st.sampled_from(["", " 2>&1"]))
    return line


@settings(max_examples=300)
@given(plain_lines())
def test_a_plain_line_is_split_as_the_grammar_would_split_it(line):
    with mock.patch.object(syntax, "_parser", side_effect=AssertionError("it is not plain")):
        quickly = syntax.simple_commands(line)
    anything = re.compile("")
    with mock.patch.multiple(syntax, _SPECIAL=anything, _NEEDS_GRAMMAR=anything):
        assert quickly == syntax.simple_commands(line)
