"""MySQL and MariaDB, through PyMySQL."""

import os
import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ..faults import UnreachableError, UsageError
from .session import Access, StatementError

try:
    import pymysql
except ImportError:
    raise UsageError("MySQL needs PyMySQL: install sqlassay with its 'mysql' extra.") from None

_CONNECT_TIMEOUT_SECONDS = 10
_PARAMETERS = ("unix_socket", "read_default_file", "ssl_ca", "ssl_cert", "ssl_key")
_MALFORMED = "cannot reach the database: the URL is malformed; percent-encode its password"


class MySqlSession:
    in_memory = False

    def __init__(self, database: str, access: Access) -> None:
        settings = _settings(database)
        self._password = settings["password"].decode(errors="replace")
        try:
            self._connection = pymysql.connect(
                autocommit=True, charset="utf8mb4", connect_timeout=_CONNECT_TIMEOUT_SECONDS, **settings
            )
        # RuntimeError: the account's way to log in needs a package that is missing.
        except (pymysql.Error, OSError, RuntimeError, ValueError) as error:
            raise UnreachableError(f"cannot reach the database: {self._without_password(error)}") from None

    def execute(self, sql: str, fetch: bool) -> list[tuple[Any, ...]]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(sql)
                return list(cursor.fetchall()) if fetch else []
        except pymysql.Error as error:
            if not self._connection.open:
                raise UnreachableError(f"lost the database: {self._without_password(error)}") from None
            raise StatementError(f"error {error.args[0]}", _one_line(error)) from None

    def close(self) -> None:
        with suppress(pymysql.Error):  # it may be lost already
            self._connection.close()

    def _without_password(self, error: Exception) -> str:
        text = _one_line(error)
        return re.sub(rf"(?<!\w){re.escape(self._password)}(?!\w)", "***", text) if self._password else text


connect = MySqlSession


def _settings(database: str) -> dict[str, Any]:
    try:
        url = urlsplit(database)
        port = url.port
    except ValueError:
        raise UnreachableError(_MALFORMED) from None  # its own message quotes the URL
    # A raw `/`, `?` or `#` in a password spills its rest into these, which errors quote.
    if "@" in url.path + url.fragment or ("@" in url.query and not url.path):
        raise UnreachableError(_MALFORMED)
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


def _one_line(error: Exception) -> str:
    return " ".join(str(error.args[-1] if error.args else error).split())[:600]
