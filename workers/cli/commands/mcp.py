"""`thrice mcp`."""

import os
import threading
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, ExitStack

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.session import Session, session


def mcp(parser: ArgumentParser) -> Run:
    parser.add_argument("--folder", help="serve that folder's project, not the current one's")

    def run(args: Namespace) -> None:
        from thrice.workers.cli.mcp_server import create_server

        if args.folder:
            os.chdir(args.folder)
        lock = threading.Lock()
        held: list[Session] = []

        def open_session() -> AbstractContextManager[Session]:
            """The first call starts the embedded stack, which stays until the agent leaves."""
            with lock:
                if not held:
                    held.append(lifetime.enter_context(session(args)))
            return session(args)

        with ExitStack() as lifetime:
            create_server(open_session).run()

    return run
