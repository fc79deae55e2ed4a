"""Everything that a command, a route, a hook or an MCP tool can ask for.

An operation is a function `(context, project, **arguments)` that returns a typed result,
which its caller gets as JSON. Arguments are checked against its annotations. It raises
`InvalidRequest` or `Unavailable` to say what is wrong.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

import msgspec

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import event_streams, rpc
from thrice.producers.environment.masking import LOOKUP_FIELDS, LOOKUPS
from thrice.producers.events import BadEvent, check_project, clean_text
from thrice.workers.context import Context, Keeper, Searcher
from thrice.workers.lazy import resolve
from thrice.workers.operations.privacy import screened

Scope = Literal["publish", "read", "admin", "owner"]
"""`owner` is whoever can reach Redis or the private socket. No token grants it."""


class Operation(NamedTuple):
    function: str
    scope: Scope
    keeper: bool = False
    """Whether it must run in the keeper. Other roles then forward the call."""
    seconds: float = 60
    """How long a forwarded call waits for the keeper's reply."""
    shared: bool = False
    """Whether it affects every project, so that it needs a token for all of them.

    An operation that can limit itself to one project takes the argument `confined` instead.
    """
    lookup: bool = False
    """Whether any role that has a Qdrant server can answer it, in the keeper's place."""
    despite_mismatch: bool = False
    """Whether the keeper runs it even while Redis and the archive disagree."""


OPERATIONS = {
    "status": Operation("status:status", "read"),
    "wait": Operation("wait:wait", "read"),
    "projects": Operation("projects:projects", "read"),
    "tokens": Operation("tokens:list_all", "owner"),
    "tokens.create": Operation("tokens:create", "owner"),
    "tokens.revoke": Operation("tokens:revoke", "owner"),
    "backup": Operation("maintenance:backup", "owner", keeper=True, seconds=3500),
    "restore": Operation("maintenance:restore", "owner", True, 3500, despite_mismatch=True),
    "repair": Operation("repair:repair", "owner", True, 3500, despite_mismatch=True),
    "prune": Operation("maintenance:prune", "admin", keeper=True, seconds=3500, shared=True),
    "wake": Operation("maintenance:wake", "owner", keeper=True),
    "reindex": Operation("maintenance:reindex", "admin", keeper=True, seconds=600, shared=True),
    "relearn": Operation("relearn:relearn", "admin", keeper=True, seconds=3500, shared=True),
    "forget.episode": Operation("forget:episode", "admin", keeper=True, seconds=3500, shared=True),
    "forget.project": Operation("forget:project", "admin", keeper=True, seconds=3500, shared=True),
    "forget.text": Operation("forget:text", "admin", keeper=True, seconds=3500, shared=True),
    "trial.discard": Operation("smoke_test:discard", "publish", keeper=True, shared=True),
    "dead_letters": Operation("dead_letters:every", "admin", shared=True),
    "dead_letters.replay": Operation("dead_letters:replay", "admin", shared=True),
    "dead_letters.clear": Operation("dead_letters:clear", "admin", shared=True),
    "attach": Operation("projects:attach", "owner"),
    "detach": Operation("projects:detach", "owner"),
    "briefing": Operation("hooks:briefing", "read"),
    "denial": Operation("hooks:denial", "read"),
    "folders": Operation("projects:folders", "read", keeper=True),
    "records": Operation("listings:records", "read", keeper=True),
    "patterns": Operation("listings:patterns", "read", keeper=True),
    "patterns.search": Operation("pattern_lists:search", "read", keeper=True),
    "patterns.browse": Operation("pattern_lists:browse", "read", keeper=True, seconds=20),
    "patterns.occurrences": Operation("pattern_lists:occurrences", "read", keeper=True, seconds=20),
    "patterns.show": Operation("patterns:show", "read", keeper=True),
    "patterns.merge": Operation("patterns:merge", "admin", keeper=True),
    "patterns.split": Operation("patterns:split", "admin", keeper=True),
    "patterns.ignore": Operation("patterns:ignore", "admin", keeper=True),
    "patterns.promote": Operation("patterns:promote", "admin", keeper=True),
    "audit": Operation("audit:known", "read", keeper=True),
    "review.queue": Operation("queue:queue", "read", keeper=True, seconds=20),
    "review.decide": Operation("decisions:decide", "admin", keeper=True, seconds=3500),
    "review.propose": Operation("proposals:propose", "admin", keeper=True, seconds=3500),
    "review.keep_line": Operation("queue:keep_line", "admin", keeper=True),
    "reflect": Operation("reflection:packet", "admin", keeper=True),
    "reflect.submit": Operation("reflection:submit", "admin", keeper=True),
    "reflect.call": Operation("reflection:reserve_model_call", "admin"),
    "episodes": Operation("episodes:episodes", "read", keeper=True),
    "episodes.show": Operation("episodes:show", "read", keeper=True),
    "totals": Operation("listings:totals", "read", keeper=True),
    "effects": Operation("effects:effects", "read", keeper=True, seconds=2),
    "report": Operation("report:report", "read", keeper=True),
    "dashboard.standing": Operation("dashboard:header", "read"),
    "dashboard.stages": Operation("dashboard:stages", "read"),
    "dashboard.overview": Operation("dashboard:overview", "read", keeper=True, seconds=20),
    "dashboard.rules": Operation("dashboard:rules", "read", keeper=True, seconds=20),
    "dashboard.rule": Operation("dashboard:rule", "read", keeper=True, seconds=20),
    "dashboard.patterns": Operation("dashboard:patterns", "read", keeper=True, seconds=20),
    "dashboard.failures": Operation("dashboard:failures", "read", keeper=True, seconds=20),
    "dashboard.episodes": Operation("dashboard:episodes", "read", keeper=True, seconds=20),
    "dashboard.episode": Operation("dashboard:episode", "read", keeper=True, seconds=20),
    "fates": Operation("event_outcomes:event_outcomes", "read", keeper=True),
    "rules": Operation("rules:rules", "read"),
    "rules.show": Operation("rules:show", "read", keeper=True),
    "rules.files": Operation("rule_files:files", "read"),
    "rules.denials": Operation("rules:denied", "read"),
    "rules.approve": Operation("rule_actions:approve", "admin"),
    "rules.reject": Operation("rule_actions:reject", "admin"),
    "rules.edit": Operation("rule_actions:edit", "admin"),
    "rules.retire": Operation("rule_actions:retire", "admin"),
    "rules.restore": Operation("rule_actions:restore", "admin"),
    "rules.pin": Operation("rule_actions:pin", "admin"),
    "rules.enforce": Operation("rule_actions:enforce", "admin"),
    "rules.add": Operation("rule_actions:add", "admin", keeper=True),
    "rules.wanted": Operation("checkouts:wanted", "read"),
    "rules.hear": Operation("checkouts:apply_manual_edits", "admin"),
    "rules.readmit": Operation("checkouts:readmit", "admin", keeper=True),
    "look": Operation("checkouts:check_folders", "read", keeper=True, seconds=2),
    "guard": Operation("guard:guard", "read", True, 10, lookup=True, despite_mismatch=True),
    "guard.preview": Operation(
        "guard:preview", "read", True, 20, lookup=True, despite_mismatch=True
    ),
    "examples": Operation("examples:examples", "read", keeper=True, seconds=20, lookup=True),
    "all_examples": Operation("curation:all_examples", "read", keeper=True),
    "verdict": Operation("curation:episode_outcome", "read", keeper=True),
    "curation": Operation("curation:curation", "read", keeper=True),
    "curate": Operation("curation:curate", "admin", keeper=True),
    "predict": Operation("prediction:predict", "read", keeper=True, seconds=300),
}

