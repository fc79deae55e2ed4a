"""The hook's process. An agent starts it for every tool call, so it must be over at once.

It only passes bytes: to the service of a stack on this machine, or for a remote one to a
`resident`. Importing `json` or `socket` alone would take as long as Python takes to start.
"""

import _socket
import os
import select
import sys
import time

from thrice.producers.environment import paths

AGENTS = ("claude-code", "cursor", "codex", "copilot", "gemini")
MAX_PAYLOAD_BYTES = 32 * 2**20
SETTINGS_HEADER = "Thrice-Hook"
REDIS_HEADER = "Thrice-Redis"
AGENT_HEADER = "Thrice-Agent-Version"
PER_CALL = ("THRICE_PROJECT", "THRICE_EPISODE", "THRICE_USER_ROLE")
_SHARED = ("THRICE_", "HOME", "SSL_CERT_", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
WAIT_SECONDS = 0.6
"""For the agent's input and the stack's answer together. The rest of a second is for spooling."""


def main(agent: str) -> int:
    """Always 0: to an agent, exit code 2 means "block this call" or "erase this prompt"."""
    deadline = time.monotonic() + WAIT_SECONDS
    try:
        if agent not in AGENTS:
            raise ValueError(f"usage: thrice hook {{{','.join(AGENTS)}}} [--project NAME] < JSON")
        os.write(1, _answer(agent, deadline))
    except BaseException as error:
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.write(2, f"thrice: {error}\n".encode(errors="replace"))
        except OSError:
            pass
    return 0


def _answer(agent: str, deadline: float) -> bytes:
    payload, settings = _read_input(deadline), _settings()
    running = True
    try:
        return _relay(agent, payload, settings, deadline)
    except (FileNotFoundError, ConnectionRefusedError):
        running = False
    except OSError:
        pass
    from thrice.producers.hooks.call import HookCall
    from thrice.producers.hooks.standalone import answer

    call = HookCall.parse(agent, payload, settings, _variable("AI_AGENT"))
    return answer(call, deadline, start=not running)


def resident_socket() -> str:
    """A resident serves only hooks that have its own code and settings."""
    from _blake2 import blake2b

    settings = sorted(
        f"{name}={value}"
        for name, value in os.environ.items()
        if name.upper().endswith("_PROXY") or (name.startswith(_SHARED) and name not in PER_CALL)
    )
    code = getattr(__spec__.loader, "archive", __file__)
    name = os.fsencode("\0".join([code, str(os.stat(code).st_mtime_ns), *settings]))
    return os.path.join(paths.sockets(), blake2b(name, digest_size=7).hexdigest())


def _read_input(deadline: float) -> bytes:
    """Standard input, also when the agent forgets to close it."""
    data = bytearray()
    while select.select([0], [], [], max(deadline - time.monotonic(), 0.02))[0]:
        if not (chunk := os.read(0, 2**20)):
            break
        data += chunk
        if len(data) > MAX_PAYLOAD_BYTES:
            raise ValueError(f"the input is larger than the limit of {MAX_PAYLOAD_BYTES >> 20} MiB")
    return bytes(data)


def _settings() -> str:
    """What only this process knows, in the order of `Call.parse`, and fit for an HTTP header.

    A service of the first release takes exactly these five, so anything more needs its own header.
    """
    project = os.environ.get("THRICE_PROJECT", "")
    words = [part for word in sys.argv for part in word.split("=", 1)]
    if "--project" in words[:-1]:
        project = words[words.index("--project") + 1]
    try:
        folder = os.getcwd()
    except FileNotFoundError:  # the agent has removed its own worktree
        folder = ""
    named = (os.environ.get(name, "") for name in ("THRICE_EPISODE", "THRICE_USER_ROLE"))
    return os.fsencode("\0".join([os.urandom(8).hex(), folder, project, *named])).hex()


def _variable(name: str) -> str:
    return os.fsencode(os.environ.get(name, "")).hex()


def _relay(agent: str, payload: bytes, settings: str, deadline: float) -> bytes:
    head = (
        f"POST /v1/hooks/{agent} HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(payload)}\r\n{SETTINGS_HEADER}: {settings}\r\n"
        f"{REDIS_HEADER}: {_variable('THRICE_REDIS_URL')}\r\n"
        f"{AGENT_HEADER}: {_variable('AI_AGENT')}\r\n\r\n"
    )
    service = _socket.socket(_socket.AF_UNIX)
    response = b""
    try:
        service.settimeout(max(deadline - time.monotonic(), 0.01))
        service.connect(resident_socket() if paths.service_url() else paths.service_socket())
        service.sendall(head.encode() + payload)
        while True:
            service.settimeout(max(deadline - time.monotonic(), 0.01))
            if not (chunk := service.recv(2**16)):
                break
            response += chunk
    finally:
        service.close()
    if response[8:13] != b" 200 ":
        raise OSError("the service did not take the call")
    return response.partition(b"\r\n\r\n")[2]
