"""A cached property for objects that a compile makes by the ten thousand."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """`functools.cached_property`, without its lock on Python 3.11 and without making the instance a `__dict__`."""

        def __init__(self, compute):
            self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = self._compute(instance)
            object.__setattr__(instance, self._name, value)  # also on a frozen dataclass
            return value


__all__ = ["cached_property"]
