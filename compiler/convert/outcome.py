"""What became of a dbt test."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["test", "source freshness", "unit test", "contract", "constraint"]


class NotConvertibleError(Exception):
    """One test cannot be converted. The text is the reason that the user reads."""


class DisabledError(NotConvertibleError):
    """dbt does not run the test either."""


@dataclass(frozen=True)
class DbtTest:
    kind: Kind
    test: str  # the macro, such as `dbt_utils.recency`, or a singular test's name
    name: str  # as dbt names it
    subject: str  # the model or source, with the column
    file: str
    line: int
    checks: tuple[str, ...] = ()  # the `file:line` of each check written for it
    reason: str | None = None  # why there is none
    disabled: bool = False  # in dbt, which is then the reason

    @property
    def converted(self) -> bool:
        return self.reason is None
