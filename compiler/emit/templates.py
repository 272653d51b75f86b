"""Load a dialect's macros over the base ones. All of them call each other through `q`."""

from collections.abc import Callable, Mapping
from functools import cache
from types import CodeType
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from jinja2.runtime import Macro

from ..resources import DIALECTS
from .fragments import indent

_ENVIRONMENT = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.filters["indent"] = indent
_ENVIRONMENT.filters["macro"] = lambda value, macro: macro(value)  # for map("macro", q.some_macro)
# Compiling a template is the dearest part of a small run, so those for writes wait until a plan has one.
_LOAD_ORDER = ("checks", "script", "writes")


@cache
def _compiled(folder: str, stem: str) -> CodeType | None:
    path = DIALECTS / folder / f"{stem}.sql.jinja"
    return _ENVIRONMENT.compile(path.read_text(encoding="utf-8"), path.name, str(path)) if path.is_file() else None


class Macros:
    def __init__(self, dialect: str, names: Mapping[str, Any]) -> None:
        self._dialect, self._globals = dialect, {**names, "q": self}
        self._pending = list(_LOAD_ORDER)

    def __getattr__(self, name: str) -> Callable[..., str]:
        while self._pending and name not in vars(self) and not name.startswith(("_", "jinja_")):
            self._load(self._pending.pop(0))
        if name not in vars(self):
            raise AttributeError(name)
        macro: Callable[..., str] = vars(self)[name]
        return macro

    def _load(self, stem: str) -> None:
        for code in filter(None, (_compiled("base", stem), _compiled(self._dialect, stem))):
            module = Template.from_code(_ENVIRONMENT, code, dict(self._globals)).module
            vars(self).update({name: _trimmed(item) for name, item in vars(module).items() if isinstance(item, Macro)})


def _trimmed(macro: Macro) -> Callable[..., str]:
    return lambda *args, **kwargs: macro(*args, **kwargs).strip()
