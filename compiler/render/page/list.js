// The list: a row for each node, a page at a time. A row's body is made when it is first opened.

function createList(onFollow) {
  const [PAGE, OPENED, LINKS] = [100, 5, 30];
  const [list, more] = ["list", "more"].map(byId);
  let nodes = [];

  // The history ends with this run, unless the run could not be recorded.
  function runsOf(node) {
    const runs = node.past.map(([at, status, failures]) => ({ at: data.moments[at], status: STATUSES[status], failures }));
    const isCurrent = runs.at(-1)?.status === node.status && runs.at(-1).failures === node.failures;
    return isCurrent ? runs : [...runs, { at: "This run", status: node.status, failures: node.failures }];
  }

  const outcome = (run) => data.statuses[run.status] + (run.failures ? `, ${counted(run.failures, "failure")}` : "");

  function trend(runs, className) {
    const most = Math.max(1, ...runs.map((run) => run.failures ?? 0));
    const bars = runs.map((run) => {
      const bar = make("i", run.status);
      bar.style.height = `${run.failures ? 30 + (70 * run.failures) / most : isProblem(run) ? 100 : 18}%`;
      bar.title = `${run.at}: ${outcome(run)}`;
      return bar;
    });
    const chart = make("span", className, bars);
    chart.setAttribute("role", "img");
    chart.setAttribute("aria-label", `Oldest first: ${runs.map(outcome).join("; ")}`);
    return chart;
  }

  function history(node) {
    const runs = runsOf(node);
    const streak = runs.length - 1 - runs.findLastIndex((run) => run.status !== node.status);
    const how = data.statuses[node.status];
    const words =
      streak === runs.length ? `It ${how} in all ${runs.length} runs shown.`
      : streak > 1 ? `It ${how} in the last ${streak} runs, since ${runs.at(-streak).at}.`
      : `It ${data.statuses[runs.at(-2).status]} the run before, at ${runs.at(-2).at}.`;
    return [trend(runs, "trend"), make("span", "quiet", words)];
  }

  // Focusable, so that the keyboard can scroll it.
  const scrolling = (element) => Object.assign(element, { tabIndex: 0 });

  function sample([names, ...rows]) {
    const head = make("tr", "", names.map((name) => make("th", "", name)));
    const cells = (row) => row.map((cell) => make("td", cell === "NULL" ? "quiet" : "", cell));
    const body = rows.map((row) => make("tr", "", cells(row)));
    return scrolling(make("div", "sample", make("table", "", make("thead", "", head), make("tbody", "", body))));
  }

  function links(node) {
    const before = byStatus(node.after.map((index) => data.nodes[index])).flatMap(([, group]) => group);
    const buttons = before.slice(0, LINKS).map((other) => {
      const button = make("button", `chip ${other.status}`, `${MARKS[other.status]} ${other.name}`);
      button.addEventListener("click", () => onFollow(other));
      return button;
    });
    return [...buttons, before.length > LINKS && `and ${number(before.length - LINKS)} more`];
  }

  function body(node) {
    const sql = data.queries[node.sql];
    const code = sql && scrolling(make("pre", "sql", sql));
    const facts = {
      Description: node.description && make("p", "description", node.description),
      Sample: node.sample.length && sample(node.sample),
      Trend: runsOf(node).length > 1 && history(node),
      Place: make("code", "place", node.place),
      After: node.after.length && links(node),
      SQL: sql && make("details", "", make("summary", "quiet", counted(sql.trim().split("\n").length, "line")), code),
    };
    const known = Object.entries(facts).filter(([, value]) => value);
    return make("dl", "", known.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));
  }

  function row(node, index) {
    const summary = make(
      "summary",
      "",
      make("span", "badge", node.status),
      make("b", "name", node.name),
      make("span", node.message ? "message" : "message quiet", node.message || node.description),
      runsOf(node).length > 1 && trend(runsOf(node).slice(-12), "trend small"),
    );
    const details = make("details", `node ${node.status}`, summary);
    const fill = () => details.children.length === 1 && details.append(body(node));
    details.addEventListener("toggle", fill);
    details.open = nodes.length === 1 || (index < OPENED && isProblem(node));
    if (details.open) fill();
    return details;
  }

  function extend() {
    const shown = list.children.length;
    const rows = nodes.slice(shown, shown + PAGE).map((node, index) => row(node, shown + index));
    list.append(...rows);
    const rest = nodes.length - list.children.length;
    Object.assign(more, { hidden: !rest, textContent: `Show ${Math.min(rest, PAGE)} more of ${number(rest)}` });
    return rows;
  }

  more.addEventListener("click", () => extend()[0].firstChild.focus());
  list.addEventListener("keydown", (event) => {
    const details = event.target.parentElement;
    const next = { ArrowDown: details.nextSibling, ArrowUp: details.previousSibling }[event.key];
    if (!details.matches(".node") || !next) return;
    next.firstChild.focus();
    event.preventDefault();
  });

  return {
    show(found) {
      nodes = found;
      list.replaceChildren();
      extend();
    },
    focus: () => list.firstChild?.firstChild.focus(),
  };
}
