"""The words in which people ask for things, in any software project."""

from thrice.pipeline.text.concepts import notions_in_order


def _each_as(kinds: dict[str, str]) -> dict[str, str]:
    return {word: kind for kind, words in kinds.items() for word in words.split()}


VERBS = _each_as(
    {
        "make": """add write include create make update cut open raise generate regenerate improve
            increase refresh bump file log record document note attach keep sync branch cover""",
        "run": """run do perform use follow kick launch start initiate ask consult involve seek get
            dispatch spawn rerun re-run try execute let""",
        "read": "check see look read address fetch handle resolve verify",
        "reply": "reply respond answer",
        "clean": "clean cleanup prune tidy close",
        "": """rebase pull checkout switch ff fast-forward discuss review lint format test simplify
            summarize summarise explain link tag label assign translate rebuild restart squash
            sign ground cite search research explore mention validate wait""",
        # These are about the work in hand, whatever follows.
        "work": """fix implement debug investigate change remove move rename refactor replace show
            display set put go take tell give find revert continue proceed finish say build think
            apply call return pass print handle plan consider list""",
    }
)
"""Each verb's kind of request. For the verbs listed under "", the kind is the verb itself."""

CHORES = {
    (kind, notion)
    for kind, things in {
        "make": """test coverage docs readme changelog changeset wiki branch worktree ticket
            screenshot migration translation description""",
        "run": "review worktree subagent formatter",
        "read": "comment feedback",
        "reply": "comment feedback",
        "clean": "branch worktree ticket",
    }.items()
    for notion in notions_in_order(things)
}
"""Requests that go with a change in most projects. They need no further evidence."""

VAGUE = frozenset(
    notions_in_order(
        """change changes thing stuff code file work step task approach option idea one two three
        first second new latest last next current proper good quick simple small little bit rest
        everything something well necessary relevant look take go ahead thanks thank ok okay yes
        yeah yep sure continue proceed approve approved lgtm great nice perfect cool fine hi hello
        sorry question fix time way detail details double together add write update create check
        carefully thoroughly unless finding result both rid note brief better same"""
    )
)
"""Terms too vague to tell one request from another."""
