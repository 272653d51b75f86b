"""The project's own macros, as far as they run without dbt or a database."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from jinja2 import Template

from .outcome import NotConvertibleError
from .sql import quoted

_BLOCK = re.compile(r"\{%[-+]?\s*(?P<kind>macro|test)\s+(?P<name>\w+)(?P<rest>.*?)end(?P=kind)\s*[-+]?%\}", re.DOTALL)
# What `api.Column.translate_type` does where an adapter has no table of its own.
_PLAIN_TYPE_LABELS = ("duckdb", "postgres", "redshift", "snowflake")


def definitions(text: str) -> dict[str, str]:
    """Each macro's source by its name. A generic test is the macro `test_<name>`."""
    names = (("test_" * (block["kind"] == "test") + block["name"], block["rest"]) for block in _BLOCK.finditer(text))
    return {name: f"{{% macro {name}{rest}endmacro %}}" for name, rest in names}


class _ReturnedError(Exception):
    """How `return()` leaves a macro."""


def _return(value: Any) -> None:
    raise _ReturnedError(value)


class Partly:
    """One of dbt's objects, of which we have only some attributes."""

    def __init__(self, label: str, /, **known: Any) -> None:
        self._label = label
        vars(self).update(known)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("unsafe_callable", "alters_data", "jinja_pass_arg"):  # Jinja asks for these
            raise AttributeError(name)
        raise NotConvertibleError(f"its Jinja needs dbt: it uses {self._label}.{name}")

    def __str__(self) -> str:
        raise NotConvertibleError(f"its Jinja needs dbt: it uses {self._label}")


class Macros:
    def __init__(self, project: str, sources: Mapping[str, str], adapter: str, dialect: str) -> None:
        self._project, self._sources, self._adapter, self._dialect = project, sources, adapter, dialect

    def of_test(self, test: str) -> str | None:
        """The macro that dbt runs for a generic test, if it is the project's."""
        return f"test_{test}" if f"test_{test}" in self._sources else self.implementation(f"test_{test}")

    def source(self, name: str) -> str:
        return self._sources[name]

    def implementation(self, name: str) -> str | None:
        parents = ["postgres"] * (self._adapter == "redshift") + ["spark"] * (self._adapter == "databricks")
        names = (f"{prefix}__{name}" for prefix in (self._adapter, *parents, "default"))
        return next((name for name in names if name in self._sources), None)

    def add_to(self, names: dict[str, Any], compiled: Callable[[str], Template]) -> None:
        """Makes the macros callable in templates that are rendered with `names`, as they themselves are."""
        modules: dict[str, Any] = {}

        def call(name: str, /, *arguments: Any, **named: Any) -> Any:
            if name not in modules:
                modules[name] = compiled(self._sources[name]).make_module(names)
            try:
                return getattr(modules[name], name)(*arguments, **named)
            except _ReturnedError as returned:
                return returned.args[0]

        def dispatch(macro_name: str, macro_namespace: str | None = None) -> Any:
            if not (name := self.implementation(macro_name)):
                raise NotConvertibleError(f"its Jinja needs dbt: it uses {macro_namespace or 'dbt'}.{macro_name}")
            return own[name]

        own = {name: partial(call, name) for name in self._sources}
        translates = {"translate_type": _translate_type} if self._adapter in _PLAIN_TYPE_LABELS else {}
        dbts = {
            "return": _return,
            "execute": True,
            "log": lambda *_, **__: "",
            "target": Partly("target", type=self._adapter),
            "api": Partly("api", Column=Partly("api.Column", **translates)),
            "adapter": Partly(
                "adapter", type=lambda: self._adapter, dispatch=dispatch, quote=partial(quoted, dialect=self._dialect)
            ),
            self._project: Partly(self._project, **own),
        }
        names.update({name: value for name, value in (dbts | own).items() if name not in names})


def _translate_type(name: str) -> str:
    return "TEXT" if name.upper() == "STRING" else name
