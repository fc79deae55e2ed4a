"""The `thrice` command. A hook must start in milliseconds, so this imports nothing up front."""

import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from thrice.producers.hooks.main import main as hook

        return hook(sys.argv[2] if len(sys.argv) > 2 else "")
    from thrice.workers.cli.dispatch import dispatch

    return dispatch(sys.argv[1:])
