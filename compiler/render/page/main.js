// The filters, which drive the graph and the list. They live in the address, so that reload and Back keep the place.

const search = byId("search");
const groups = byStatus(data.nodes);
const worstFirst = groups.flatMap(([, nodes]) => nodes);
const noFilter = () => ({ statuses: new Set(), owner: null, node: null, open: null });
let filter = noFilter();

function searchable(node) {
  const parts = [node.name, node.owner.name, node.description, node.message, node.place, ...node.sample.flat()];
  return (node.text ??= parts.join("\n").toLowerCase());
}

function matching() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isWanted = (node) =>
    (!filter.statuses.size || filter.statuses.has(node.status)) && words.every((word) => searchable(node).includes(word));
  return filter.node ? [filter.node] : worstFirst.filter(isWanted);
}

function update() {
  const found = matching();
  // A chosen box gives way to a search that finds nothing in it.
  if (!found.some((node) => node.owner === filter.owner)) filter.owner = null;
  const listed = filter.owner ? found.filter((node) => node.owner === filter.owner) : found;
  graph?.show([...new Set(found.map((node) => node.owner))], filter.owner);
  list.show(listed);
  byId("nothing").hidden = listed.length > 0 || !data.nodes.length;
  for (const button of byId("statuses").children) button.setAttribute("aria-pressed", filter.statuses.has(button.value));
  const only = filter.node ?? filter.owner;
  Object.assign(byId("owner"), { hidden: !only, textContent: `Only ${only?.name} ${MARKS.fail}` });
  const all = counted(data.nodes.length, "node");
  byId("count").textContent = listed.length < data.nodes.length ? `${number(listed.length)} of ${all}` : all;
}

// `how` is pushState for a step that Back should undo.
function remember(how) {
  const { node, owner, open, statuses } = filter;
  const state = { node: node?.name, owner: owner?.name, status: [...statuses].join(), q: search.value, open: open?.name };
  const address = `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
  if (address !== (location.hash || "#")) history[how](null, "", address);
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  const named = (items, key) => items.find((item) => item.name === state.get(key)) ?? null;
  const statuses = new Set(state.get("status")?.split(",").filter((status) => groups.some(([own]) => own === status)));
  filter = { statuses, owner: named(data.owners, "owner"), node: named(data.nodes, "node"), open: named(data.nodes, "open") };
  // A node that this report lacks is searched for, so that the page does not pass for that node's.
  search.value = state.get("q") ?? (filter.node ? null : state.get("node")) ?? "";
  update();
  list.reveal(filter.open ?? filter.node);
}

function change(changes, how = "pushState") {
  Object.assign(filter, { node: null, open: null }, changes);
  update();
  remember(how);
}

function reset(changes) {
  [filter, search.value] = [noFilter(), ""];
  change(changes);
}

function choose(owner) {
  if (owner === filter.owner) change({ owner: null });
  else if (matching().some((node) => node.owner === owner)) change({ owner });
  else reset({ owner });
}

for (const [status, nodes] of groups) {
  const button = make("button", status, `${MARKS[status]} ${number(nodes.length)} ${data.statuses[status]}`);
  button.value = status;
  button.addEventListener("click", () => {
    if (!filter.statuses.delete(status)) filter.statuses.add(status);
    change();
  });
  byId("statuses").append(button);
}

search.addEventListener("input", () => change({}, location.hash.includes("q=") ? "replaceState" : "pushState"));
addEventListener("hashchange", restore);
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

drawHeader(groups);
byId("report").hidden = false;
byId("graph").hidden = !data.owners.length;
document.body.classList.add("scripted");
const graph = data.owners.length ? createGraph(choose) : null;
const list = createList((open) => {
  filter.open = open;
  remember("replaceState");
});
restore();
