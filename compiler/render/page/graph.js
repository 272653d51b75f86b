// The graph: a box for each owner. Only the boxes in view exist, so its size costs nothing.

function createGraph(onChoose) {
  const [HEIGHT, STEP_Y, MARGIN, GAP] = [62, 82, 14, 34];
  const EDGES_PER_SIDE = 60; // more would be a smear
  const [view, plane, map] = ["view", "plane", "map"].map(byId);
  const [columns, rows] = ["column", "row"].map((key) => data.owners.reduce((most, owner) => Math.max(most, owner[key] + 1), 0));
  map.hidden = data.owners.length < 12 || (columns <= 5 && rows <= 6);
  // Four columns fit beside the map and a scroll bar, wherever boxes can still be read at that width.
  const WIDTH = Math.max(204, Math.min(244, Math.floor((view.clientWidth - 2 * MARGIN - 3 * GAP - 16) / 4)));
  const STEP_X = WIDTH + GAP;
  const left = (owner) => MARGIN + owner.column * STEP_X;
  const top = (owner) => MARGIN + owner.row * STEP_Y;
  const [fullWidth, fullHeight] = [2 * MARGIN + columns * STEP_X - GAP, 2 * MARGIN + (rows - 1) * STEP_Y + HEIGHT];
  const worstFirst = byStatus(data.owners).flatMap(([, owners]) => owners);
  const boxes = new Map();
  const overview = document.createElement("canvas");
  let active = worstFirst[0];
  let chosen = null;
  let matching = new Set(data.owners);

  function chip([kind, nodes]) {
    const [status] = byStatus(nodes)[0];
    const worst = nodes.filter((node) => node.status === status || node.status === "error"); // an error is no pass
    const all = kind === "check" || nodes.length > 1 ? counted(nodes.length, kind) : kind;
    const label = worst.length < nodes.length ? `${number(worst.length)}/${all}` : all;
    return make("span", `chip ${status}`, `${MARKS[status]} ${label}`);
  }

  function createBox(owner) {
    const box = make("div", `box ${owner.status}`, make("b", "", owner.label), make("p", "", byKind(owner.nodes).map(chip)));
    const totals = byStatus(owner.nodes).map(([status, nodes]) => `${number(nodes.length)} ${data.statuses[status]}`);
    Object.assign(box, { id: `box-${owner.index}`, title: `${owner.name}: ${totals.join(", ")}` });
    Object.assign(box.style, { left: `${left(owner)}px`, top: `${top(owner)}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    box.setAttribute("role", "option");
    box.setAttribute("aria-label", box.title);
    box.addEventListener("click", () => onChoose((active = owner)));
    return plane.appendChild(box);
  }

  // An edge that passes other boxes runs between their rows, so that it never seems to end at one.
  function route({ from, to }) {
    const [x1, y1, x2, y2] = [left(from) + WIDTH, top(from) + HEIGHT / 2, left(to), top(to) + HEIGHT / 2];
    const bend = GAP / 2;
    const lane = y2 + (y1 > y2 ? STEP_Y : -STEP_Y) / 2;
    const line =
      to.column === from.column + 1
        ? `C${x1 + bend} ${y1} ${x2 - bend - 6} ${y2} ${x2 - 6} ${y2}`
        : `C${x1 + bend} ${y1} ${x1 + bend} ${lane} ${x1 + (x2 > x1 ? 2 * bend : 0)} ${lane}` +
          `H${x2 - (x2 > x1 ? 2 * bend : 0)}C${x2 - bend} ${lane} ${x2 - bend} ${y2} ${x2 - 6} ${y2}`;
    return `M${x1} ${y1}${line}H${x2}m-6 -4l6 4l-6 4`;
  }

  function draw() {
    const { scrollLeft: x, scrollTop: y, clientWidth: width, clientHeight: height } = view;
    const isNear = (owner) =>
      left(owner) > x - 2 * STEP_X && left(owner) < x + width + STEP_X &&
      top(owner) > y - 2 * STEP_Y && top(owner) < y + height + STEP_Y;
    const near = new Set(data.owners.filter((owner) => owner === active || isNear(owner)));
    for (const [owner, box] of boxes) if (!near.has(owner) && boxes.delete(owner)) box.remove();
    const edges = new Set();
    for (const owner of near) {
      if (!boxes.has(owner)) boxes.set(owner, createBox(owner));
      const box = boxes.get(owner);
      box.classList.toggle("active", owner === active);
      box.classList.toggle("faded", !matching.has(owner));
      box.setAttribute("aria-selected", owner === chosen);
      for (const side of [owner.edgesIn, owner.edgesOut]) side.slice(0, EDGES_PER_SIDE).forEach((edge) => edges.add(edge));
    }
    plane.setAttribute("aria-activedescendant", boxes.get(active).id);
    const stroke = (id, isOfKind) => byId(id).setAttribute("d", [...edges].filter(isOfKind).map(route).join(""));
    stroke("flows", (edge) => edge.flows);
    stroke("reads", (edge) => !edge.flows);
    stroke("traced", (edge) => edge.flows && (edge.from === active || edge.to === active));

    const pen = map.getContext("2d");
    const [scaleX, scaleY] = [map.width / fullWidth, map.height / fullHeight];
    pen.clearRect(0, 0, map.width, map.height);
    pen.drawImage(overview, 0, 0);
    Object.assign(pen, { strokeStyle: getComputedStyle(map).color, lineWidth: 3 });
    pen.strokeRect(x * scaleX, y * scaleY, Math.max(width * scaleX, 6), Math.max(height * scaleY, 6));
  }

  // The worst are painted last and never too small to see.
  function paintOverview() {
    Object.assign(overview, { width: map.width, height: map.height });
    const pen = overview.getContext("2d");
    const [scaleX, scaleY] = [map.width / fullWidth, map.height / fullHeight];
    for (const [status, owners] of byStatus([...matching]).reverse()) {
      pen.fillStyle = getComputedStyle(map).getPropertyValue(`--${status}`);
      pen.globalAlpha = status === "pass" ? 0.35 : 1;
      const least = isProblem({ status }) ? 5 : 1;
      const [width, height] = [Math.max(WIDTH * scaleX, least), Math.max(HEIGHT * scaleY, least)];
      for (const owner of owners) {
        const [x, y] = [Math.min(left(owner) * scaleX, map.width - width), Math.min(top(owner) * scaleY, map.height - height)];
        pen.fillRect(x, y, width, height);
      }
    }
    draw();
  }

  function centre(x, y) {
    view.scrollTo(x - view.clientWidth / 2, y - view.clientHeight / 2);
    draw();
  }

  function moveTo(owner) {
    active = owner ?? active;
    const [x, y] = [left(active) - view.scrollLeft, top(active) - view.scrollTop];
    if (x >= 0 && y >= 0 && x + WIDTH <= view.clientWidth && y + HEIGHT <= view.clientHeight) draw();
    else centre(left(active) + WIDTH / 2, top(active) + HEIGHT / 2);
  }

  // The nearest box in that direction. Sideways the next column wins, so that every box can be reached.
  function neighbour(columns, rows) {
    let [best, least] = [null, Infinity];
    for (const owner of data.owners) {
      const [across, down] = [owner.column - active.column, owner.row - active.row];
      const distance = Math.abs(across) * fullHeight + Math.abs(down);
      if (across * columns + down * rows > 0 && distance < least) [best, least] = [owner, distance];
    }
    return best;
  }

  const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  plane.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in DIRECTIONS) moveTo(neighbour(...DIRECTIONS[event.key]));
    else if (event.key === "Home") moveTo(worstFirst[0]);
    else if (event.key === "Enter" || event.key === " ") onChoose(active);
    else return;
    event.preventDefault();
  });
  plane.addEventListener("focus", () => plane.matches(":focus-visible") && requestAnimationFrame(() => moveTo(active)));
  for (const type of ["pointerdown", "pointermove"]) {
    map.addEventListener(type, ({ buttons, offsetX, offsetY }) => {
      if (buttons) centre((offsetX / map.clientWidth) * fullWidth, (offsetY / map.clientHeight) * fullHeight);
    });
  }
  view.addEventListener("scroll", draw);
  addEventListener("resize", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paintOverview);

  Object.assign(plane.style, { width: `${fullWidth}px`, height: `${fullHeight}px` });

  return {
    // `owners` match the filters, worst first.
    show(owners, owner) {
      [matching, chosen] = [new Set(owners), owner];
      paintOverview();
      moveTo(chosen ?? (matching.has(active) ? active : owners[0]));
    },
  };
}
