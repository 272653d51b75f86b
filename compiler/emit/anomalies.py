"""The plain query of an anomaly. It reads the table once, and needs no median of the engine's."""

from typing import TYPE_CHECKING

from ..dialect.text import indent
from ..lower.forms import Series
from ..names import ROW_ALIAS
from .metrics import VALUE
from .operands import Key, Rows

if TYPE_CHECKING:
    from .spelling import Spelling

_DAY = 86_400


def series(spelling: "Spelling", form: Series, rows: Rows, time: Key, aggregate: str) -> str:
    """No name is given twice, since on some engines an alias hides the column that it is made from."""
    q, calendar = spelling.q, form.calendar
    seasons = q.listing([[str(n)] for n in range(form.seasons + 1)], "seasons", ["season"])
    phases = q.listing([[str(n)] for n in range(calendar.season)], "phases", ["phase"])
    step = f"{calendar.step} * " * (calendar.step > 1)
    last, week = calendar.step * calendar.season * form.seasons, 7 * _DAY // calendar.seconds
    noise = f"{form.misses} * typical_miss - 0.8 * typical_size"
    return f"""WITH sqlassay_periods AS (  -- The last whole period has the age 0.
  {indent(_periods(spelling, form, rows, time, aggregate), 2)}
), sqlassay_series AS (  -- With those that have no rows. Periods of one phase are comparable.
  SELECT age, max(slot) AS phase, max(found) AS has_rows, CASE max(found) WHEN 1 THEN max(given) ELSE 0 END AS amount
  FROM (SELECT age, NULL AS slot, 1 AS found, given FROM sqlassay_periods
    UNION ALL SELECT {step}({calendar.season} * season + phase), phase, 0, NULL
    FROM {seasons}
    CROSS JOIN {phases}) AS slots GROUP BY age
), sqlassay_known AS (  -- The first period with rows may be a partial one.
  SELECT *, CASE WHEN age > 0 THEN amount END AS earlier FROM (
    SELECT *, max(age * has_rows) OVER () AS first_age, max(CASE WHEN age IS NULL THEN 1 ELSE 0 END) OVER () AS untimed,
      max(CASE WHEN age BETWEEN -1 AND {week - 1} THEN has_rows END) OVER () AS is_alive
    FROM sqlassay_series) AS framed
  WHERE age = 0 OR phase IS NOT NULL AND age < first_age AND age <= {last}
), sqlassay_usual AS (  -- The median of each phase.
  SELECT *, {_median("earlier")} OVER (PARTITION BY phase) AS usual FROM (
    SELECT *, {indent(_ranks("earlier", "PARTITION BY phase"), 6)}
    FROM sqlassay_known) AS ranked
), sqlassay_misses AS (
  SELECT *, abs(earlier - usual) AS miss,
    CASE WHEN age <= {calendar.step * calendar.recent} AND earlier > 0 AND usual > 0 THEN earlier / usual END AS ratio
  FROM sqlassay_usual
), sqlassay_figures AS (  -- What is usual is scaled by the median ratio of the latest periods to theirs.
  SELECT max(CASE WHEN age = 0 THEN amount END) AS measured, max(untimed) AS unreadable, max(is_alive) AS lately,
    max(CASE WHEN age = 0 AND earlier_count >= {form.fewest} THEN usual END)
      * coalesce({_median("ratio")}, 1) AS likely,
    {_median("miss")} AS typical_miss, avg(abs(usual)) AS typical_size,
    min(CASE WHEN age = 0 AND earlier_count < {form.fewest} THEN 0
      WHEN age = 0 THEN 1 - has_rows WHEN phase = 0 THEN has_rows END) AS vanished
  FROM (SELECT *, {indent(_ranks("miss"), 6)},
      {indent(_ranks("ratio"), 6)}
    FROM sqlassay_misses) AS ranked
), sqlassay_band AS (
  SELECT *, CASE WHEN margin >= 10 THEN 1 WHEN margin >= 0.01 THEN 1e3 ELSE 1e15 END AS places FROM (
    SELECT *, {form.percent / 100} * abs(likely) + 0.01 * typical_size
      + CASE WHEN {noise} > 0 THEN {noise} ELSE 0 END AS margin
    FROM sqlassay_figures) AS widened)
SELECT measured, floor((likely - margin) * places + 0.5) / places AS expected_min,
  floor((likely + 2 * margin) * places + 0.5) / places AS expected_max, vanished, lately, unreadable
FROM sqlassay_band"""


def _periods(spelling: "Spelling", form: Series, rows: Rows, time: Key, aggregate: str) -> str:
    """`age` and `given` of each period with rows. The age is NULL for the rows whose time is none."""
    q, calendar = spelling.q, form.calendar

    def period_of(moment: str) -> str:
        seconds = q.wall_seconds(moment)
        return f"floor({f'({seconds} + {calendar.start})' if calendar.start else seconds} / {calendar.seconds}e0)"

    # Where the clock skips an hour, the one before this is not the one with the number before.
    latest = period_of(spelling.ago(3_600_000)) if calendar.seconds < _DAY else f"{period_of(spelling.ago(0))} - 1"
    days = (calendar.step * calendar.season * form.seasons + 3) * calendar.seconds // _DAY + 7
    is_old = q.is_time_until(time.value, time.kind, spelling.ago(days * _DAY * 1000))
    recent = rows.where(q.not_null(time.value, time.kind), f"NOT ({is_old})" if is_old else "")
    return f"""SELECT {latest} - sqlassay_period AS age,
  {indent(q.finite(VALUE), 2)} AS given
FROM (SELECT sqlassay_period, {aggregate} AS {VALUE} FROM (
  SELECT {rows.every_column}, {indent(period_of(q.instant(time.value, time.kind)), 4)} AS sqlassay_period
  {indent(recent, 2)}
) AS {ROW_ALIAS} GROUP BY sqlassay_period) AS aggregated"""


def _ranks(column: str, partition: str = "") -> str:
    """What `_median` needs. NULLs come last."""
    order = f"{partition} ORDER BY CASE WHEN {column} IS NULL THEN 1 ELSE 0 END, {column}".strip()
    return f"count({column}) OVER ({partition}) AS {column}_count,\nrow_number() OVER ({order}) AS {column}_rank"


def _median(column: str) -> str:
    return f"avg(CASE WHEN 2 * {column}_rank BETWEEN {column}_count AND {column}_count + 2 THEN {column} END)"
