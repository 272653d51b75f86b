"""What a dbt test's configuration means for a check."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..drafts import Value
from .outcome import NotConvertibleError

# What dbt takes for configuration when it stands among a test's arguments.
CONFIG_KEYS = (
    *("severity", "tags", "enabled", "where", "limit", "warn_if", "error_if", "fail_calc"),
    *("store_failures", "store_failures_as", "meta", "database", "schema", "alias"),
)


@dataclass(frozen=True)
class Thresholds:
    """The failures above which dbt warns and fails. None is never."""

    warn: int | None = None
    fail: int | None = 0

    @property
    def count(self) -> bool:
        """Whether the number of failures matters, beyond there being any."""
        return bool(self.warn or self.fail)

    @property
    def options(self) -> dict[str, Value]:
        if self.fail is None:
            return {"warn_above": self.warn} if self.warn else {"severity": "warn"}
        limits = {"warn_above": self.warn, "fail_above": self.fail or None}
        return {key: limit for key, limit in limits.items() if limit is not None}


def read_thresholds(config: Mapping[str, Any], render: Callable[[Any], Any], warnings_fail: bool) -> Thresholds:
    def setting(key: str, default: str) -> str:
        value = render(config.get(key))
        return default if value is None else str(value).strip()

    if "".join(setting("fail_calc", "count(*)").lower().split()) not in ("count(*)", "count(1)"):
        raise NotConvertibleError("its 'fail_calc' measures something other than the number of failures")
    severity, warn = setting("severity", "error").lower(), _above("warn_if", setting("warn_if", "!=0"))
    if severity not in ("warn", "error"):
        raise NotConvertibleError(f"its severity is '{severity}', and dbt knows only 'warn' and 'error'")
    fail = _above("error_if", setting("error_if", "!=0")) if severity == "error" else None
    if (limit := setting("limit", "")).isdecimal() and Decimal(limit) <= (warn if fail is None else fail):
        raise NotConvertibleError(f"with 'limit: {limit}' it can never reach its threshold")
    if warnings_fail:
        return Thresholds(None, warn if fail is None else min(warn, fail))
    return Thresholds(warn if fail is None or warn < fail else None, fail)


def _above(key: str, condition: str) -> int:
    if re.fullmatch(r"(!=|<>)\s*0", condition):
        return 0
    if found := re.fullmatch(r">(=?)\s*([0-9]{1,18}(?:\.[0-9]+)?)", condition):
        most = math.ceil(Decimal(found[2])) - 1 if found[1] else math.floor(Decimal(found[2]))
        if most >= 0:
            return most
    raise NotConvertibleError(f"its '{key}' is '{condition}', and a check has only an upper limit on failures")
