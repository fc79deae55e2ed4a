"""`thrice worker`, `keeper`, `dispatcher` and `serve`: one role in the foreground."""

from argparse import ArgumentParser, Namespace

from thrice.producers.environment import paths
from thrice.workers import stack_settings
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.jobs import EMBED, queues
from thrice.workers.lazy import resolve
from thrice.workers.runtime import logs
from thrice.workers.runtime.stack import locks
from thrice.workers.service import sockets


def worker(parser: ArgumentParser) -> Run:
    known = [*queues(keeper=False), EMBED]
    parser.add_argument("--queues", metavar="A,B", help=f"default: {','.join(known)}")

    def run(args: Namespace) -> None:
        names = list(dict.fromkeys(args.queues.split(","))) if args.queues else []
        if unknown := set(names) - set(known):
            raise WrongUsage(f"a worker serves {', '.join(known)}, not {', '.join(unknown)}")
        has_server = bool(stack_settings.current().qdrant_url)
        if EMBED in names and not has_server:
            raise WrongUsage(f"a worker needs THRICE_QDRANT_URL to {EMBED}")
        _run("worker", names or known[: None if has_server else -1])

    return run


def keeper(parser: ArgumentParser) -> Run:
    return lambda args: _run("keeper")


def dispatcher(parser: ArgumentParser) -> Run:
    return lambda args: _run("dispatcher")


def serve(parser: ArgumentParser) -> Run:
    parser.add_argument("--host", help=f"default: THRICE_HOST, else {sockets.DEFAULT_HOST}")
    parser.add_argument(
        "--port", type=int, help=f"default: THRICE_PORT, else {sockets.DEFAULT_PORT}"
    )
    return lambda args: _run("service", [sockets.tcp(args.host, args.port)], True)


def _run(role: str, *args: object) -> None:
    if paths.redis_url().startswith(f"unix://{paths.sockets()}/") and not locks.is_running():
        raise WrongUsage("set THRICE_REDIS_URL, or run every role at once with `thrice up`")
    logs.configure(role)
    resolve("runtime.roles", f"{role}:run")(*args)
