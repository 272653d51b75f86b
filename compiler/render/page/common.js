"use strict";
// The report's data, and what the graph and the list both need. Text enters the page through `make` only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const STATUSES = Object.keys(data.statuses); // worst first
const MARKS = { fail: "\u2715", error: "!", warn: "\u25b2", skipped: "\u2013", pass: "\u2713" };

const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const isProblem = (node) => node.status !== "pass" && node.status !== "skipped";

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const addressOf = (node) => `#${new URLSearchParams({ node: node.name })}`;

function links(nodes, most) {
  const anchors = nodes.slice(0, most).map((node) =>
    Object.assign(make("a", `chip ${node.status}`, `${MARKS[node.status]} ${node.name}`), { href: addressOf(node) }),
  );
  return [...anchors, nodes.length > most && `and ${number(nodes.length - most)} more`];
}

// Pairs of a status and its nodes, worst first.
function byStatus(nodes) {
  const groups = STATUSES.map((status) => [status, nodes.filter((node) => node.status === status)]);
  return groups.filter(([, group]) => group.length);
}

function byKind(nodes) {
  const groups = ["build", "check", "write"].map((kind) => [kind, nodes.filter((node) => node.kind === kind)]);
  return groups.filter(([, group]) => group.length);
}

data.owners.forEach((owner, index) => Object.assign(owner, { index, nodes: [], edgesIn: [], edgesOut: [] }));
for (const node of data.nodes) {
  node.owner = data.owners[node.owner];
  node.owner.nodes.push(node);
}
for (const owner of data.owners) {
  owner.status = byStatus(owner.nodes)[0][0];
  for (const [parent, flows] of owner.parents) {
    const edge = { from: data.owners[parent], to: owner, flows };
    owner.edgesIn.push(edge);
    edge.from.edgesOut.push(edge);
  }
}
