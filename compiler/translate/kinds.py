"""The family of an expression's type, where its text shows it. A column's is never known."""

from sqlglot import exp

TIMES = ("date", "timestamp")
NUMBERS = ("integer", "decimal", "float", "number")

_KIND = "sqlassay_kind"
_TYPES = {
    "integer": exp.DataType.INTEGER_TYPES,
    "decimal": {exp.DType.DECIMAL},
    "float": exp.DataType.FLOAT_TYPES,
    "text": exp.DataType.TEXT_TYPES,
    "boolean": {exp.DType.BOOLEAN},
    "date": {exp.DType.DATE},
    "timestamp": {exp.DType.DATETIME, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ, exp.DType.TIMESTAMPTZ},
}


def kind_of(node: exp.Expr) -> str | None:
    match node:
        case _ if _KIND in node.meta:
            return str(node.meta[_KIND])
        case exp.Paren():
            return kind_of(node.this)
        case exp.Cast():
            return next((kind for kind, types in _TYPES.items() if node.to.this in types), None)
        case exp.CurrentDate() | exp.TsOrDsToDate() | exp.TsOrDsAdd() | exp.Date():
            return "date"
        case exp.CurrentTimestamp() | exp.DateTrunc() | exp.TimestampTrunc():
            return "timestamp"
        case exp.Anonymous() if node.name.lower() == "now":
            return "timestamp"
        case exp.Add() | exp.Sub():
            if isinstance(node.left, exp.Interval) or isinstance(node.right, exp.Interval):
                return "timestamp"
            return "date" if [kind_of(node.left), kind_of(node.right)].count("date") == 1 else "number"
        case exp.Mul() | exp.Div() | exp.Mod() | exp.Neg() | exp.Count() | exp.Sum() | exp.Avg() | exp.Length():
            return "number"
    return "number" if node.is_number else None


def with_kind(node: exp.Expr, kind: str | None) -> exp.Expr:
    """Lets what stands in for an expression show the same kind, and spares a long sum from being walked again."""
    if kind:
        node.meta[_KIND] = kind
    return node
