"""Eight related tables of a haulage firm, and their checks: keys, composite keys, references, lists and patterns."""

from dataclasses import dataclass

from workload import scattered


@dataclass(frozen=True)
class Table:
    share: float  # of the rows of the largest table
    key: tuple
    columns: dict  # each one's SQL, of the row's number `n`
    parents: tuple = ()  # its columns, the parent and the parent's columns
    lists: tuple = ()
    patterns: tuple = ()
    ranges: tuple = ()
    unique: tuple = ()

    @property
    def required(self):
        return [*dict.fromkeys([*self.key, *(column for columns, _, _ in self.parents for column in columns)])]


STATES, MODES = ["booked", "moving", "done"], ["road", "rail", "sea", "air"]


def _pick(values, prime):
    return f"(ARRAY{values})[1 + {scattered(prime, len(values))}]"


def tables(rows):
    """`rows` is the size of `legs`. All of them have about 1.45 times as many."""
    clients, carriers, lanes, shipments = rows // 40, rows // 600, rows // 30, rows // 4

    def rate_carrier(lane, slot):
        return f"1 + ({lane} + {slot} * {carriers // 4}) % {carriers}"

    lane, day = f"(1 + {scattered(6133, lanes)})", f"DATE '2020-01-01' + {scattered(1873, 2000)}"
    return {
        "zones": Table(5 / rows, ("id",), {"id": "n", "name": "'zone ' || n"}, unique=("name",)),
        "depots": Table(
            25 / rows,
            ("id",),
            {"id": "n", "zone": "1 + n % 5", "name": "'depot ' || n"},
            [(["zone"], "zones", ["id"])],
            unique=("name",),
        ),
        "carriers": Table(
            carriers / rows,
            ("id",),
            {"id": "n", "depot": "1 + n % 25", "licence": "'LC-' || (100000 + n)"},
            [(["depot"], "depots", ["id"])],
            patterns=[("licence", "LC-[0-9]{6}")],
        ),
        "clients": Table(
            clients / rows,
            ("id",),
            {
                "id": "n",
                "depot": f"1 + {scattered(997, 25)}",
                "mail": "left(md5(CAST(n AS text)), 14) || '@example.com'",
                "credit": f"CAST({scattered(4099, 900_000)} / 100.0 AS decimal(12, 2))",
            },
            [(["depot"], "depots", ["id"])],
            patterns=[("mail", "[0-9a-z]+@[a-z]+[.][a-z]+")],
            ranges=[("credit", 0, 10_000)],
            unique=("mail",),
        ),
        "lanes": Table(
            lanes / rows,
            ("id",),
            {"id": "n", "mode": _pick(MODES, 5003), "km": f"1 + {scattered(3571, 9000)}"},
            lists=[("mode", MODES)],
            ranges=[("km", 1, 20_000)],
        ),
        "rates": Table(
            4 * lanes / rows,
            ("lane", "carrier"),
            {
                "lane": "(n + 3) >> 2",
                "carrier": rate_carrier("((n + 3) >> 2)", "(n % 4)"),
                "price": f"CAST({scattered(2741, 100_000)} / 100.0 AS decimal(12, 2))",
            },
            [(["lane"], "lanes", ["id"]), (["carrier"], "carriers", ["id"])],
            ranges=[("price", 0, 1000)],
        ),
        "shipments": Table(
            shipments / rows,
            ("id",),
            {
                "id": "n * 4",
                "client": f"1 + {scattered(7919, clients)}",
                "state": _pick(STATES, 5017),
                "booked": day,
                "clerk": f"'clerk ' || {scattered(787, 1000)}",
            },
            [(["client"], "clients", ["id"])],
            lists=[("state", STATES)],
            patterns=[("clerk", "clerk [0-9]+")],
        ),
        "legs": Table(
            1,
            ("shipment", "place"),
            {
                "shipment": "((n + 3) >> 2) * 4",
                "place": "CAST(1 + (n + 3) % 4 AS int)",
                "lane": f"CAST({lane} AS bigint)",
                "carrier": f"CAST({rate_carrier(lane, scattered(1217, 4))} AS bigint)",
                "mode": _pick(MODES, 5031),
                "tonnes": f"CAST({scattered(2311, 4000)} / 100.0 AS decimal(12, 2))",
                "sailed": day,
            },
            [
                (["shipment"], "shipments", ["id"]),
                (["lane"], "lanes", ["id"]),
                (["lane", "carrier"], "rates", ["lane", "carrier"]),
            ],
            lists=[("mode", MODES)],
            ranges=[("tonnes", 0, 40)],
        ),
    }


def create_tables(rows, constraints=False):
    """With `constraints`, for PostgreSQL, keys and required columns are declared so."""
    statements = []
    for name, table in tables(rows).items():
        columns = ", ".join(f"{sql} AS {column}" for column, sql in table.columns.items())
        numbers = f"generate_series(CAST(1 AS bigint), {round(table.share * rows)}) AS g (n)"
        statements.append(f"CREATE TABLE {name} AS SELECT {columns} FROM {numbers}")
        required = "".join(f", ALTER {column} SET NOT NULL" for column in table.required)
        statements += [f"ALTER TABLE {name} ADD PRIMARY KEY ({', '.join(table.key)}){required}"] * constraints
    return "; ".join(statements)


def for_sqlassay(rows):
    def checks(table):
        yield {"row_count": {"min": 1}}
        yield from ({"not_null": [column]} for column in table.required)
        yield from ({"unique": list(key)} for key in (table.key, *zip(table.unique)))
        yield from ({"references": {"columns": own, "to": to, "to_columns": keys}} for own, to, keys in table.parents)
        yield from ({"accepted_values": {"column": column, "values": values}} for column, values in table.lists)
        yield from ({"pattern": {"column": column, "regex": regex}} for column, regex in table.patterns)
        yield from ({"range": {"column": column, "min": low, "max": high}} for column, low, high in table.ranges)

    return [{"table": name, "checks": list(checks(table))} for name, table in tables(rows).items()]


def for_soda(rows, prefix):
    """A contract for each table. Soda's own reference check has one column, so a composite one is a query."""
    for name, table in tables(rows).items():
        whole, by_column = [{"row_count": {}}], [(column, "missing", {}) for column in table.required]
        for key in (table.key, *zip(table.unique)):
            by_column += [(key[0], "duplicate", {})] * (len(key) == 1)
            whole += [{"duplicate": {"columns": list(key)}}] * (len(key) > 1)
        for own, to, keys in table.parents:
            joined = " AND ".join(f"p.{theirs} = c.{ours}" for ours, theirs in zip(own, keys, strict=True))
            orphans = f"SELECT c.{own[0]} FROM {name} c WHERE NOT EXISTS (SELECT 1 FROM {to} p WHERE {joined})"
            reference = {"valid_reference_data": {"dataset": f"{prefix}/{to}", "column": keys[0]}}
            by_column += [(own[0], "invalid", reference)] * (len(own) == 1)
            whole += [{"failed_rows": {"query": orphans}}] * (len(own) > 1)
        by_column += [(column, "invalid", {"valid_values": values}) for column, values in table.lists]
        by_column += [(c, "invalid", {"valid_format": {"name": c, "regex": f"^{r}$"}}) for c, r in table.patterns]
        by_column += [(c, "invalid", {"valid_min": low, "valid_max": high}) for c, low, high in table.ranges]
        columns = [
            {"name": column, "checks": [{kind: options} for own, kind, options in by_column if own == column]}
            for column in dict.fromkeys(column for column, _, _ in by_column)
        ]
        yield name, {"dataset": f"{prefix}/{name}", "columns": columns, "checks": whole}
