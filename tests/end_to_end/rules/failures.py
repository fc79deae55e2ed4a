"""Failures as agents report them and write them down, and a little git."""

import subprocess

DATABASE = ("DATABASE_URL was unset during the migration", "Export DATABASE_URL before migrating.")
FONTS = ("The PDF export lacked its fonts", "Build the font cache before exporting.")
LOCALE = ("Invoices showed dates in the wrong locale", "Format invoice dates with babel.")


def reports(topic, times=3):
    cause, lesson = topic
    return [{"kind": "failure", "type": "ERROR", "cause": cause, "lesson": lesson}] * times


def write_down(folder, topic, *clocks, day="2026-05-04"):
    cause, lesson = topic
    path = folder / "memory/failures" / f"{day}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for clock in clocks:
            file.write(f"\n## {clock} - [ERROR] {cause[:20]}\n\n")
            file.write(f"- **Cause:** {cause}\n- **Lesson:** {lesson}\n")
    return path


def git(folder, *args, check=True):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    command = ["git", *identity, "-c", "init.defaultBranch=main", *args]
    return subprocess.run(command, cwd=folder, check=check, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Save", "--allow-empty")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
