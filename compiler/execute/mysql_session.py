"""MySQL and MariaDB, through PyMySQL."""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ..faults import UnreachableError, UsageError
from .session import CONNECT_TIMEOUT_SECONDS, MALFORMED_URL, Access, StatementError, brief

try:
    import pymysql
except ImportError:
    raise UsageError("MySQL needs PyMySQL: install sqlassay with its 'mysql' extra.") from None

_PARAMETERS = ("unix_socket", "read_default_file", "ssl_ca", "ssl_cert", "ssl_key")


class MySqlSession:
    in_memory = False

    def __init__(self, database: str, access: Access) -> None:
        settings = _settings(database)
        self._password = settings["password"].decode(errors="replace")
        try:
            self._connection = pymysql.connect(
                autocommit=True, charset="utf8mb4", connect_timeout=CONNECT_TIMEOUT_SECONDS, **settings
            )
        # RuntimeError: the account's way to log in needs a package that is missing.
        except (pymysql.Error, OSError, RuntimeError, ValueError) as error:
            raise UnreachableError(f"cannot reach the database: {_one_line(error, self._password)}") from None

    def execute(self, sql: str, fetch: bool) -> list[tuple[Any, ...]]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(sql)
                return list(cursor.fetchall()) if fetch else []
        except pymysql.Error as error:
            if not self._connection.open:
                raise UnreachableError(f"lost the database: {_one_line(error, self._password)}") from None
            raise StatementError(f"error {error.args[0]}", _one_line(error)) from None

    def close(self) -> None:
        with suppress(pymysql.Error):  # it may be lost already
            self._connection.close()


connect = MySqlSession


def _settings(database: str) -> dict[str, Any]:
    try:
        url = urlsplit(database)
        port = url.port
    except ValueError:
        raise UnreachableError(MALFORMED_URL) from None  # its own message quotes the URL
    # A raw `/`, `?` or `#` in a password spills its rest into these, which errors quote.
    if "@" in url.path + url.fragment or ("@" in url.query and not url.path):
        raise UnreachableError(MALFORMED_URL)
    settings: dict[str, Any] = dict(parse_qsl(url.query))
    if settings.keys() - _PARAMETERS:
        raise UsageError(f"a MySQL URL takes only these parameters: {', '.join(_PARAMETERS)}.")
    if not url.path.strip("/"):
        raise UsageError("a MySQL URL must name a database, as in mysql://user@host/shop.")
    if "ssl_ca" in settings:
        settings |= {"ssl_verify_cert": True, "ssl_verify_identity": True}
    password = os.environ.get("MYSQL_PWD", "") if url.password is None else unquote(url.password)
    return (
        settings
        | {
            "host": url.hostname,
            "port": port or 0,
            "user": unquote(url.username or "") or None,
            "password": os.fsencode(password),  # the driver would send text as Latin-1
            "database": unquote(url.path[1:]),
        }
    )


def _one_line(error: Exception, password: str = "") -> str:
    return brief(str(error.args[-1] if error.args else error), [password])
