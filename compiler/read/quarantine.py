"""`quarantine`, in a sidecar or a job."""

from collections.abc import Sequence

from ..faults import Code, Faults
from ..model import Check, Write
from ..names import Table
from .yaml_tree import Node


def read_quarantine(owner: Node, name: str, checks: Sequence[Check], faults: Faults) -> Write | None:
    """The write of the rows that these checks set aside, if any does."""
    table, setting_aside = owner.get("quarantine"), [check for check in checks if check.quarantines]
    if table and not setting_aside and not faults.has_errors:
        message = "no check sets rows aside, so this table gets none"
        faults.warn(Code.UNUSED, table.place, message, "Add 'on_fail: quarantine' to a check, or remove this.")
    if table and any(not check.disabled for check in setting_aside):
        return Write(f"{name}.quarantine", Table.parse(table.text), "append", table.place)
    return None
