"""A run's report as JUnit XML: a suite for each project file, and a case for each node."""

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..report import NodeResult, Report
from ..wording import one_line, printable
from .explaining import extent, origin_facts, readable_message
from .report import sample_table

_TAGS = {"fail": "failure", "error": "error", "skipped": "skipped"}


def render_junit(report: Report) -> str:
    """ASCII, so that it is right in any stream. `printable` spells out all the characters that XML forbids."""
    tags = _TAGS | ({"warn": "failure"} if report.fail_on_warning else {})
    by_file = defaultdict(list)
    for node in report.nodes:
        by_file[printable(node.place.rsplit(":", 2)[0])].append(node)

    root = Element("testsuites", _totals(list(report.nodes), tags), name="sqlassay")
    del root.attrib["skipped"]  # Jenkins' schema allows it on a suite only
    for file, nodes in by_file.items():
        suite = SubElement(root, "testsuite", {"name": file, "file": file, **_totals(nodes, tags)})
        if facts := origin_facts(report):
            properties = [Element("property", name=name, value=printable(value)) for name, value in facts.items()]
            SubElement(suite, "properties").extend(properties)
        suite.extend([_case(node, tags.get(node.status)) for node in nodes])
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def _totals(nodes: list[NodeResult], tags: dict[str, str]) -> dict[str, str]:
    found = Counter(tags.get(node.status) for node in nodes)
    counts = {"tests": len(nodes), "failures": found["failure"], "errors": found["error"], "skipped": found["skipped"]}
    return {**{name: str(count) for name, count in counts.items()}, "time": _time(nodes)}


def _time(nodes: list[NodeResult]) -> str:
    return f"{sum(node.seconds or 0 for node in nodes):.3f}"


def _case(node: NodeResult, tag: str | None) -> Element:
    case = Element("testcase", classname=printable(node.owner), name=printable(node.name), time=_time([node]))
    message = printable(readable_message(node))
    # GitLab shows the text and not the `message`, so the text says everything.
    lines = [
        node.status.upper() + (message and f": {message}"),
        extent(node),
        one_line(node.description or ""),
        f"at {printable(node.place)}",
        *sample_table(node.sample or []),
    ]
    text = "\n".join(filter(None, lines))
    if tag:
        SubElement(case, tag, type=node.status, message=message).text = _without_attachments(text)
    elif node.status == "warn" or message or node.description:
        SubElement(case, "system-out").text = _without_attachments(text)
    return case


def _without_attachments(text: str) -> str:
    """Jenkins and GitLab publish the file that `[[ATTACHMENT|path]]` names, and a row could hold that text."""
    return text.replace("[[ATTACHMENT|", r"[[ATTACHMENT\x7c")
