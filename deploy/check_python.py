"""Say why thrice cannot be installed with this Python, before pip fails to build a dependency."""

import platform
import sys
import sysconfig


def obstacle(version: "tuple[int, int]", system: str, machine: str, host: str) -> str:
    """`host` is the system that Python was built for, such as x86_64-pc-linux-musl."""
    if not (3, 11) <= version < (3, 15):
        return "thrice needs Python 3.11 to 3.14; try: make PYTHON=python3.13"
    if "musl" in host:
        return "onnxruntime has no wheels for Alpine or other musl systems; use one with glibc"
    if (system, machine) == ("Darwin", "x86_64") and version >= (3, 14):
        return "onnxruntime has no wheels for 3.14 on Intel Macs; try: make PYTHON=python3.13"
    return ""


if __name__ == "__main__":
    host = sysconfig.get_config_var("HOST_GNU_TYPE") or ""
    sys.exit(obstacle(sys.version_info[:2], platform.system(), platform.machine(), host) or None)
