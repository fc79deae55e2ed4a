"""`memory/skill-review/candidates.md`. What people wrote around thrice's part stays as it is."""

from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.model.errors import InvalidRequest

PATH = "memory/skill-review/candidates.md"

BEGIN = "<!-- thrice:candidates begin (thrice report rewrites this part) -->"
END = "<!-- thrice:candidates end -->"


def write(folder: Path, markdown: str) -> Path:
    path = folder / PATH
    disk.make_record_folder(path.parent)
    target = disk.real(path)
    # A checkout may come from a stranger, and a shell would run what stands in backticks.
    if target.suffix != ".md":
        raise InvalidRequest(f"{path} is a link to {target}, which is no Markdown file")
    with disk.locked(target.parent):
        old = disk.read_bytes(target) or b""
        try:
            text = disk.Text(old)
        except UnicodeDecodeError as error:
            raise InvalidRequest(
                f"{path} is not valid {error.encoding}, so it was left alone"
            ) from None
        new = text.encode(_with_block(text.content, markdown))
        if new != old and not disk.replace_file(target, new, if_still=old):
            raise InvalidRequest(f"{path} was changed just now, so it was left as it is; try again")
    return path


def _with_block(text: str, markdown: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    block = f"{BEGIN}\n{markdown}{END}".replace("\n", newline)
    upto, end, below = text.rpartition(END)
    above, begin, _ = upto.rpartition(BEGIN)
    if begin and end and END not in upto[len(above) :]:
        return above + block + below
    if text:
        text += newline * (1 if text.endswith("\n") else 2)
    return text + block + newline


def clear(folder: Path) -> None:
    """Take thrice's part out. The next report writes it again."""

    def without(text: str) -> str:
        before, _, rest = text.partition(BEGIN)
        _, end, after = rest.partition(END)
        return (before + after if (before + after).strip() else "") if end else text

    disk.edit_text(folder / PATH, without)
