"""`params` in sqlassay.yml, and the tag that names one."""

import re
from dataclasses import replace

from sqlglot import exp

from ..column_types import ColumnType
from ..faults import Code, Faults, refusal
from ..params import EXAMPLES, NAME, Param, marker
from ..sql.query import Query, parse_expression
from ..sql.text import SqlText
from .declared_types import read_column_type
from .pz_template import Call
from .yaml_tree import Node

# As SQL, 2026-01-31 would be a subtraction.
_PLAIN_VALUE = re.compile(r"[-+]?[0-9][0-9.-]*([T ][0-9][0-9:.+Z-]*)?")
_MAX_PRECISION = 38
_ONE_VALUE = "Write one value, such as current_date - 1 or (SELECT max(day) FROM orders)."


def param_sql(call: Call, in_sql: bool = True) -> str:
    """What stands for a tag until a dialect spells it."""
    name = call.arguments[0]
    if not in_sql:
        message = "param() has a value only when the script runs, so it can stand only in a check's SQL"
        raise refusal(Code.TEMPLATE, call.place, message, "Use it in a 'where' or an 'expression', or use var().")
    if not re.fullmatch(NAME, name.text):
        remedy = "A parameter's name has up to 30 lower-case letters, digits and '_'."
        raise refusal(Code.TEMPLATE, name.place, f"unknown parameter {name.text[:40]!r}", remedy)
    return marker(name.text)


def read_params(section: Node, dialect: str, faults: Faults) -> tuple[Param, ...]:
    """One that is at fault is kept as well as it can be, so that its uses are not reported too."""
    params = []
    for key, entry in section.entries():
        param = Param(key.text, ColumnType("text"), key.place)
        with faults.collecting():
            param = replace(param, type=_type(type_)) if (type_ := entry.get("type")) else param
            if default := entry.get("default"):
                param = replace(param, default=_default(default, param, dialect))
        params.append(param)
    return tuple(params)


def _type(node: Node) -> ColumnType:
    type_ = read_column_type(node)
    if type_.kind not in EXAMPLES:
        remedy = f"Use one of {', '.join(EXAMPLES)}, and cast it in your SQL."
        raise refusal(Code.SHAPE, node.place, f"a parameter cannot be of the type '{node.text}'", remedy)
    if type_.parameters and type_.kind != "decimal":
        raise refusal(Code.SHAPE, node.place, "only a decimal parameter has a size", f"Write '{type_.kind}' alone.")
    if type_.parameters and not max(type_.parameters[1], 1) <= type_.parameters[0] <= _MAX_PRECISION:
        remedy = f"Give it 1 to {_MAX_PRECISION} digits, and no more than those after the point."
        raise refusal(Code.SHAPE, node.place, f"not every engine has a {type_}", remedy)
    return type_


def _default(node: Node, param: Param, dialect: str) -> Query | str:
    if not isinstance(node.data, str) or _PLAIN_VALUE.fullmatch(node.text):
        has_zone = param.type.kind == "timestamp" and re.search(r":.*[-+Z]", node.text)
        if has_zone or (value := param.read(node.text, "UTC")) is None:
            raise refusal(Code.SHAPE, node.place, f"this default is not {param.wanted}", "Correct it, or the type.")
        return value
    # Like an aggregate, and unlike a condition, it is translated as a value.
    expression = parse_expression(SqlText.in_yaml(node.text, node.place), dialect, _ONE_VALUE, is_aggregate=True)
    for part in expression.tree.walk(prune=lambda part: isinstance(part, exp.Query)):
        if isinstance(part, exp.Column):
            message = f"a default is a SQL expression, so '{part.name}' would be a column"
            raise refusal(Code.SQL, node.place, message, f"""For a text, write: default: "'{part.name}'".""")
        if isinstance(part, exp.AggFunc | exp.Window):
            raise refusal(Code.SQL, node.place, "a default has no rows to aggregate", _ONE_VALUE)
    return expression
