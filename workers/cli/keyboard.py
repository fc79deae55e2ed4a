"""Asking a person at a terminal."""

import os
import sys
import termios
import tty


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def key(prompt: str, keys: str, at_end: str) -> str:
    """Read one of the keys, without Enter. Return `at_end` on Ctrl-D or a closed terminal."""
    descriptor = sys.stdin.fileno()
    before = termios.tcgetattr(descriptor)
    try:
        # What was typed ahead is kept, and Ctrl-C still interrupts.
        tty.setcbreak(descriptor, termios.TCSANOW)
        print(prompt, end=" ", flush=True)
        while (pressed := _read(descriptor, at_end)) not in keys:
            pass
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, before)
    print(pressed)
    return pressed


def line(prompt: str, text: str) -> str:
    """Let the person edit `text` on one line, and return the result."""
    import readline

    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        return input(prompt).strip()
    except EOFError:
        return ""
    finally:
        readline.set_startup_hook()


def _read(descriptor: int, at_end: str) -> str:
    """An arrow key sends letters too, so what follows an escape is dropped."""
    data = os.read(descriptor, 1)
    if data == b"\x1b":
        termios.tcflush(descriptor, termios.TCIFLUSH)
    return at_end if data in (b"", b"\x04") else data.decode("latin-1").lower()
