import json

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.workers.cli.install.jsontext import parse, rewrite

scalars = st.none() | st.integers(2, 9) | st.text('a"\\/*,\n한', max_size=4)
names = st.text("abc/", max_size=2)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner), max_leaves=8
)
objects = st.dictionaries(names, values, max_size=3)
indents = st.sampled_from([None, 2, 4, "\t"])
quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)


@quick
@given(values, values, indents)
def test_any_text_can_be_made_to_mean_any_value(old, new, indent):
    assert json.loads(rewrite(json.dumps(old, indent=indent), new)) == new


@quick
@given(objects, values, indents)
def test_adding_and_removing_gives_back_the_same_bytes(old, extra, indent):
    text = json.dumps(old, indent=indent)
    assert rewrite(rewrite(text, old | {"thrice": extra}), old) == text


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // mine\n  "a": [1,  2], // why\n}\n',
        '{"a": 1.50 /* exact */}',
        "{ // nothing yet\n}",
        '{\r\n\t"url": "http://host/*"\r\n}',
    ],
)
def test_comments_and_layout_survive(text):
    wanted = parse(text) | {"b": {"c": [3]}}
    changed = rewrite(text, wanted)
    assert parse(changed) == wanted
    assert rewrite(changed, parse(text)) == text


JSON5 = r"""// mine
{
    $schema: 'it\'s "here" // still',
    한글: [0x1F, +1, .5, 5., -Infinity, NaN,],
    'long': 'one \
line',
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_json5_is_read_and_survives(newline):
    text = JSON5.replace("\n", newline)
    old = parse(text, json5=True)
    assert (old["$schema"], old["long"]) == ('it\'s "here" // still', "one line")
    assert old["한글"][:4] == [31, 1, 0.5, 5]
    changed = rewrite(text, old | {"b": {"c": 3}}, json5=True)
    assert json5.loads(changed)["b"] == {"c": 3}
    assert rewrite(changed, old, json5=True) == text


@pytest.mark.parametrize("text", ["{a b: 1}", "{a: 'x}", "{1: 2}", "{a: b}", "{", "{a: 1, 'a': 2}"])
def test_broken_json5_is_named_with_its_place(text):
    with pytest.raises(ValueError, match="line 1"):
        parse(text, json5=True)


def test_new_members_follow_the_file_s_own_layout():
    changed = rewrite('{\r\n\t"a": 1\r\n}', {"a": 1, "b": [2]})
    assert changed == '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"a": 1\n"b": 2}', "Expecting ',': line 2"),
        ('{"a": ', "Expecting a value"),
        ("{a: 1}", "double quotes"),
        ('{"a": 1, "a": 2}', "given twice"),
        ('{"a": NaN}', "Expecting a value"),
        ("{} {}", "Extra data"),
        ("[" * 5000, "Nested too deeply"),
        ("/* " * 50_000, "Expecting a value"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_json_is_named_with_its_place(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse(text)
