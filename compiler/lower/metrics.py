"""A metric, as forms: its bounds, its baseline and what to say."""

from ..faults import Code, refusal
from ..measure_rules import Metric
from ..plan.identity import identity
from ..plan.measured import shows_value
from ..plan.nodes import CheckNode
from .forms import Aggregate, Amount, Baseline, Case, Column, Figure, GroupsBeyond, Measure, Totals, Unit, Words
from .values import Number

BASELINE_RUNS = 7


def metric(rule: Metric, node: CheckNode) -> tuple[Measure, Unit | None]:
    if not rule.group_by:
        return _whole(rule, node), None
    low, high = (Number(bound) if bound else None for bound in (rule.min, rule.max))
    where = f"outside {low} to {high}" if low and high else f"below {low}" if low else f"above {high}"
    unit = Unit(f"group is {where}, or has no value", f"groups are {where}, or have no value")
    return GroupsBeyond(rule.aggregate, tuple(map(Column, rule.group_by)), low, high), unit


def _whole(rule: Metric, node: CheckNode) -> Totals:
    is_shown = shows_value(rule.aggregate, node)
    value = Figure("measured", "real") if is_shown else "the value"
    baseline = _baseline(rule.max_change, node, is_shown) if rule.max_change else None
    # The band that the history keeps is the baseline's, where there is one.
    low, high = ("min_value", "max_value") if rule.max_change else ("expected_min", "expected_max")
    bounds = [(name, Number(bound)) for name, bound in ((low, rule.min), (high, rule.max)) if bound]
    problems = [Case("measured", "IS NULL", None, ("there is no value: it is NULL, or no finite number",))]
    problems += [Case("measured", "<", low, (value, f" is below {rule.min}"))] if rule.min else []
    problems += [Case("measured", ">", high, (value, f" is above {rule.max}"))] if rule.max else []
    band, passes = [name for name, _ in bounds if not rule.max_change], []
    if baseline:
        band, usual = ["expected_min", "expected_max"], Figure("baseline", "real")
        problems += [
            Case("measured", "<", band[0], (value, f" is more than {rule.max_change} below the baseline of ", usual)),
            Case("measured", ">", band[1], (value, f" is more than {rule.max_change} above the baseline of ", usual)),
        ]
        passes = [Case("baseline", "IS NULL", None, (value, ", with no earlier value to compare it with"))]
        passing: Words = (value, f" is within {rule.max_change} of the baseline of ", usual)
    elif rule.max_change:
        passing = (value, " is accepted as the new baseline")
    elif rule.min and rule.max:
        passing = (value, f" is within {rule.min} to {rule.max}")
    else:
        passing = (value, f" is at least {rule.min}" if rule.min else f" is at most {rule.max}")
    kept = ("measured", *band) if is_shown and node.past else ()
    aggregate = Aggregate(rule.aggregate, baseline)
    return Totals(aggregate, tuple(bounds), tuple(problems), passing, passes=tuple(passes), kept=kept)


def _baseline(max_change: str, node: CheckNode, is_shown: bool) -> Baseline | None:
    if not node.past:
        message = "'max_change' compares with earlier runs, and this project keeps none"
        raise refusal(Code.CHECK, node.place, message, "Name a table for 'history' in sqlassay.yml.")
    if not is_shown:
        message = "'max_change' would keep this value in the history, and it is redacted or samples are off"
        remedy = "Give 'min' and 'max', measure a count, or where only samples are off add 'sample_values: true'."
        raise refusal(Code.CHECK, node.place, message, remedy)
    if node.past.is_accepted:
        return None
    return Baseline(node.past, identity(node), BASELINE_RUNS, Amount.parse(max_change))