_UNREDACTED_ARGUMENTS = frozenset(
    {"leaked", "project", "episode", "path", "event", "events", "given", "backup"}
)


def find(name: str) -> Operation:
    if name not in OPERATIONS:
        raise InvalidRequest(f"there is no operation named {clean_text(name, 60)!r}")
    return OPERATIONS[name]


def call(context: Context, name: str, args: Mapping[str, Any]) -> Any:
    """Run an operation here or in the keeper. `args` holds `project`, or the default applies."""
    operation = find(name)
    try:
        if operation.keeper and not isinstance(context, Searcher if operation.lookup else Keeper):
            # A forwarded call is stored in Redis, so it is redacted like an event.
            return rpc.call(context.redis, name, _redacted(args), operation.seconds)
        return run(context, name, args)
    except UnicodeEncodeError:
        raise InvalidRequest(f"{name}: an argument is not valid Unicode") from None


def run(context: Context, name: str, args: Mapping[str, Any]) -> Any:
    """Check the arguments, run the operation in this process, and mask its result."""
    function, arguments = _load(name)
    given = {key: value for key, value in args.items() if value is not None}
    try:
        project = check_project(
            given.get("project") or event_streams.default_project(context.redis)
        )
        checked = msgspec.convert(given, arguments)
    except (BadEvent, msgspec.ValidationError) as error:
        raise InvalidRequest(f"{name}: {error}".replace("`$.", "`")) from None
    if isinstance(context, Keeper) and not find(name).despite_mismatch:
        context.check_stores()
    store, given = context.project(project), msgspec.structs.asdict(checked)
    if name in LOOKUPS:
        given = store.masked(given, LOOKUP_FIELDS)
    return screened(name, msgspec.to_builtins(function(context, project, **given)), store)


def _redacted(args: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value if key in _UNREDACTED_ARGUMENTS else _without_secrets(value)
        for key, value in args.items()
    }


def _without_secrets(value: object) -> object:
    if isinstance(value, list):
        return [_redacted(each) if isinstance(each, dict) else each for each in value]
    return clean_text(value) if isinstance(value, str) else value


@cache
def _load(name: str) -> tuple[Callable[..., Any], type[msgspec.Struct]]:
    """The function, and a type that describes its own arguments. Unknown ones are ignored."""
    function = resolve("operations", find(name).function)
    parameters = list(inspect.signature(function).parameters.values())[2:]
    fields: list[Any] = [
        (p.name, p.annotation) if p.default is p.empty else (p.name, p.annotation, p.default)
        for p in parameters
    ]
    return function, msgspec.defstruct(name, fields, kw_only=True)
