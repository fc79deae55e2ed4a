"""Which rules deserve a place in the file."""

from collections.abc import Container

from thrice.pipeline.model.rule import Rule

# A newcomer must be clearly better, or two close rules would swap places with every repeat.
_INCUMBENT = 1.25
# A person had to step in, which costs more than a failed command.
_WEIGHTS = {"CORRECTION": 2.0, "MISUNDERSTAND": 2.0}


def ranked(rules: list[Rule], in_file: Container[str]) -> list[Rule]:
    """The rules, best first: those that people pinned or wrote, then those that prevent most."""

    def rank(rule: Rule) -> tuple[bool, bool, float, float, str]:
        # A rule that works stops its own count, so what it prevented counts too.
        worth = (rule.count + rule.prevented) * _WEIGHTS.get(rule.type, 1.0)
        worth *= _INCUMBENT if rule.id in in_file else 1
        return not rule.pinned, not rule.edited, -worth, rule.promoted, rule.id

    return sorted(rules, key=rank)
