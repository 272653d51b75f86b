"""How the parameters of two plans differ."""

from collections.abc import Iterator

from ..wording import quoted
from .changes import Finding
from .versions import Versions, rank_keys, replaced, shown


def rank_params(versions: Versions, key: str) -> Iterator[Finding]:
    """A parameter chooses rows, so any change to one may leave some unchecked."""
    old, new = versions.old.get(key, {}), versions.new.get(key, {})
    for name in {**old, **new}:
        called = f"the parameter {quoted(name)}"
        if name not in new:
            yield Finding("neutral", f"no longer takes {called}")
        elif name not in old and "default" in new[name]:
            yield Finding("review", f"now takes {called}, by default {shown(new[name]['default'])}")
        elif name not in old:
            yield Finding("review", f"every run must now be given {called}")
        else:
            rankers = {part: replaced("review", f"the {part} of {called}") for part in ("type", "default")}
            yield from rank_keys(Versions.of(old[name], new[name]), rankers)
