"""Logic, arrays, aggregates, and the clauses of a query."""

from collections.abc import Iterator

from sqlglot import exp

from .idiom import Idiom, Source, aggregated


def readings(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    yield from _logic(node)
    yield from _calls(node, source)
    if name := _clause(node):
        yield Idiom(name)


def _logic(node: exp.Expr) -> Iterator[Idiom]:
    match node:
        case exp.Is(expression=exp.Boolean() as truth):
            yield Idiom(f"is_{'not_' * bool(node.args.get('negate'))}{'true' if truth.this else 'false'}")
        case exp.Case() if node.this and not all(isinstance(arm.this, exp.Literal) for arm in node.args["ifs"]):
            yield Idiom("case_of_what_may_be_null")
        case exp.In() if any(isinstance(value, exp.Null) for value in node.expressions):
            yield Idiom("in_a_list_with_null")
        case exp.All() | exp.Any():
            yield Idiom(f"comparison_with_{node.key}")
        case exp.Greatest() | exp.Least() if node.args.get("ignore_nulls"):
            values = [node.this, *node.expressions]
            yield Idiom(f"{node.key}_of_known", values=exp.Array(expressions=[value.copy() for value in values]))
            known = [exp.func("coalesce", value, *values[:i], *values[i + 1 :]) for i, value in enumerate(values)]
            call = type(node)(this=known[0], expressions=known[1:], ignore_nulls=False)
            yield Idiom(f"{node.key}_by_coalescing", call=call)


def _calls(node: exp.Expr, source: Source) -> Iterator[Idiom]:
    match node:
        case exp.Filter(this=exp.Count() | exp.Sum() | exp.Avg() | exp.Min() | exp.Max()) if node.this.this:
            call, condition = node.this.copy(), node.expression.this
            value = aggregated(call)
            if value.is_star:
                yield Idiom("countif", this=condition)
            value.replace(exp.case().when(condition, exp.Literal.number(1) if value.is_star else value))
            yield Idiom("filtered_aggregate", of_a_case=call)
        case exp.Filter():
            yield Idiom("filtered_aggregate")
        case exp.Bracket():
            yield Idiom("subscript")
            yield from _subscript(node, source)
        case exp.GenerateSeries() if "series_as_array" in source.traits:
            yield Idiom("array_series" if node.args.get("step") else "array_series_either_way")
        case exp.GenerateSeries() if type(node) is exp.GenerateSeries and not isinstance(node.parent, exp.Table):
            yield Idiom("series_as_a_list")
        case exp.Lambda() if node.expressions[1:]:
            yield Idiom("lambda_with_an_index")
        case exp.Exists() if node.expression:
            yield Idiom("test_of_an_array")
        case exp.Lateral() if node.args.get("view"):
            yield Idiom("lateral_view")


def _subscript(bracket: exp.Bracket, source: Source) -> Iterator[Idiom]:
    index = bracket.expressions[0] if bracket.expressions else exp.Null()
    counts_from_zero = "subscripts_from_zero" in source.traits and not bracket.args.get("source_offset")
    if isinstance(index, exp.Neg) or (isinstance(index, exp.Slice) and index.find(exp.Neg)):
        yield Idiom("negative_subscript" if "subscripts_from_end" in source.traits else "subscript_before_the_start")
    elif counts_from_zero and not isinstance(index, exp.Literal):
        yield Idiom("computed_subscript")
    elif counts_from_zero and index.is_int and not isinstance(bracket.this, exp.Array):
        # A map's key stays as it is, and only the database knows which of the two it has.
        yield Idiom("subscript_from_zero", key=index, position=exp.Literal.number(int(index.name) + 1))
    elif "subscripts_from_end" in source.traits and not isinstance(index, exp.Literal | exp.Slice):
        yield Idiom("subscript_of_either_sign")


def _clause(node: exp.Expr) -> str | None:
    match node:
        case exp.Star() if any(node.args.get(key) for key in ("except_", "replace", "rename")):
            return "star_with_changes"
        case exp.Ordered() if isinstance(node.this, exp.Var):
            return "order_by_all"
        case exp.Order() if isinstance(node.parent, exp.AggFunc):
            return "ordered_aggregate"
        case exp.SetOperation() if node.args.get("by_name"):
            return "union_by_name"
        case exp.Join() if node.method not in ("", "NATURAL"):
            return "asof_or_positional_join"
        case exp.Join() if node.side == "FULL":
            return "full_join"
        case exp.Subquery() if node.alias_column_names:
            return "column_names_after_an_alias"
        case exp.Offset() if node.parent and not node.parent.args.get("limit"):
            return "offset_without_limit"
    return None
