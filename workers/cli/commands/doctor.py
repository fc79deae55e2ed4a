"""`thrice doctor`."""

from argparse import ArgumentParser, Namespace

from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.doctor.checks import run_checks
from thrice.workers.cli.output import emit, say
from thrice.workers.cli.session import session


def doctor(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--timeout", type=float, default=30, metavar="S", help="for each stage; default: 30"
    )

    def run(args: Namespace) -> int:
        if not args.timeout > 0:
            raise WrongUsage("--timeout must be more than 0")
        checks = []
        for check in run_checks(lambda: session(args), args.timeout):
            checks.append(check)
            if not args.json:
                say(f"{check.state:<8}{check.name:<13}{check.detail}")
                if check.remedy:
                    say(f"{'':<21}{check.remedy}")
        stopped = next((check.name for check in checks if check.state == "failed"), None)
        if args.json:
            found = [check._asdict() for check in checks]
            emit({"ok": stopped is None, "stopped_at": stopped, "checks": found})
        return 1 if stopped else 0

    return run
