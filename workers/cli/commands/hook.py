"""The help of `thrice hook`. `cli.main` handles a real call, without argparse."""

from argparse import ArgumentParser

from thrice.producers.hooks import main
from thrice.workers.cli.dispatch import Run


def hook(parser: ArgumentParser) -> Run:
    parser.add_argument("agent", choices=main.AGENTS, help="whose payload is on standard input")
    return lambda args: main.main(args.agent)
