"""Images made of this machine's own programs, so that no registry is needed."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

from tests.qdrant_http import BINARY
from thrice.workers.runtime.stack import redis_server

ROOT = Path(__file__).parents[2]
BASE, THRICE, RELEASE = "thrice-test/base", "thrice-test/thrice", "thrice-test/release"
REDIS, QDRANT = "thrice-test/redis", "thrice-test/qdrant"
FIRST_RELEASE = "371a137"

_PROGRAMS = ("sh", "find", "grep", "mkdir", "chown", "chmod", "sleep", "uname")
# Wheels count on these, and pip on the machine's way to its package index.
_LIBRARIES = r"/lib(?:stdc\+\+|gcc_s|z|dl|rt|pthread|util|resolv)\.so\.\d+$"
_CERTIFICATES = "/etc/ssl/certs"  # Qdrant does not start without them
_SETTINGS = (_CERTIFICATES, "/etc/pip.conf", "/etc/os-release", "/usr/share/python-wheels")
_VARIABLES = r"PIP_(?!FIND)|HF_|ORT_|SSL_CERT|REQUESTS_CA"


def docker(*words, **options):
    done = subprocess.run(["docker", *map(str, words)], capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]
    return done.stdout.decode().strip()


def has_engine():
    return (
        shutil.which("docker")
        and not subprocess.run(["docker", "info"], capture_output=True).returncode
    )


def build(with_release):
    if not docker("images", "--quiet", BASE):
        _base()
    dockerfile = ROOT / "deploy/Dockerfile"
    docker(
        "build",
        "--network=host",
        "-f",
        dockerfile,
        f"--build-arg=BASE_IMAGE={BASE}",
        "-t",
        THRICE,
        ROOT,
    )
    server = Path(redis_server.binary())
    client = server.with_name(server.name.replace("server", "cli"))
    _import(REDIS, {"redis-server": server, "redis-cli": client}, [], ["WORKDIR /data"])
    if BINARY:
        changes = ["WORKDIR /qdrant", 'CMD ["qdrant"]']
        _import(QDRANT, {"qdrant": Path(BINARY)}, [Path(_CERTIFICATES)], changes)
    else:
        start = "python -P /qdrant_http.py 6333 $QDRANT__SERVICE__API_KEY 0.0.0.0"
        _derive(QDRANT, ROOT / "tests", f"COPY qdrant_http.py /\nENTRYPOINT {start}")
    if with_release:
        with tempfile.TemporaryDirectory() as folder:
            source = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
            install = "pip install --no-deps --force-reinstall /source"
            _derive(RELEASE, folder, f"USER 0\nCOPY . /source\nRUN {install}\nUSER 10001")


def _derive(name, context, steps):
    recipe = f"FROM {THRICE}\n{steps}\n".encode()
    docker("build", "--network=host", "-f", "-", "-t", name, context, input=recipe)


def _base():
    library = Path(sysconfig.get_path("stdlib"))
    modules = [path for path in library.iterdir() if path.name not in ("site-packages", "test")]
    known = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    libraries = {Path(word) for word in known.split() if re.search(_LIBRARIES, word)}
    extensions = _needed(*library.glob("lib-dynload/*.so"))
    settings = [Path(path) for path in _SETTINGS if os.path.exists(path)]
    variables = [f"ENV {k}={v}" for k, v in os.environ.items() if re.match(_VARIABLES, k)]
    python = Path(sys.executable).resolve()
    _import(BASE, {"python3": python}, [*modules, *libraries, *extensions, *settings], variables)


def _import(name, programs, files, changes):
    """`programs` get their names in /bin, and all files keep their paths."""
    programs |= {each: Path(shutil.which(each)) for each in _PROGRAMS}
    programs = {link: path.resolve() for link, path in programs.items()}
    paths = {*files, *programs.values(), *_needed(*programs.values())}
    with tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
            for path in sorted(paths):
                archive.add(path, os.path.normpath(path), filter=_readable)
            for link, path in programs.items():
                archive.addfile(_entry(f"bin/{link}", tarfile.SYMTYPE, linkname=str(path)))
            archive.addfile(_entry("tmp", tarfile.DIRTYPE, mode=0o1777))
            archive.addfile(_entry("etc/passwd", tarfile.REGTYPE))
        file.seek(0)
        flags = [f"--change={each}" for each in ("ENV PATH=/bin", *changes)]
        docker("import", *flags, "-", name, stdin=file)


def _needed(*programs):
    listed = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    return {Path(path) for path in re.findall(r"(/\S+) \(0x", listed)}


def _readable(entry):
    entry.mode |= 0o555
    return None if re.search(r"\.opt-\d\.pyc$|\.a$", entry.name) else entry


def _entry(name, type, **fields):
    entry = tarfile.TarInfo(name)
    for field, value in (fields | {"type": type}).items():
        setattr(entry, field, value)
    return entry
