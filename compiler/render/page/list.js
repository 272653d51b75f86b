// The list: a row for each node, a page at a time. A row's body is made when it is first opened.

function createList(onToggle) {
  const [PAGE, OPENED, LINKS] = [100, 5, 30];
  const [list, more] = ["list", "more"].map(byId);
  let nodes = [];

  // Focusable, so that the keyboard can scroll it.
  const scrolling = (element) => Object.assign(element, { tabIndex: 0 });

  function sample([names, ...rows]) {
    const head = make("tr", "", names.map((name) => make("th", "", name)));
    const cells = (row) => row.map((cell) => make("td", cell === "NULL" ? "quiet" : "", cell));
    const body = rows.map((row) => make("tr", "", cells(row)));
    return scrolling(make("div", "sample", make("table", "", make("thead", "", head), make("tbody", "", body))));
  }

  // A page that came over plain HTTP has no clipboard of its own to write to.
  function query(sql) {
    const code = scrolling(make("pre", "sql", sql));
    const selectAll = () => getSelection().selectAllChildren(code);
    code.addEventListener("keydown", (event) => {
      if (event.key.toLowerCase() !== "a" || !(event.ctrlKey || event.metaKey)) return;
      selectAll();
      event.preventDefault();
    });
    const lines = make("details", "", make("summary", "quiet", counted(sql.trim().split("\n").length, "line")), code);
    const copy = make("button", "copy", "Copy");
    copy.addEventListener("click", async () => {
      let isCopied = await navigator.clipboard?.writeText(sql).then(() => true, () => false);
      if (!isCopied) {
        lines.open = true;
        selectAll();
        isCopied = document.execCommand("copy");
      }
      copy.textContent = isCopied ? "Copied" : "Selected";
    });
    copy.addEventListener("blur", () => (copy.textContent = "Copy"));
    return make("div", "query", copy, lines);
  }

  function body(node) {
    const sql = data.queries[node.sql];
    const before = byStatus(node.after.map((index) => data.nodes[index])).flatMap(([, group]) => group);
    const facts = {
      Description: node.description && make("p", "description", node.description),
      Extent: node.extent && make("span", "extent", node.extent),
      Sample: node.sample.length && [sample(node.sample), make("p", "caption quiet", node.caption)],
      Trend: trend(node),
      Place: [
        make("code", "place", node.place),
        node.seconds !== null && make("span", "seconds quiet", `took ${node.seconds.toFixed(3)} s`),
        Object.assign(make("a", "address", "link"), { href: addressOf(node) }),
      ],
      After: before.length && links(before, LINKS),
      SQL: sql && query(sql),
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
      runsOf(node).length > 1 && bars(runsOf(node).slice(-12), "trend small"),
    );
    const details = make("details", `node ${node.status}`, summary);
    const fill = () => details.children.length === 1 && details.append(body(node));
    details.addEventListener("toggle", fill);
    summary.addEventListener("click", () => onToggle(details.open ? null : node));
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
    // Opens a node's row and goes to it, on whichever page it is.
    reveal(node) {
      const index = nodes.indexOf(node);
      if (index < 0) return;
      while (list.children.length <= index) extend();
      const details = Object.assign(list.children[index], { open: true });
      details.dispatchEvent(new Event("toggle")); // its body must be there to be scrolled to
      details.firstChild.focus({ preventScroll: true });
      details.scrollIntoView({ block: "nearest" });
    },
    focus: () => list.firstChild?.firstChild.focus(),
  };
}
