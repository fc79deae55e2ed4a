"""Runs that hold private data, each customer's different."""

import random
import string

CARDS = ("4111 1111 1111 1111", "5555555555554444", "4242-4242-4242-4242")
COMMIT = "3ea751c087f32b16e039a2233dd6eefecef325d5"
KEPT = f"git fetch git@example.com:shop/cart.git {COMMIT}"


def generated(seed):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=32))


NAMELESS = generated("nameless")
"""Nothing but its looks gives this one away, so it is stored, and stopped on its way out."""


def private(number):
    """A key, a password, an address, a card and a telephone number."""
    address, phone = f"customer{number}@example.com", f"415-555-014{number}"
    return generated(number), f"swordfish{number}", address, CARDS[number], phone


PRIVATE = [value for number in range(3) for value in private(number)]


def refusal(number):
    """A command and its error."""
    key, _, address, card, phone = private(number)
    return f"STRIPE_KEY={key} ./refund {address}", f"error: {address} (tel {phone}) has no {card}"


def run(number):
    _, password, address, card, phone = private(number)
    command, error = refusal(number)
    given = {"env": [{"name": "DB_PASSWORD", "value": password}], "phone": phone}
    events = [
        {"kind": "task", "goal": f"Refund the order of {address}, paid with {card}"},
        {"kind": "step", "tool": "bash", "input": command, "output": error, "exit_code": 1},
        {"kind": "step", "tool": "deploy", "input": given, "output": f"ok {NAMELESS}"},
        {"kind": "step", "tool": "bash", "input": KEPT, "output": "", "exit_code": 0},
        {"kind": "message", "role": "user", "text": f"Please always send a receipt to {address}"},
        {
            "kind": "failure",
            "type": "ERROR",
            "cause": f"The ledger {NAMELESS} refused {private(0)[3]}",
            "lesson": f"Open the ledger with STRIPE_KEY={private(0)[0]} and tell {private(0)[2]}.",
        },
        {"kind": "outcome", "success": True},
    ]
    return [event | {"episode": f"run-{number}"} for event in events]


RUNS = [event for number in range(3) for event in run(number)]
