"""The part of dbt's Jinja that means the same without dbt, a database or the environment."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined, UndefinedError, nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from .macros import Macros
from .outcome import DisabledError, NotConvertibleError

_BARE_CALL = re.compile(r"\s*(?:env_var|ref|var|source|doc)\s*\(.+\)\s*")
_ONE_EXPRESSION = re.compile(r"\{\{-?((?:(?!\{\{|\}\}).)*?)-?\}\}", re.DOTALL)
_DBT_NAMES = {"flags", "graph", "model", "run_started_at", "this"}


def _native(value: Any) -> Any:
    return ast.literal_eval(value) if isinstance(value, str) else value


class _Context(Context):
    """dbt defines many names that we do not. `is defined` and `default()` must not take them for absent."""

    def resolve_or_missing(self, key: str) -> Any:
        if key in _DBT_NAMES:
            raise UndefinedError(f"'{key}' is undefined")
        return super().resolve_or_missing(key)


_ENVIRONMENT = SandboxedEnvironment(undefined=StrictUndefined, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_ENVIRONMENT.context_class = _Context
_ENVIRONMENT.filters.update(as_text=str, as_bool=_native, as_number=_native, as_native=_native)


@dataclass(frozen=True)
class Deferred:
    """An argument of a file's `config()`. Most are never needed, so none is evaluated until it is."""

    expression: nodes.Expr | None  # None under an `if`


@dataclass(frozen=True)
class Jinja:
    """What every template of a project can use."""

    variables: Mapping[str, Any]
    macros: Macros
    notes: dict[str, None]  # what had to be assumed


class Renderer:
    def __init__(self, jinja: Jinja, functions: Mapping[str, Callable[..., Any]]) -> None:
        self._variables, self._notes = jinja.variables, jinja.notes
        self._names = {"var": self._var, "env_var": self._env_var, "config": lambda *_, **__: "", **functions}
        jinja.macros.add_to(self._names, _compiled)
        self._asked: dict[str, None] = {}

    def refuse_disabled(self, enabled: Any, subject: str) -> None:
        self._asked = {}
        if str(self.value(enabled)).strip().lower() in ("false", "0"):
            cause = f" by {' and '.join(self._asked)}" if self._asked else ""
            raise DisabledError(f"{subject} is disabled in dbt{cause}")

    def macro(self, name: str, arguments: Mapping[str, Any]) -> str:
        with _explained():
            return str(self._names[name](**arguments))

    def _env_var(self, name: str, *default: Any, **named: Any) -> Any:
        if not (fallback := (*default, *named.values())):
            raise NotConvertibleError(f"it depends on the environment variable {name}, and none is read")
        self._notes[f"The environment variable {name} takes its default, since none is read."] = None
        self._asked[f"the default of the environment variable {name}"] = None
        return fallback[0]

    def _var(self, name: str, *default: Any, **named: Any) -> Any:
        self._asked[f"the variable '{name}'"] = None
        if name in self._variables:
            return self.value(self._variables[name])
        if fallback := (*default, *named.values()):
            return fallback[0]
        raise NotConvertibleError(f"the variable '{name}' has no value. Give it with --vars.")

    def value(self, value: Any) -> Any:
        """Text that is one `{{ expression }}` keeps that expression's type, as in dbt."""
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, Deferred):
            if not (expression := value.expression):
                raise NotConvertibleError("its config() is under an 'if'")
            return self._evaluate(lambda: _assigning(expression))
        if not isinstance(value, str) or not re.search(r"\{[{%#]", value):
            return value
        if _ONE_EXPRESSION.fullmatch(value):
            return self._evaluate(lambda: _compiled_expression(value))
        return self.text(value)

    def argument(self, value: Any) -> Any:
        """In a test's arguments, `ref('x')` and its like need no braces."""
        if isinstance(value, list):
            return [self.argument(item) for item in value]
        return self.value(f"{{{{ {value} }}}}" if isinstance(value, str) and _BARE_CALL.fullmatch(value) else value)

    def text(self, template: str) -> str:
        with _explained():
            return _compiled(template).render(self._names)

    def _evaluate(self, template: Callable[[], Template]) -> Any:
        with _explained():
            result = vars(template().make_module(self._names))["result"]
            for item in result if isinstance(result, list | tuple) else [result]:
                if isinstance(item, Undefined):
                    str(item)  # raises
            return result


@cache
def _compiled(template: str) -> Template:
    return _ENVIRONMENT.from_string(template)


@cache
def _compiled_expression(template: str) -> Template:
    return _assigning(next(_ENVIRONMENT.parse(template).find_all(nodes.Output)).nodes[0])


def _assigning(expression: nodes.Expr) -> Template:
    tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), expression, lineno=1)], lineno=1)
    return _ENVIRONMENT.from_string(tree)


def configured(template: str) -> dict[str, Any]:
    """What a SQL file's `config()` calls set."""
    if not re.search(r"\bconfig\s*\(", template):
        return {}
    with _explained():
        tree = _ENVIRONMENT.parse(template)
    conditional = {id(call) for branch in tree.find_all(nodes.If) for call in branch.find_all(nodes.Call)}
    found: dict[str, Any] = {}
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name == "config":
            pairs = [pair for argument in call.args if isinstance(argument, nodes.Dict) for pair in argument.items]
            settings = {pair.key.value: pair.value for pair in pairs if isinstance(pair.key, nodes.Const)}
            for key, value in (settings | {keyword.key: keyword.value for keyword in call.kwargs}).items():
                found[key] = Deferred(None if id(call) in conditional else value)
    return found


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except NotConvertibleError:
        raise
    except UndefinedError as error:
        missing = re.fullmatch(r"'(.*)' is undefined", str(error))
        cause = f"it uses {missing[1]}" if missing else str(error)
        raise NotConvertibleError(f"its Jinja needs dbt: {cause}") from None
    except TemplateSyntaxError as error:
        raise NotConvertibleError(f"its Jinja cannot be read: {error.message}") from None
    except Exception as error:  # a template is a program, and may raise anything
        raise NotConvertibleError(f"its Jinja cannot be evaluated: {error}") from None
