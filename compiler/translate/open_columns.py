"""`* EXCEPT`, in a query that we made, for an engine that lacks it and can list columns as the script runs."""

from sqlglot import exp

from ..capture import OTHER_COLUMNS


def leave_columns_to_the_script(tree: exp.Expr) -> None:
    for join in [join for join in tree.find_all(exp.Join) if join.method == "NATURAL" and join.side == "LEFT"]:
        _pad_by_scope(join)
    for star in [star for star in tree.find_all(exp.Star) if star.args.get("except_")]:
        star.replace(_others(star.args["except_"]))


def _others(columns: list[exp.Expr]) -> exp.Expr:
    return exp.Anonymous(this=OTHER_COLUMNS, expressions=[column.copy() for column in columns])


def _pad_by_scope(join: exp.Join) -> None:
    """A join would compare each NULL with a column of another type. A name that the table lacks is found outside it."""
    select, padding = join.parent, join.this
    assert isinstance(select, exp.Select)
    padding.this.set("where", None)
    columns: list[exp.Expr] = [exp.Column(this=item.args["alias"].copy()) for item in padding.this.selects]
    table = select.args["from_"].this.this.args["from_"].this
    found = exp.select(*columns, _others(columns)).from_(table)
    select.set("expressions", [exp.Column(this=exp.Star(), table=exp.to_identifier("parent"))])
    select.set("from_", exp.From(this=padding))
    select.set(
        "joins",
        [exp.Join(this=exp.Lateral(this=found.subquery(), alias=exp.TableAlias(this=exp.to_identifier("parent"))))],
    )
