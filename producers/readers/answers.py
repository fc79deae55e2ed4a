"""What people write when an agent asks them to choose."""

from thrice.producers.readers.reader import Json, objects, part, text_of


def free_answers(result: Json) -> str:
    """What a person wrote in reply to the agent's questions, without the options they picked."""
    if "answers" not in result:
        return ""
    options = (o for each in objects(result.get("questions")) for o in objects(each.get("options")))
    labels = sorted(filter(None, (text_of(o.get("label")) for o in options)), key=len, reverse=True)
    written = [text_of(part(each).get("notes")) for each in part(result, "annotations").values()]
    for answer in map(text_of, part(result, "answers").values()):
        while picked := next(
            (each for each in labels if f"{answer}, ".startswith(f"{each}, ")), ""
        ):
            answer = answer[len(picked) + 2 :]
        written.append(answer)
    return "\n".join(dict.fromkeys(filter(None, written)))
