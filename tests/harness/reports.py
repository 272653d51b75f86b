"""Projects and reports for the tests of the report formats."""

from datetime import UTC, datetime

from hypothesis import strategies as st

from sqlassay import NodeResult, Report
from sqlassay.report import Origin

BIG, LONG = "170141183460469231731687303715884105727", "1234567890123456789.0123456789012345678"

# Five checks, and every outcome.
MIXED = {
    "sqlassay.yml": "gate: true",
    "connections.yml": "db: { connector: postgres }",
    "pipelines/orders.sql": f"SELECT 7 AS id, {BIG} AS big, {LONG} AS long, 9007199254740993 AS odd FROM range(2)",
    "pipelines/revenue.sql": "INSERT INTO {{ sink('db', 'revenue', strategy: 'replace') }} FROM {{ ref('orders') }}",
    "pipelines/configs/orders.yml": """\
        pipeline: orders
        checks:
          - not_null: { columns: [id], description: Every order has a key. }
          - custom_sql: { name: odd, sql: FROM staging.orders LIMIT 1, severity: warn }
          - custom_sql: { name: broken, sql: SELECT missing FROM staging.orders }
          - unique: { columns: [id], description: "An order is\\nbilled once." }
          - row_count: { min: 1 }
        """,
}

_MARKUP = [
    *"<>&\"'\\\0\x1b\x7f\x85\r\n\t\u2028\u202e\ufffe\uffff\ud800é😀",
    *("</script>", "<!--", "<script>", "-->", "</pre>", "<img src=x onerror=alert(1)>", "<b>", "</failure>", "]]>"),
    *("&amp;", "&#0;", "$data", "${script}", "{{ 1 }}", "[[ATTACHMENT|a.txt]]", "__proto__", "\x1b[31m", "\nPASS    "),
]
markup = st.lists(st.sampled_from(_MARKUP) | st.text(max_size=3), min_size=1, max_size=6).map(
    lambda parts: f"a{'.'.join(parts)}z"
)


def node(name, status="pass", kind="check", **fields):
    defaults = {"failures": None, "message": None, "sample": None, "place": "t.yml:1:1", "owner": "t"}
    return NodeResult(name=name, kind=kind, status=status, **defaults | fields)


def saying(text):
    """A report with `text` wherever users' text can stand."""
    fields = {"message": text, "description": text, "owner": text, "sql": text, "sample": [{text: text}]}
    origin = Origin(text, text, "run", datetime(2026, 3, 1, tzinfo=UTC))
    return Report((node(text, "fail", failures=1, place=f"{text}:1:1", **fields),), origin=origin)


def spelled_out(text):
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def many_checks(owners, checks_each, parents_of):
    """One owner in 50 has a failed check."""
    nodes = []
    for owner in range(owners):
        name, parents = f"p{owner}", tuple(f"p{parent}" for parent in parents_of(owner))
        nodes.append(node(name, kind="build", owner=name, depends_on=parents))
        for check in range(checks_each):
            status = "fail" if (owner % 50, check) == ((owners - 1) % 50, checks_each - 1) else "pass"
            nodes.append(node(f"check_{name}_c{check}_", status, owner=name, depends_on=(name,)))
    return Report(tuple(nodes))
