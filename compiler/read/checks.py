"""A `checks:` list, which is the same in table files, sidecars and jobs."""

from collections.abc import Hashable
from dataclasses import replace
from decimal import Decimal

from ..faults import Code, Faults, Place, refusal
from ..measure_rules import Matches
from ..model import NO_FAILURES, Check, Columns, CustomSql, References, Rule, Threshold
from ..names import Name, Table
from .declaration import declaration
from .rules import Owner, read_condition, read_rule
from .shared import Shared
from .yaml_tree import Node

# What makes a check identical to another, and where that was first declared.
Declared = dict[Hashable, Place]


def read_checks(
    checks: Node,
    own_name: str,
    dialect: str,
    faults: Faults,
    declared: Declared | None = None,
    shared: Shared | None = None,
) -> tuple[Check, ...]:
    """Read one list. `declared` holds the owner's checks from other lists, and gains these."""
    declared = {} if declared is None else declared
    found, owner = [], Owner(own_name, dialect)
    for item in checks.each():
        if not item.sound:
            continue
        with faults.collecting():
            check = _read_check(*item.entries()[0], owner)
            check = shared.applied(check) if shared else check
            identity = _identity(check)
            if first := declared.get(identity):
                message = f"the check '{check.label}' is identical to the one at {first}"
                raise refusal(Code.CHECK, check.place, message, "Remove one, or give them different names.")
            declared[identity] = check.place
            found.append(check)
    return tuple(found)


def _identity(check: Check) -> Hashable:
    if isinstance(check.rule, CustomSql):
        return check.label
    return check.label, check.rule, check.where, check.warn_above, check.fail_above, check.quarantines, check.derived


def column_nodes(options: Node) -> list[Node]:
    """A check's columns, in whichever of the three ways they are written."""
    return (options if isinstance(options.data, list) else options.get("columns") or options.section("column")).each()


def _read_check(key: Node, options: Node, owner: Owner) -> Check:
    columns = tuple(Name.parse(node.text) for node in column_nodes(options))
    rule, where = read_rule(key.text, columns, options, owner), options.get("where")
    if (to_where := options.get("to_where")) and isinstance(rule, References | Matches):
        parent = Owner(Table.parse(options.fields["to"].text).parts[-1].text, owner.dialect)
        rule = replace(rule, to_where=read_condition(to_where, parent))
    warn_above, fail_above = _thresholds(options, rule) if options.fields else (None, NO_FAILURES)
    return Check(
        rule,
        label=options.text_of("name") or "_".join([key.text, *(column.text for column in columns)]),
        place=key.place,
        sample_values=options.data_of("sample_values"),
        description=options.text_of("description"),
        tags=options.texts("tags"),
        where=read_condition(where, owner) if where else None,
        warn_above=warn_above,
        fail_above=fail_above,
        declaration=declaration(key, options),
        quarantines=bool(options.get("on_fail")),
    )


def _thresholds(options: Node, rule: Rule) -> tuple[Threshold | None, Threshold | None]:
    """`severity` and both thresholds, as the failures above which a check warns and fails."""
    warn, fail = _threshold(options.get("warn_above"), rule), _threshold(options.get("fail_above"), rule)
    severity = options.text_of("severity")
    if severity == "warn" and fail:
        message = "'severity: warn' means that the check never fails, and 'fail_above' says when it does"
        raise refusal(Code.CHECK, options.keys["fail_above"].place, message, "Use 'warn_above', or drop 'severity'.")
    if severity not in (None, "warn") and warn and not fail:
        message = f"with only 'warn_above' the check never fails, and 'severity' says '{severity}'"
        raise refusal(Code.CHECK, options.keys["severity"].place, message, "Add 'fail_above', or drop 'severity'.")
    if warn and fail and _is_never_below(warn, fail):
        message = f"'warn_above' ({warn}) is not below 'fail_above' ({fail}), so the check can never warn"
        raise refusal(Code.CHECK, options.keys["warn_above"].place, message, "Lower it, or remove it.")
    if severity not in (None, "warn") and options.get("on_fail") and not fail:
        message = f"a check that sets rows aside fails only above 'fail_above', and 'severity' says '{severity}'"
        raise refusal(Code.CHECK, options.keys["severity"].place, message, "Add 'fail_above', or drop 'severity'.")
    if severity == "warn" or options.get("on_fail"):
        return warn or NO_FAILURES, fail
    return warn, fail or (None if warn else NO_FAILURES)


def _threshold(node: Node | None, rule: Rule) -> Threshold | None:
    if not node:
        return None
    is_share, amount = node.text.endswith("%"), Decimal(node.text.rstrip("% "))
    if is_share and isinstance(rule, Columns):
        raise refusal(Code.CHECK, node.place, "a percentage is of rows, and this check counts columns", "Give a count.")
    return Threshold(f"{amount.normalize():f}{'%' * is_share}") if amount else NO_FAILURES


def _is_never_below(warn: Threshold, fail: Threshold) -> bool:
    if warn.share and fail.share:
        return warn.share >= fail.share
    return fail == NO_FAILURES or (not warn.share and not fail.share and int(warn.text) >= int(fail.text))
