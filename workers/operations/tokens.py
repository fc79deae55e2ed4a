"""Creating, listing and revoking access tokens."""

from typing import Annotated, TypedDict

from msgspec import Meta

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import tokens
from thrice.pipeline.stores.redis.tokens import Grant, Token
from thrice.producers.events import clean_text
from thrice.workers.context import Context
from thrice.workers.operations.listings import iso


class TokenView(TypedDict):
    id: str
    name: str
    project: str | None
    scopes: list[Grant]
    created: str


class NewToken(TokenView):
    token: str
    """The secret, which is shown only this once."""


class Revoked(TypedDict):
    revoked: str


def create(
    context: Context,
    project: str,
    scopes: Annotated[list[Grant], Meta(min_length=1)],
    name: Annotated[str, Meta(max_length=100)] = "",
    all_projects: bool = False,
) -> NewToken:
    reach = None if all_projects else project
    token, secret = tokens.create(context.redis, clean_text(name), reach, scopes)
    return {**_view(token), "token": secret}


def list_all(context: Context, project: str) -> list[TokenView]:
    return [_view(token) for token in tokens.every(context.redis)]


def revoke(context: Context, project: str, id: str) -> Revoked:
    """Revoke a token by its id, or by its secret, such as one that was found in a log."""
    if token := tokens.find(context.redis, id):
        id = token.id
    if not tokens.revoke(context.redis, id):
        raise InvalidRequest(f"there is no token {clean_text(id, 60)!r}; see `thrice tokens list`")
    return {"revoked": id}


def _view(token: Token) -> TokenView:
    return {
        "id": token.id,
        "name": token.name,
        "project": token.project,
        "scopes": token.scopes,
        "created": iso(token.created),
    }
