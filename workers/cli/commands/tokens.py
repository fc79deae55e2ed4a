"""`thrice tokens create|list|revoke`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.workers.cli.dispatch import Run, WrongUsage, add_common
from thrice.workers.cli.output import emit, remark, say, table
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.tokens import NewToken, Revoked, TokenView

_SCOPES = ("publish", "read", "admin")


def tokens(parser: ArgumentParser) -> Run:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    create = add_common(actions.add_parser("create", help="make a token and print it, once"))
    create.add_argument("--name", default="", help="a note of who holds it")
    create.add_argument(
        "--scope",
        action="append",
        metavar="A,B",
        help=f"of {', '.join(_SCOPES)}; default: publish,read, which is what an agent needs",
    )
    create.add_argument("--all-projects", action="store_true", help="default: one project")
    create.set_defaults(action=_create)
    add_common(actions.add_parser("list", help="list the tokens of every project"))
    revoke = add_common(actions.add_parser("revoke", help="make a token useless at once"))
    revoke.add_argument("id", help="its id, or the token itself")
    revoke.set_defaults(action=_revoke)
    return lambda args: args.action(args)


def _create(args: Namespace) -> None:
    scopes = [scope.strip() for scope in ",".join(args.scope or ["publish,read"]).split(",")]
    if unknown := [scope for scope in scopes if scope not in _SCOPES]:
        raise WrongUsage(f"a scope is one of {', '.join(_SCOPES)}, not {unknown[0]!r}")
    if args.all_projects and args.project:
        raise WrongUsage("give --project or --all-projects, not both")
    with session(args) as stack:
        made: NewToken = stack.call(
            "tokens.create", scopes=scopes, name=args.name, all_projects=args.all_projects
        )
    if args.json:
        return emit(made)
    reach = f"project {made['project']}" if made["project"] else "all projects"
    remark(f"Token {made['id']} for {reach} ({', '.join(made['scopes'])}). It is shown only now:")
    return say(made["token"])


def _list(args: Namespace) -> None:
    with session(args) as stack:
        found: list[TokenView] = stack.call("tokens")
    if args.json:
        return emit(found)
    rows = [{**t, "project": t["project"] or "(all)", "created": t["created"][:10]} for t in found]
    return table(rows, ("id", "project", "scopes", "created", "name"), "There are no tokens.")


def _revoke(args: Namespace) -> None:
    with session(args) as stack:
        done: Revoked = stack.call("tokens.revoke", id=args.id)
    return emit(done) if args.json else remark(f"Token {done['revoked']} is revoked.")
