"""Making and revoking access tokens."""

from typing import Annotated, Any

from msgspec import Meta, structs

from thrice.pipeline.model.errors import Refused
from thrice.pipeline.stores.redis import tokens
from thrice.pipeline.stores.redis.tokens import Grant, Token
from thrice.producers.events import clean_text
from thrice.workers.context import Context
from thrice.workers.operations.listings import iso


def create(
    context: Context,
    project: str,
    scopes: Annotated[list[Grant], Meta(min_length=1)],
    name: Annotated[str, Meta(max_length=100)] = "",
    all_projects: bool = False,
) -> dict[str, Any]:
    reach = None if all_projects else project
    token, secret = tokens.create(context.redis, clean_text(name), reach, scopes)
    return _view(token) | {"token": secret}


def every(context: Context, project: str) -> list[dict[str, Any]]:
    return [_view(token) for token in tokens.every(context.redis)]


def revoke(context: Context, project: str, id: str) -> dict[str, str]:
    """`id` may also be the token itself, which is what one has after finding it in a log."""
    if token := tokens.find(context.redis, id):
        id = token.id
    if not tokens.revoke(context.redis, id):
        raise Refused(f"there is no token {clean_text(id, 60)!r}; see `thrice tokens list`")
    return {"revoked": id}


def _view(token: Token) -> dict[str, Any]:
    return structs.asdict(token) | {"created": iso(token.created)}
