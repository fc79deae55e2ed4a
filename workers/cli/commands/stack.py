"""`thrice up` and `thrice down`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.producers.environment import paths
from thrice.producers.hooks import background
from thrice.workers.cli.commands.status import report
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import emit, remark
from thrice.workers.cli.session import Session
from thrice.workers.runtime.stack import control, locks

MAX_WORKERS = 64
DRAIN_SECONDS = 10


def up(parser: ArgumentParser) -> Run:
    parser.add_argument("--detach", "-d", action="store_true", help="return when it is ready")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="default: 1")

    def run(args: Namespace) -> None:
        if not 1 <= args.workers <= MAX_WORKERS:
            raise WrongUsage(f"--workers must be from 1 to {MAX_WORKERS}")
        if paths.service_url():
            raise WrongUsage("THRICE_URL names a remote service; unset it to run a stack here")
        stack = Session(args.project)

        def ready() -> None:
            stack.attach(default=True)
            control.keep()
            report(stack.call("status"), args.json)

        if not args.detach:
            from thrice.workers.runtime import logs
            from thrice.workers.runtime.stack.supervisor import supervise

            logs.configure("supervisor")
            if supervise(args.workers, ready):
                return
        if locks.is_running():
            remark("The stack was already running, and keeps its workers. `thrice down` stops it.")
        with control.using(lambda: None, args.workers):
            ready()

    return run


def down(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        background.wait_for("start")  # or a stack that a hook is just starting would stay up
        if locks.supervisor()[1] and not paths.service_url():
            # What is left waits in Redis for the next start.
            with suppress(Unavailable, InvalidRequest):
                Session("default").call("wait", timeout=DRAIN_SECONDS, everything=True)
        stopped = control.stop()
        if args.json:
            emit({"stopped": stopped})
        else:
            remark("Stopped." if stopped else f"No stack is running in {paths.home()}.")

    return run
