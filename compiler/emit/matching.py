"""The plain query of `matches`. Each value becomes a text that is equal where the values are, whatever their types."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from ..dialect.text import indent
from ..lower.forms import Amount, Differences
from ..names import Name
from .operands import Key, Rows

if TYPE_CHECKING:
    from .spelling import Spelling

_OURS = "sqlassay_ours"


def differences(spelling: "Spelling", measure: Differences, rows: Rows, columns: list[Key], theirs: Rows) -> str:
    """`columns` are the keys and then the compared columns. `theirs` has the alias `p`."""
    q, quote, size = spelling.q, spelling.dialect.quote, len(measure.keys)
    others = [q.column(f"p.{quote(column.parent)}") for column in columns if column.parent]
    ours = _side(spelling, measure, "1", [column.value for column in columns], rows)
    both = f"(\n  {indent(ours, 2)}\n  UNION ALL\n  {indent(_side(spelling, measure, '0', others, theirs), 2)}\n)"
    cases = [
        f"WHEN sum({_OURS}) > 1 THEN 'repeated'",
        f"WHEN count(*) - sum({_OURS}) > 1 THEN {spelling.literal(f'repeated in {measure.other}')}",
        f"WHEN count(*) = 1 THEN CASE sum({_OURS}) WHEN 1 THEN 'extra' ELSE 'missing' END",
    ]
    for place, column in enumerate(columns[size:], 1):
        texts = [f"sqlassay_text{place}", *[f"sqlassay_printed{place}"] * measure.or_as_printed]
        unequal = " AND ".join(f"min({text}) <> max({text})" for text in map(q.exact_text, texts))
        differs = f"count({texts[0]}) = 1 OR {unequal}"
        if measure.tolerance:
            differs = f"({differs})\n    AND NOT ({_is_near(f'sqlassay_number{place}', measure.tolerance)})"
        cases.append(f"WHEN {differs} THEN {spelling.literal(f'{column.column.text} differs')}")
    keys = [Key(Name(name), name, name, "text") for name in (f"sqlassay_key{place + 1}" for place in range(size))]
    problem = "CASE\n  " + "\n  ".join(cases) + " END AS sqlassay_problem"
    source = f"{both} AS sides"
    compared = q.repeated_keys(Rows(both, source, source), keys, keys, problem, only=False)
    shown = [f"{key.value} AS {q.column(quote(own.column))}" for key, own in zip(keys, columns, strict=False)]
    return f"""SELECT {", ".join(shown)}, sqlassay_problem AS {measure.problem} FROM (
  {indent(compared, 2)}
) AS compared WHERE sqlassay_problem IS NOT NULL"""


def _side(spelling: "Spelling", measure: Differences, is_ours: str, values: Sequence[str], rows: Rows) -> str:
    q, size = spelling.q, len(measure.keys)
    items = [f"{is_ours} AS {_OURS}"]
    items += [f"{q.key_text(value)} AS sqlassay_key{place}" for place, value in enumerate(values[:size], 1)]
    for place, value in enumerate(values[size:], 1):
        items.append(f"{q.key_text(value)} AS sqlassay_text{place}")
        items += [f"{q.text(value)} AS sqlassay_printed{place}"] if measure.or_as_printed else []
        items += [f"{q.finite(value)} AS sqlassay_number{place}"] if measure.tolerance else []
    return "SELECT " + indent(",\n".join(items), 2) + f"\n{rows.where()}"


def _is_near(number: str, tolerance: Amount) -> str:
    """Doubles miss a decimal difference by their last digit. Where that is near the tolerance, only equals match."""
    size = f"max(abs({number}))"
    gap = f"count({number}) = 2 AND max({number}) - min({number}) - {size} * 3e-16 <="
    if tolerance.is_share:
        return f"{gap} max(abs({number}) * (1 - {_OURS})) * {tolerance.number} / 100"
    return f"{gap} {tolerance.number} AND {size} < {Decimal(tolerance.number.text).scaleb(14).normalize():e}"
