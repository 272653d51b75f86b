"""Node names, unique across the project."""

from collections.abc import Iterable


class Namer:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._last_suffix: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        """`wanted` if it is free, else the first free of `wanted_2`, `wanted_3` and so on."""
        name = wanted
        while name in self._taken:
            self._last_suffix[wanted] = self._last_suffix.get(wanted, 1) + 1
            name = f"{wanted}_{self._last_suffix[wanted]}"
        self._taken.add(name)
        return name
