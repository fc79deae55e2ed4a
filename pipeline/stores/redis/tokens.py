"""Access tokens. Redis keeps only a hash of each, so a token can be shown only when it is made."""

import secrets
import time
from hashlib import sha256
from typing import Literal

from msgspec import Struct, json

from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Redis

Grant = Literal["publish", "read", "admin"]
GRANTS: tuple[Grant, ...] = ("publish", "read", "admin")


class Token(Struct):
    id: str
    name: str
    project: str | None
    """None stands for every project."""
    scopes: list[Grant]
    created: float


def create(redis: Redis, name: str, project: str | None, scopes: list[Grant]) -> tuple[Token, str]:
    """The token and its secret. `admin` includes the other scopes."""
    secret = f"thrice_{secrets.token_hex(24)}"
    granted = [scope for scope in GRANTS if scope in scopes or "admin" in scopes]
    token = Token(_hash(secret)[:12], name, project, granted, time.time())
    redis.hset(keys.TOKENS, _hash(secret), json.encode(token))
    return token, secret


def find(redis: Redis, secret: str) -> Token | None:
    stored = redis.hget(keys.TOKENS, _hash(secret))
    return json.decode(stored, type=Token) if stored else None


def every(redis: Redis) -> list[Token]:
    found = [json.decode(stored, type=Token) for stored in redis.hvals(keys.TOKENS)]
    return sorted(found, key=lambda token: token.created)


def revoke(redis: Redis, id: str) -> bool:
    """Return whether there was such a token."""
    hashes = [name for name in redis.hkeys(keys.TOKENS) if name[:12].decode() == id]
    if hashes:
        with redis.pipeline(transaction=False) as writes:
            lua.insist(writes, "HSET", keys.REVOKED, hashes[0], 1)
            writes.hdel(keys.TOKENS, *hashes).execute()
    return bool(hashes)


def _hash(secret: str) -> str:
    """A secret has 192 random bits, so a slow or salted hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()
