"""Fabricks features that would change a verdict or the rows written, and that we do not implement."""

from collections.abc import Iterator

from ..faults import Code, Fault, Place
from ..sql.query import Query
from .fabricks_runtime import Runtime, Step
from .yaml_tree import Node

MODES = {"complete": "replace", "append": "append", "update": "merge", "memory": "view"}

# Refused when set, by section.
_KEYS = {
    "": ("invoker_options", "extender_options", "updater_options", "parser_options", "register_options"),
    "options": (
        *("uri", "parser", "source", "keys", "filter_where", "encrypted_columns", "calculated_columns", "operation"),
        *("deduplicate", "order_duplicate_by", "stream", "rectify_as_upserts", "notebook", "script", "metadata"),
        *("last_updated", "persist_last_timestamp", "persist_last_updated_timestamp"),
    ),
    "table_options": ("identity", "constraints", "calculated_columns", "generated_columns", "masks"),
}
_SPARK_SETTINGS = ("spark.sql.session.timezone", "spark.sql.ansi.enabled", "spark.sql.casesensitive")
_REMEDY = "Do it in the job's SQL, or leave the job out with --exclude."


def _refuse(place: Place, what: str, remedy: str = _REMEDY) -> Fault:
    return Fault(Code.UNSUPPORTED, f"{what} is not supported", remedy, place)


def option_refusals(job: Node, step: Step | None, runtime: Runtime | None) -> Iterator[Fault]:
    options = job.section("options")
    if step and step.layer != "gold":
        remedy = "Only jobs with their own SQL are. Leave this one out with --exclude."
        yield _refuse(job.place, f"a {step.layer} job", remedy)
        return
    if (mode := options.get("mode")) and mode.text not in MODES:
        remedy = f"Use one of {', '.join(MODES)}, or leave the job out with --exclude."
        yield _refuse(mode.place, f"the mode '{mode.text}'", remedy)
    if (capture := options.get("change_data_capture")) and capture.text != "nocdc":
        yield _refuse(capture.place, f"change_data_capture '{capture.text}'")
    for section, keys in _KEYS.items():
        # A job inherits its step's setting unless it has its own.
        levels = [level.section(section) if section else level for level in [job, *([step.config] if step else [])]]
        for key in keys:
            level = next((level for level in levels if level.get(key)), None)
            if level and level.is_on(key):
                yield _refuse(level.keys[key].place, f"'{key}'")
    for level in [job, *([step.config, runtime.config] if step and runtime else [])]:
        for _, group in level.section("spark_options").entries():
            for setting, _ in group.entries():
                if setting.text.lower() in _SPARK_SETTINGS:
                    yield _refuse(setting.place, f"'{setting.text}'", "Remove it; a zone goes in 'timezone'.")


def query_refusals(query: Query, mode: str) -> Iterator[Fault]:
    if mode == "update" and not query.may_have("__key"):
        message = "the mode 'update' needs a __key column, and this query has none"
        yield Fault(Code.JOB, message, "Select the key AS __key.", query.place)
    for column in query.columns or ():
        if column.text.lower().startswith("__order_duplicate_by"):
            yield _refuse(query.place, f"the column '{column.text}'")
