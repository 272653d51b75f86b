"""The plain queries of a metric. Its value is `measured`: a finite double, or else NULL."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..dialect.text import indent
from ..lower.forms import Baseline, GroupsBeyond
from ..names import Name
from .operands import Key, Rows

if TYPE_CHECKING:
    from .spelling import Spelling

# Where an alias hides a column of its name, the user's SQL must not meet one.
VALUE = "sqlassay_value"


def whole(spelling: "Spelling", measured: str, source: str, bounds: Sequence[str], baseline: Baseline | None) -> str:
    """`source`, if there is one, is a query for the row that `measured` reads."""
    items, relations = list(bounds), [f"({indent(source, 2)}) AS aggregated"] if source else []
    if baseline:
        amount = spelling.q.number(baseline.change.number)
        change = f"abs(baseline) * {amount} / 100" if baseline.change.is_share else amount
        items += ["baseline", f"baseline - {change} AS expected_min", f"baseline + {change} AS expected_max"]
        relations.append(f"(\n  {indent(_baseline(spelling, baseline), 2)}) AS past")
    select = "SELECT " + ", ".join([f"{indent(measured, 2)} AS measured", *items])
    return select + "\nFROM " + "\nCROSS JOIN ".join(relations) if relations else select


def _baseline(spelling: "Spelling", baseline: Baseline) -> str:
    """The median of the last values that had no failure, back to the last one that was accepted."""
    past, literal = baseline.past, spelling.literal
    own = f"FROM {spelling.dialect.quote(past.history.table)} AS runs WHERE project = {literal(past.project)}"
    own += f" AND environment = {literal(past.environment)}"
    own += f" AND {spelling.dialect.quote(Name('identity'))} = '{baseline.identity}'"
    return f"""SELECT avg(measured) AS baseline FROM (
  SELECT measured, row_number() OVER (ORDER BY measured) AS place, count(*) OVER () AS total FROM (
    SELECT measured, row_number() OVER (ORDER BY run_at DESC) AS age,
      sum(accepted) OVER (ORDER BY run_at DESC ROWS UNBOUNDED PRECEDING) - accepted AS accepted_since
    {own} AND failures = 0 AND measured IS NOT NULL
  ) AS passed WHERE age <= {baseline.runs} AND accepted_since = 0
) AS recent WHERE 2 * place BETWEEN total AND total + 2"""


def groups_beyond(spelling: "Spelling", measure: GroupsBeyond, rows: Rows, keys: list[Key], aggregate: str) -> str:
    q = spelling.q
    names = ", ".join(q.column(spelling.dialect.quote(key.column)) for key in keys)
    groups = q.repeated_keys(rows, keys, keys, f"{aggregate} AS {VALUE}", only=False)
    sides = (("<", measure.low), (">", measure.high))
    beyond = " OR ".join(f"measured {side} {q.number(bound)}" for side, bound in sides if bound)
    return f"""SELECT {names}, measured FROM (
  SELECT {names}, {indent(q.finite(VALUE), 4)} AS measured FROM (
    {indent(groups, 4)}) AS aggregated
) AS measures WHERE measured IS NULL OR {beyond}"""
