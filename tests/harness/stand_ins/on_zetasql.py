"""Run a BigQuery script on ZetaSQL, the front end that BigQuery uses.

ZetaSQL parses the script, and its analyzer and reference evaluator run every expression and query. The package has no
script executor, so this file walks the statements and keeps the variables.
"""

import re
import sys
from pathlib import Path

from console import QueryError, main, print_rows  # isort: skip

import wasmtime
from zetasql.core import ServerError, WasmClient
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service
from zetasql.wasi._pb2.zetasql.proto import options_pb2, simple_catalog_pb2
from zetasql.wasi._pb2.zetasql.public import options_pb2 as public_options

# Compiling the WebAssembly takes 20 CPU seconds, so the installer has done it.
wasmtime.Module.from_file = lambda engine, _: wasmtime.Module.deserialize_file(
    engine, str(Path(sys.prefix, "compiled"))
)

# ZetaSQL has more features than BigQuery. These are among those that BigQuery's reference describes.
FEATURES = """
    ADDITIONAL_STRING_FUNCTIONS ALLOW_DASHES_IN_TABLE_NAME ALLOW_REGEXP_EXTRACT_OPTIONALS ANALYTIC_FUNCTIONS
    ANNOTATION_FRAMEWORK BARE_ARRAY_ACCESS BIGNUMERIC_TYPE CIVIL_TIME COLLATION_SUPPORT DATE_ARITHMETICS
    DATE_TIME_CONSTRUCTORS DECIMAL_ALIAS EXTENDED_DATE_TIME_SIGNATURES GROUP_BY_ALL INTERVAL_TYPE IS_DISTINCT JSON_TYPE
    NAMED_ARGUMENTS NULLS_FIRST_LAST_IN_ORDER_BY NUMERIC_TYPE ORDER_BY_IN_AGGREGATE QUALIFY ROUND_WITH_ROUNDING_MODE
    SAFE_FUNCTION_CALL SELECT_STAR_EXCEPT_REPLACE TYPEOF_FUNCTION WEEK_WITH_WEEKDAY WITH_ON_SUBQUERY
"""
LANGUAGE = options_pb2.LanguageOptionsProto(
    product_mode=public_options.PRODUCT_EXTERNAL,
    enabled_language_features=[f"FEATURE_{name}" for name in FEATURES.split()],
)


def concrete(node):
    """The node inside any number of wrappers for one of several kinds."""
    while node.DESCRIPTOR.name.startswith("Any"):
        node = getattr(node, node.WhichOneof("node"))
    return node


def literal(value, kind):
    if isinstance(value, bytes):
        return f"from_hex('{value.hex()}')"
    text = "NULL" if value is None else "'" + "".join(f"\\U{ord(letter):08x}" for letter in str(value)) + "'"
    return f"CAST({text} AS {kind})"


def plain(value):
    field = value.WhichOneof("value")
    return getattr(value, field) if field else None


class ZetaSql:
    def __init__(self, tables):
        self._wasm, self._script, self.queries = WasmClient(str(get_wasm_path())), b"", []
        self._zone = "Asia/Kolkata"  # a project's default, which the script must not rely on
        self._variables, self._tables = {}, []
        for name, (columns, rows) in tables.items():
            self._tables.append(self._table(name, columns, rows))
        self.queries.clear()

    def _call(self, method, request, response):
        try:
            return self._wasm.call_grpc_func(f"ZetaSqlLocalService_{method}", request, response)
        except ServerError as error:
            raise QueryError(error.message) from None

    def _table(self, name, columns, rows):
        kinds = [kind.partition(" COLLATE")[0] for kind in columns.values()]
        listed = ", ".join(f"STRUCT({', '.join(map(literal, row, kinds))})" for row in rows)
        found = self._query(f"SELECT * FROM UNNEST(ARRAY<STRUCT<{', '.join(kinds)}>>[{listed}])")
        table = simple_catalog_pb2.SimpleCatalogProto().table.add(name=name)
        for (column, kind), resolved in zip(columns.items(), found.prepared.columns, strict=True):
            added = table.column.add(name=column, type=resolved.type)
            if "COLLATE" in kind:
                added.annotation_map.annotations.add(id=1).value.string_value = kind.split("'")[1]
        return table, found.content

    def _query(self, sql):
        self.queries.append(sql)
        sql = sql.replace("@@error.message", "caught_message")
        for table, _ in self._tables:  # only a table at the catalog's top can have rows
            sql = (
                re.sub("`?" + r"`?\.`?".join(table.name.split(".")) + "`?", f"`{table.name}`", sql)
                if "." in table.name
                else sql
            )
        request = service.EvaluateQueryRequest(sql=sql)
        request.options.language_options.CopyFrom(LANGUAGE)
        request.options.default_timezone = self._zone
        request.options.enabled_rewrites.append(public_options.REWRITE_TYPEOF_FUNCTION)
        request.simple_catalog.builtin_function_options.language_options.CopyFrom(LANGUAGE)
        for table, content in self._tables:
            request.simple_catalog.table.append(table)
            request.table_content[table.name].CopyFrom(content)
        for name, (kind, value) in self._variables.items():
            if name in request.sql:
                request.simple_catalog.constant.add(name_path=[name], type=kind, value=value)
        return self._call("EvaluateQuery", request, service.EvaluateQueryResponse)

    def _evaluate(self, expression):
        found = self._query(f"SELECT {expression}")
        return found.prepared.columns[0].type, found.content.table_data.row[0].cell[0]

    def _text(self, node):
        node = concrete(node)
        while not hasattr(node, "parse_location_range"):
            node = node.parent
        return self._script[node.parse_location_range.start : node.parse_location_range.end].decode()

    def run(self, script):
        self._script = script.encode()
        request = service.ParseRequest(sql_statement=script, options=LANGUAGE, allow_script=True)
        self._run_all(self._call("Parse", request, service.ParseResponse).parsed_script.statement_list_node)

    def _run_all(self, statements):
        for statement in map(concrete, statements.statement_list):
            self._run_one(statement)

    def _run_one(self, node):
        match node.DESCRIPTOR.name.removeprefix("AST").removesuffix("Proto"):
            case "VariableDeclaration":
                default = self._text(node.default_value) if node.HasField("default_value") else "NULL"
                value = self._evaluate(f"CAST({default} AS {self._text(node.type)})")
                self._variables |= dict.fromkeys(map(self._text, node.variable_list.identifier_list), value)
            case "SingleAssignment":
                name, value = self._text(node.variable), self._evaluate(self._text(node.expression))
                assert value[0] == self._variables[name][0], f"{name} is declared with another type"
                self._variables[name] = value
            case "SystemVariableAssignment":
                assert self._text(node.system_variable) == "@@time_zone"
                self._zone = plain(self._evaluate(self._text(node.expression))[1])
            case "BeginEndBlock":
                try:
                    self._run_all(node.statement_list_node)
                except QueryError as error:
                    self._variables["caught_message"] = self._evaluate(literal(error, "STRING"))
                    self._run_all(node.handler_list.exception_handler_list[0].statement_list)
            case "IfStatement":
                if plain(self._evaluate(self._text(node.condition))[1]):
                    self._run_all(node.then_list)
            case "RaiseStatement":
                raise QueryError(plain(self._evaluate(self._text(node.message))[1]))
            case "QueryStatement":
                found = self._query(self._text(node))
                rows = [list(map(plain, row.cell)) for row in found.content.table_data.row]
                print_rows([column.name for column in found.prepared.columns], rows)
            case other:
                raise NotImplementedError(other)


main(ZetaSql)
