// What the report is of, and what became of each write.

function drawHeader(groups) {
  for (const [name, value] of Object.entries(data.origin)) {
    byId("origin").append(make("li", name, make("span", "quiet", `${name} `), make("b", "", value)));
  }
  const TONES = { unguarded: "fail", blocked: "warn", erred: "error" };
  const totals = byKind(data.nodes).filter(([kind]) => kind !== "write").map(([kind, nodes]) => counted(nodes.length, kind));
  for (const [outcome, words, positions] of data.writes) {
    totals.push(`${counted(positions.length, "write")} ${words}`);
    if (!TONES[outcome]) continue;
    const writes = positions.map((index) => data.nodes[index]);
    const heading = make("b", "", `${totals.at(-1)}:`);
    byId("writes").append(make("li", `${outcome} ${TONES[outcome]}`, heading, links(writes, 8)));
  }
  byId("summary").textContent = totals.join(", ");
  for (const [status, nodes] of groups) byId("shares").appendChild(make("i", status)).style.flexGrow = nodes.length;
  for (const note of data.notes) byId("notes").append(make("li", "", note));
}
