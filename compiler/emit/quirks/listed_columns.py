"""For an engine without `* EXCEPT`: the text of a job's query gets its other columns from the catalog as it runs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sqlglot import exp, parse_one

from ...capture import OTHER_COLUMNS
from ...dialect.text import STAND_INS
from ...names import Name
from ...sql.ctes import cte_meant_by
from ...sql.text import Edit, apply_edits

if TYPE_CHECKING:
    from ..spelling import Spelling

# A comment, with the tables whose columns take its place and the names that do not.
Gap = tuple[str, tuple[str, ...], list[Name]]


def with_gaps(sql: str, dialect: str) -> tuple[str, list[Gap]]:
    if OTHER_COLUMNS not in sql:
        return sql, []
    text = sql.translate(STAND_INS)
    calls = (call for call in parse_one(text, read=dialect).find_all(exp.Anonymous) if call.name == OTHER_COLUMNS)
    gaps: dict[tuple[str, ...], Gap] = {}
    edits = []
    for call in sorted(calls, key=lambda call: call.meta["start"]):
        assert call.parent
        behind = list(_behind(call.parent))
        tables = tuple(dict.fromkeys(exp.table_name(t, dialect) for t in behind if isinstance(t, exp.Table)))
        comment, _, names = gaps.setdefault(tables, (f"/* other columns {len(gaps) + 1} */", tables, []))
        listed = (column.this for other in behind if isinstance(other, exp.Anonymous) for column in other.expressions)
        names += (Name(name.name, exact=name.quoted) for name in listed)
        end = text.index(")", call.expressions[-1].this.meta["end"] + 1) + 1
        edits.append(Edit(text.rindex(",", 0, call.meta["start"]), end, " " + comment))
    return apply_edits(sql, edits), list(gaps.values())


def _behind(query: exp.Expr) -> Iterator[exp.Expr]:
    """The tables that a query's unknown columns come from, and the calls that leave names out on the way."""
    if isinstance(query, exp.Table):
        yield from _behind(cte.this) if (cte := cte_meant_by(query)) else [query]
    elif isinstance(query, exp.Subquery | exp.Lateral):
        yield from _behind(query.this)
    elif isinstance(query, exp.Select) and (source := query.args.get("from_")):
        yield from (item for item in query.selects if isinstance(item, exp.Anonymous) and item.name == OTHER_COLUMNS)
        joined = (join.this for join in query.args.get("joins") or () if not join.args.get("on"))
        for relation in (source.this, *joined):
            yield from _behind(relation)


def template_functions(spelling: "Spelling") -> dict[str, Any]:
    def gaps_in(sql: str) -> tuple[str, list[tuple[str, tuple[str, ...], list[str]]]]:
        text, gaps = with_gaps(sql, spelling.dialect.sqlglot)
        return text, [(gap, tables, sorted(set(map(spelling.dialect.fold, names)))) for gap, tables, names in gaps]

    return {"gaps_in": gaps_in}
