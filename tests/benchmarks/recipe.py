"""How far a direct query of Qdrant agrees with `guard`, on the Django runs.

Half of the queries are what those agents said they were about to do, and half are other teams'
prompts, to which a Django rule seldom applies.
"""

import random
import re

from qdrant_client import QdrantClient, models

from tests.benchmarks.load import arguments, scratch_stack, show
from tests.benchmarks.teams import typed_prompts
from tests.qdrant_http import QdrantHttp
from thrice.pipeline.embedder import Embedder
from thrice.producers.readers import Refusal, read

QUERIES = 150
EXAMPLE = "write a script that reproduces the bug with Django models"
RECIPES = {
    "the nearest five": ({}, {"text": None}),
    **{
        f"rules, text from {x}": ({"has": "rule"}, {"text": x})
        for x in (0.15, 0.2, 0.25, 0.3, 0.35)
    },
    "rules, text from 0.25 or goals from 0.4": ({"has": "rule"}, {"text": 0.25, "goals": 0.4}),
}


def query(qdrant, vector, where, floors):
    must = [
        models.FieldCondition(key=key, match=models.MatchValue(value=value))
        for key, value in ({"project": "django"} | where).items()
    ]
    options = {"query_filter": models.Filter(must=must), "limit": 5}
    return {
        point.payload["pattern"]
        for using, floor in floors.items()
        for point in qdrant.query_points(
            "thrice_guardrails", vector, using=using, score_threshold=floor, **options
        ).points
    }


def run(data, quick):
    paths = sorted(data.rglob("django__*.traj.json*"))
    events = [event for path in paths for event in read(path) if not isinstance(event, Refusal)]
    plans = {
        found[1]
        for event in events
        if (
            found := re.search(
                r"(?:Let me|Let's|I'll) ([^.:\n]{25,120})", event.get("reasoning", "")
            )
        )
    }
    others = [text for team in sorted(data.glob("teams/*/")) for text in typed_prompts(team)]
    rng = random.Random(0)
    queries = [EXAMPLE, *rng.sample(sorted(plans), QUERIES), *rng.sample(others, QUERIES)]
    with QdrantHttp() as server, scratch_stack(THRICE_QDRANT_URL=server.url) as stack:
        stack.send(events, "django")
        stack.wait(seconds=600)
        answers = [stack.call("guard", project="django", task=text) for text in queries]
        wanted = [{advice["pattern"] for advice in answer} for answer in answers]
        qdrant, embed = QdrantClient(server.url, check_compatibility=False), Embedder().embed
        for name, recipe in RECIPES.items():
            found = [query(qdrant, embed(text), *recipe) for text in queries]
            both = sum(len(a & b) for a, b in zip(found, wanted, strict=True))
            shares = (both / max(1, sum(map(len, each))) for each in (found, wanted))
            example = f"{len(found[0] & wanted[0])} of {len(wanted[0])} for the example"
            show(f"{name}: precision, recall", ", ".join(f"{s:.2f}" for s in shares), example)


if __name__ == "__main__":
    run(**vars(arguments(__doc__)))
