"""The periodic report as Markdown. Agents' text is quoted as code, and rules are screened."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from thrice.pipeline.reports.periodic import Activity, PeriodicReport, RuleLine
from thrice.pipeline.rules.effect.verdict import CAVEAT, Share
from thrice.pipeline.safety.screen import plain, quote
from thrice.producers.events import FAILURE_TYPES

MOST_ROWS = 25
_HELD_LENGTH = 300


def report_page(report: PeriodicReport) -> str:
    sections = {
        "Activity": _activity(report),
        "New rules": _list(f"{_rule(rule)} ({rule.count}x)" for rule in report.promoted),
        "Waiting for review": _list(
            f"`{rule.id}` {quote(rule.text, _HELD_LENGTH)} is held: {plain(rule.why)}"
            for rule in report.held
        ),
        "Do the rules work?": _effects(report.active),
        "Most frequent failures": _table(
            ("Times", "Type", "Failure", "Rule"),
            [
                (f"{p.count:,}", p.type, quote(p.title), plain(p.why) or "it has one")
                for p in report.frequent
            ],
        ),
        "Open problems": _list(
            f"{quote(p.title)} ({p.count} runs, pattern `{p.id}`): {plain(p.why)}"
            for p in report.open_problems
        ),
        "Close to a rule": _list(
            f"{p.count} of {report.threshold}: {quote(p.title)} (pattern `{p.id}`)"
            for p in report.nearing
        ),
        "Skill candidates": _list(
            f"{' → '.join(map(quote, each.steps))} ({each.episodes} successful episodes)"
            for each in report.candidates
        ),
    }
    head = f"# {report.span.capitalize()} review of `{report.project}`\n\n"
    head += f"{_moment(report.since)} to {_moment(report.until)} UTC\n"
    return head + "".join(f"\n## {title}\n\n{body}" for title, body in sections.items() if body)


def candidates_page(report: PeriodicReport) -> str:
    """The page of skill candidates. It has no date, so it changes only when they do."""
    page = "# Skill candidates\n\n"
    if not report.candidates:
        return page + (
            f"No sequence of steps recurs in {report.threshold} or more successful episodes yet. "
            "An episode is successful once its outcome says so.\n"
        )
    page += "Steps that recur in successful episodes. Each list could become a script or a skill.\n"
    for number, candidate in enumerate(report.candidates, 1):
        page += f"\n## {number}. In {candidate.episodes} of {report.successes} episodes\n\n"
        page += "".join(f"{n}. {quote(step, 160)}\n" for n, step in enumerate(candidate.steps, 1))
        if candidate.goals:
            page += f"\nFor goals such as {', '.join(map(quote, candidate.goals))}.\n"
    return page


def _activity(report: PeriodicReport) -> str:
    def figures(activity: Activity) -> dict[str, int]:
        episodes = {"Episodes": activity.episodes, "Succeeded": activity.succeeded}
        failures = {f"{type} records": activity.failures.get(type, 0) for type in FAILURE_TYPES}
        return episodes | {"Failed": activity.failed} | failures

    now, earlier = figures(report.activity), figures(report.earlier)
    rows = [(name, f"{n:,}", f"{earlier[name]:,}") for name, n in now.items() if n or earlier[name]]
    unit = "day" if report.span == "daily" else "week"
    nothing = f"Nothing happened in this {unit}. `--until DATE` reviews an earlier one.\n"
    return _table(("", f"This {unit}", f"The {unit} before"), rows) or nothing


def _effects(rules: list[RuleLine]) -> str:
    rows = [
        (_rule(rule), e.verdict, _share(e.before), _share(e.after), f"{e.served:,}")
        for rule in rules
        if (e := rule.effect)
    ]
    table = _table(("Rule", "Verdict", "Before", "After", "Served"), rows)
    note = "Before and after are shares of episodes with the mistake, with 95% intervals."
    return table and f"{table}\n{note} {CAVEAT}\n"


def _rule(rule: RuleLine) -> str:
    return f"`{rule.id}` {plain(rule.text)}"


def _share(side: Share) -> str:
    if side.share is None:
        return "no episodes"
    return f"{side.share:.0%} of {side.episodes:,} ({side.low:.0%} to {side.high:.0%})"


def _list(lines: Iterable[str]) -> str:
    items = list(lines)
    return "".join(f"- {item}\n" for item in items[:MOST_ROWS]) + _more(len(items))


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    lines = (head, ["---"] * len(head), *rows[:MOST_ROWS])
    return "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines) + _more(len(rows))


def _cell(text: str) -> str:
    """Escape text for a table cell, so that no backslash in it can cancel an escape."""
    return text.replace("\\|", "\\ |").replace("|", "\\|")


def _more(count: int) -> str:
    return f"\nAnd {count - MOST_ROWS:,} more.\n" if count > MOST_ROWS else ""


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(max(seconds, 0), UTC).strftime("%Y-%m-%d %H:%M")
