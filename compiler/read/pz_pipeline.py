"""One pipeline's SQL file: fill in its tags, split off its sinks, and parse the query that is left."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from ..faults import Code, Faults, Place, SourceFile, did_you_mean, refusal
from ..model import Write
from ..names import Name
from ..sql.query import Query, as_identifier, parse_query, tokenize
from ..sql.text import Edit, SqlText
from ..sql.watermark import MARKER, without_watermarks
from .files import MAX_BYTES
from .pz_connections import Connections
from .pz_template import Call, read_calls
from .yaml_tree import Node

_INSERT = re.compile(r"(?:\s|--[^\n]*\n|/\*(?:(?!\*/).)*\*/)*(insert\s+into\s*(\[)?\s*)", re.IGNORECASE | re.DOTALL)
_SINK_FORM = "Start the file with INSERT INTO {{ sink(...) }}, or INSERT INTO [{{ sink(...) }}, {{ sink(...) }}]."


@dataclass(frozen=True)
class TemplateScope:
    """What a tag can name."""

    connections: Connections
    pipelines: Mapping[str, str]  # by lower-case name
    vars: Mapping[str, Node]
    overrides: Mapping[str, object]
    dialect: str


@dataclass(frozen=True)
class PipelineSql:
    query: Query | None = None
    writes: tuple[Write, ...] = ()
    watermark: Place | None = None


def read_pipeline_sql(name: str, file: SourceFile, scope: TemplateScope, faults: Faults) -> PipelineSql:
    calls = read_calls(file, faults)
    if calls is None:
        return PipelineSql()
    sinks = [call for call in calls if call.function == "sink"]
    others = [call for call in calls if call.function != "sink"]
    writes, edits, query = [], [], None
    for call in sinks:
        with faults.collecting():
            writes.append(scope.connections.sink(call))
    room = MAX_BYTES - len(file.text)
    for call in others:
        with faults.collecting():
            edits.append(Edit(call.start, call.end, _render(call, name, scope)))
            room -= len(edits[-1].text) - (call.end - call.start)
        if room < 0:
            message = f"with its tags filled in, this file is larger than {MAX_BYTES >> 20} MiB"
            faults.error(Code.FILE, call.place, message, "Put the repeated text in a table, or split the pipeline.")
            return PipelineSql()
    with faults.collecting():
        prefix = [_sink_prefix(file, sinks)] if sinks else []
        if len(edits) == len(others):
            sql = SqlText.of_file(file).edited(prefix + edits)
            query = without_watermarks(parse_query(sql, scope.dialect))
            _refuse_lost_references(query, others)
    watermarks = (call.place for call in others if call.function == "watermark")
    return PipelineSql(query, tuple(writes), next(watermarks, None))


def _sink_prefix(file: SourceFile, sinks: list[Call]) -> Edit:
    """The edit that removes `INSERT INTO <sinks>`."""
    opening = _INSERT.fullmatch(file.text, 0, sinks[0].start)
    if not opening:
        raise refusal(Code.SINK_CALL, sinks[0].place, "sink() is not where it belongs", _SINK_FORM)
    for previous, call in pairwise(sinks):
        if not opening[2] or file.text[previous.end : call.start].strip() != ",":
            raise refusal(Code.SINK_CALL, call.place, "sink() is not where it belongs", _SINK_FORM)
    closing = re.compile(r"\s*\]\s*" if opening[2] else r"\s*").match(file.text, sinks[-1].end)
    if not closing:
        raise refusal(Code.SINK_CALL, sinks[-1].place, "the list of sinks must end with ']' after this", _SINK_FORM)
    return Edit(opening.start(1), closing.end(), "")


def _render(call: Call, pipeline: str, scope: TemplateScope) -> str:
    match call.function:
        case "this":
            return f"staging.{pipeline}"
        case "source":
            return f"staging.{scope.connections.source(call).staged_as}"
        case "watermark":
            return MARKER
        case "ref":
            wanted = call.arguments[0]
            if wanted.text.lower() not in scope.pipelines:
                suggestion = did_you_mean(wanted.text, scope.pipelines.values(), f"Add pipelines/{wanted.text}.sql.")
                raise refusal(Code.REFERENCE, wanted.place, f"unknown pipeline '{wanted.text}'", suggestion)
            return f"staging.{as_identifier(Name(wanted.text), scope.dialect)}"
        case _:
            return _variable(call.arguments[0], scope)


def _variable(wanted: Node, scope: TemplateScope) -> str:
    if wanted.text in scope.overrides:
        value = scope.overrides[wanted.text]
        return _as_text(value).replace("\0", "")
    node = scope.vars.get(wanted.text)
    if not node:
        suggestion = did_you_mean(wanted.text, scope.vars, "Declare it under 'vars' in project.yml, or pass --vars.")
        raise refusal(Code.TEMPLATE, wanted.place, f"unknown var '{wanted.text}'", suggestion)
    text = _as_text(node.data) if isinstance(node.data, dict | list) else node.text
    if re.search(r"\$\{\w", text):
        message = f"the var '{wanted.text}' holds an environment variable, and none may reach a script"
        suggestion = f"""Pass its value with --vars '{{"{wanted.text}": "..."}}'."""
        raise refusal(Code.ENVIRONMENT, node.place, message, suggestion)
    return text


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _refuse_lost_references(query: Query, calls: list[Call]) -> None:
    """A ref() that we cannot redirect would read the user's own `staging` schema."""
    tags = [call for call in calls if call.function in ("ref", "source")]
    found = [reference for reference in query.references if reference.table.parts[0].text == "staging"]
    if len(found) >= len(tags):
        return
    for token in tokenize(query.origin, query.dialect):
        for mention in re.finditer(r"\bstaging\b", query.text[token.start : token.end + 1]):
            offset = token.start + mention.start()
            place = query.origin.place(offset)
            from_tag = any(call.place.file.place(call.start) == place for call in tags)
            if from_tag and all(reference.start != offset for reference in found):
                raise refusal(Code.REFERENCE, place, "this tag must stand for a table", "Use it after FROM or JOIN.")
