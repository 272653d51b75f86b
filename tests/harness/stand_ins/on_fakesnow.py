"""Run a Snowflake script on fakesnow, which translates each query for DuckDB.

Snowflake CLI's own code splits the script and substitutes in it. fakesnow runs every query and expression, but has no
Snowflake Scripting, so this file walks the block and keeps the variables. It also supplies what else fakesnow lacks:
SYSTEM$TYPEOF, AS_DOUBLE, the session's time zone and RESULT_SCAN(LAST_QUERY_ID()).
"""

import json
import logging
import re
import warnings
from functools import partial

from console import QueryError, main, print_rows  # isort: skip

import duckdb
import sqlglot
from fakesnow.instance import FakeSnow
from snowflake.cli._plugins.sql.snowsql_templating import transpile_snowsql_templates
from snowflake.cli._plugins.sql.statement_reader import compile_statements, query_reader
from snowflake.cli.api.rendering.sql_templates import SQLTemplateSyntaxConfig, snowflake_sql_jinja_render
from snowflake.connector.errors import ProgrammingError
from sqlglot.tokens import TokenType

logging.disable()
warnings.simplefilter("ignore")

SUPPLIED = """
CREATE MACRO db.public."SYSTEM$TYPEOF"(value) AS CASE
  WHEN typeof(value) = 'DOUBLE' THEN 'FLOAT[DOUBLE]'
  WHEN typeof(value) ~ '.*INT.*|DECIMAL.*' THEN 'NUMBER(38,0)[SB16]'
  ELSE typeof(value) || '[LOB]' END;
CREATE MACRO db.public.as_double(value) AS TRY_CAST(value AS DOUBLE);
"""
SCRIPTING = re.compile(r"(?s)(DECLARE|BEGIN|EXCEPTION WHEN OTHER THEN|IF (\(.*?\)) THEN)\s+(.*)")


def tokens(sql):
    return sqlglot.tokenize(sql, read="snowflake")


def literal(value):
    if isinstance(value, list):
        return f"array_construct({', '.join(f'parse_json({literal(json.dumps(item))})' for item in value)})"
    return (
        "NULL"
        if value is None
        else "'" + re.sub(r"[\x00-\x1f'\\$%]", lambda found: f"\\x{ord(found[0]):02x}", str(value)) + "'"
    )


def instructions(body):
    """The block's statements, and the words that open and divide its parts."""
    start = None
    for token in tokens(body):
        if token.token_type != TokenType.SEMICOLON:
            start = token.start if start is None else start
            continue
        text, start = body[start : token.start], None
        while found := SCRIPTING.fullmatch(text):
            yield found[1]
            text = found[3][tokens(found[3])[0].start :]
        yield text


class Fakesnow:
    def __init__(self, tables):
        self._connection = FakeSnow().connect(database="db", schema="public")
        self._duck, self._variables, self.queries = self._connection._duck_conn, {}, []
        self._duck.execute("SET autoinstall_known_extensions = false; SET threads = 1;" + SUPPLIED)
        for name, (columns, rows) in tables.items():
            listed = ", ".join(f"{quoted(column)} {kind}" for column, kind in columns.items())
            self._duck.execute(f"CREATE TABLE {name} ({listed})")
            if rows:
                self._duck.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
        self._duck.execute("SET TimeZone = 'America/Los_Angeles'")  # Snowflake's default

    def _query(self, sql):
        self.queries.append(sql)
        # fakesnow takes any $name for a session variable, even in a string.
        self._connection.variables.inline_variables = str
        try:
            cursor = self._connection.cursor().execute(sql)
        except (ProgrammingError, duckdb.Error) as error:
            raise QueryError(" ".join(str(error).partition("\n")[0].split())) from None
        return cursor._arrow_table.column_names, cursor.fetchall()

    def _bound(self, sql):
        """With each variable's value in its place. A query must name it with a colon."""
        found = tokens(sql)
        is_query = any(token.token_type == TokenType.SELECT for token in found)
        for before, token in reversed(list(zip([found[0], *found], found, strict=False))):
            has_colon = before.token_type == TokenType.COLON
            if token.token_type == TokenType.VAR and token.text in self._variables and has_colon == is_query:
                value = literal(self._variables[token.text])
                sql = sql[: (before if has_colon else token).start] + value + sql[token.end + 1 :]
        return sql

    def _value(self, expression):
        return json.loads(self._query(f"SELECT to_json({self._bound(expression)})")[1][0][0] or "null")

    def run(self, script):
        render = partial(snowflake_sql_jinja_render, template_syntax_config=SQLTemplateSyntaxConfig())
        errors, _, statements = compile_statements(query_reader(script, [transpile_snowsql_templates, render], True))
        assert not errors, errors
        for sql in (statement.statement for statement in statements):
            if sql.startswith("EXECUTE IMMEDIATE"):
                [body] = [token.text for token in tokens(sql.removeprefix("EXECUTE IMMEDIATE").rstrip(";"))]
                names, rows = self._run_block(body)
                self._duck.execute(f"CREATE TEMP TABLE last_result ({', '.join(f'{name} VARCHAR' for name in names)})")
                self._duck.executemany(f"INSERT INTO last_result VALUES ({', '.join('?' * len(names))})", rows)
                print_rows(names, rows)
            else:
                self._query(sql.replace("TABLE(result_scan(last_query_id()))", "last_result"))

    def _run_block(self, body):
        skip_to, depth, results = None, 0, {}
        for text in instructions(body):
            depth += (text == "BEGIN") - (text == "END")
            if skip_to:
                skip_to = None if text == skip_to else skip_to
            elif text.startswith("RETURN TABLE"):
                return results[text[13:-1]]
            elif text.startswith("EXCEPTION"):
                skip_to = "END"
            else:
                try:
                    skip_to = self._run_one(text, results)
                except QueryError as error:
                    if depth < 2:
                        raise
                    self._variables |= {"SQLERRM": str(error), "SQLSTATE": "22000"}
                    skip_to = "EXCEPTION WHEN OTHER THEN"
        raise QueryError("the block returns nothing")

    def _run_one(self, text, results):
        """Returns the instruction to skip to, if any."""
        if found := re.fullmatch(r"(?s)IF (.*) THEN", text):
            return None if self._value(found[1]) else "END IF"
        if found := re.fullmatch(r"(\w+) RESULTSET", text):
            results[found[1]] = None
        elif found := re.fullmatch(r"(?s)(\w+) (ARRAY DEFAULT|:=) (.*)", text):
            name, how, expression = found.groups()
            if name in results:
                results[name] = self._query(self._bound(expression.strip()[1:-1]))
            else:
                assert how != ":=" or name in self._variables, f"{name} is not declared"
                self._variables[name] = self._value(expression) or []  # DuckDB's ARRAY_AGG of no rows is NULL
        elif found := re.match(r"(?s)ALTER SESSION SET.*?TIMEZONE = ('.*?')", text):
            self._duck.execute(f"SET TimeZone = {found[1]}")
        else:
            assert text in ("DECLARE", "BEGIN", "END", "END IF") or text.startswith("ALTER SESSION UNSET"), text
        return None


def quoted(name):
    return name if name.startswith('"') else f'"{name.upper()}"'


main(Fakesnow)
