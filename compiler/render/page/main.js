// The summary and the filters, which drive the graph and the list.

const search = byId("search");
const groups = byStatus(data.nodes);
const worstFirst = groups.flatMap(([, nodes]) => nodes);
const noFilter = () => ({ statuses: new Set(), owner: null, node: null });
let filter = noFilter();

function searchable(node) {
  const parts = [node.name, node.owner.name, node.description, node.message, node.place, ...node.sample.flat()];
  return (node.text ??= parts.join("\n").toLowerCase());
}

function update() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isWanted = (node) =>
    (!filter.statuses.size || filter.statuses.has(node.status)) && words.every((word) => searchable(node).includes(word));
  const found = filter.node ? [filter.node] : worstFirst.filter(isWanted);
  const listed = filter.owner ? found.filter((node) => node.owner === filter.owner) : found;
  graph?.show([...new Set(found.map((node) => node.owner))], filter.owner);
  list.show(listed);
  for (const button of byId("statuses").children) button.setAttribute("aria-pressed", filter.statuses.has(button.value));
  const only = filter.node ?? filter.owner;
  Object.assign(byId("owner"), { hidden: !only, textContent: `Only ${only?.name} ${MARKS.fail}` });
  const all = counted(data.nodes.length, "node");
  byId("count").textContent = listed.length < data.nodes.length ? `${number(listed.length)} of ${all}` : all;
}

function change(changes) {
  Object.assign(filter, { node: null }, changes);
  update();
}

function reset(changes) {
  [filter, search.value] = [noFilter(), ""];
  change(changes);
}

for (const [status, nodes] of groups) {
  const button = make("button", status, `${MARKS[status]} ${number(nodes.length)} ${data.statuses[status]}`);
  button.value = status;
  button.addEventListener("click", () => {
    if (!filter.statuses.delete(status)) filter.statuses.add(status);
    change();
  });
  byId("statuses").append(button);
  byId("shares").appendChild(make("i", status)).style.flexGrow = nodes.length;
}
byId("summary").textContent = byKind(data.nodes).map(([kind, nodes]) => counted(nodes.length, kind)).join(", ");
for (const note of data.notes) byId("notes").append(make("li", "", note));

search.addEventListener("input", () => change());
byId("owner").addEventListener("click", () => {
  change({ owner: null });
  list.focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") reset();
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});

byId("report").hidden = false;
byId("graph").hidden = !data.owners.length;
const graph = data.owners.length ? createGraph((owner) => change({ owner: owner === filter.owner ? null : owner })) : null;
const list = createList((node) => {
  reset({ node });
  list.focus();
});
update();
document.body.classList.add("scripted");
