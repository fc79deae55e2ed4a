"""What a user can teach detection, under `[detect]` in thrice.toml."""

from msgspec import Struct


class Tables(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    ignore: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    groups: dict[str, tuple[str, ...]] = {}
