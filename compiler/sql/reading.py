"""What user SQL reads, apart from the tables that it names."""

from collections.abc import Callable, Iterator

from sqlglot import exp

from ..data_file import File
from ..faults import ProjectError
from ..names import Table
from .query import Query, Reference, parse_query
from .text import SqlText

# The first argument of each is a table's name, or the text of a query.
_READERS = {
    *("query", "query_table", "histogram", "histogram_values"),  # DuckDB
    *("crosstab", "table_to_xml", "table_to_xml_and_xmlschema", "query_to_xml", "query_to_xml_and_xmlschema"),
}


def indirect_reads(query: Query) -> Iterator[Table | File]:
    """Whatever could be a path, as in `FROM 'a.csv'` and `read_csv('a.csv')`, and tables as in `query_table('t')`."""
    for table in query.find_all(exp.Table):
        if isinstance(table.this, exp.Identifier):
            paths = [".".join(part.name for part in table.parts)]
        else:
            paths = [*_strings(table), *map(_pattern, table.find_all(exp.DPipe, exp.Concat))]
        yield from (File(path.replace("\\", "/"), "") for path in paths)
    for call in reading_calls(query):
        first = call.expressions[0]
        for text in (*_strings(first), *(column.sql(query.dialect) for column in first.find_all(exp.Column))):
            if inner := _as_query(text, query) or _as_query(f"SELECT * FROM {text}", query):
                yield from (reference.table for reference in inner.references)
                yield from indirect_reads(inner)


def reading_calls(query: Query) -> list[exp.Anonymous]:
    """Those that read a table which the query names only in their argument."""
    calls = query.find_all(exp.Anonymous)
    return [
        call
        for call in calls
        if call.name.lower() in _READERS
        and call.expressions
        and (isinstance(call.parent, exp.Table | exp.Lateral) or "_to_xml" in call.name.lower())
    ]


def _strings(tree: exp.Expr) -> list[str]:
    """Between quotes or dollars."""
    texts = tree.find_all(exp.Literal, exp.RawString)
    return [text.name for text in texts if not isinstance(text, exp.Literal) or text.is_string]


def _pattern(text: exp.Expr) -> str:
    """What a computed path could be."""
    if isinstance(text, exp.DPipe | exp.Concat | exp.Paren):
        return "".join(map(_pattern, text.iter_expressions()))
    return text.name if text.is_string else "*"


def _as_query(text: str, outer: Query) -> Query | None:
    try:
        return parse_query(SqlText(text, outer.origin.place), outer.dialect)
    except ProjectError:
        return None


def reads_its_row(condition: Query, has_its_columns: Callable[[Reference], bool]) -> bool:
    """Whether it may mention the row. A subquery on a table that `has_its_columns` takes any bare name for its own."""
    tree = condition.tree
    starts = {reference.start for reference in condition.references if has_its_columns(reference)}
    own_sources = {source.alias_or_name.lower() for source in condition.find_all(exp.Table, exp.Subquery)}
    parts = tree.walk(prune=lambda node: isinstance(node, exp.Query))
    for part in (part for part in parts if isinstance(part, exp.Column | exp.Query)):
        is_shadowed = any(name.meta.get("start") in starts for name in part.find_all(exp.Identifier))
        for column in part.find_all(exp.Column):
            if column is part or (column.table.lower() not in own_sources if column.table else not is_shadowed):
                return True
    return False
