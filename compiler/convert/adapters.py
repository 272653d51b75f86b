"""Where dbt and its packages behave differently from one database to the next."""

from dataclasses import dataclass

# dbt's adapters that are not named as their dialect is.
DIALECT_OF = {"fabric": "tsql", "glue": "spark", "mariadb": "mysql", "sqlserver": "tsql", "synapse": "tsql"}
ADAPTER_OF = {"tsql": "sqlserver"}


@dataclass(frozen=True)
class Adapter:
    usual_schema: str | None = None  # what a profile's `schema` is when nobody chose one
    regex_search: str | None = None  # true if the regular expression `{1}` occurs in `{0}`
    null_breaks_regex: bool = False
    raw_strings: bool = False  # whether `is_raw` has an effect
    ignores_case: bool = False  # in text, by default
    converts_text: bool = True  # to compare it with another type, where others err


_ADAPTERS = {
    "athena": Adapter(converts_text=False),
    "bigquery": Adapter(raw_strings=True, converts_text=False),
    "duckdb": Adapter("main", "regexp_matches({}, {})"),
    "mysql": Adapter(ignores_case=True),
    "postgres": Adapter("public", "{} ~ {}", null_breaks_regex=True, converts_text=False),
    "snowflake": Adapter(raw_strings=True),
    "trino": Adapter(converts_text=False),
    "tsql": Adapter(ignores_case=True),
}


def adapter_for(dialect: str) -> Adapter:
    return _ADAPTERS.get(dialect, Adapter())
