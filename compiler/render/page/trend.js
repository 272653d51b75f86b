// A node's past: a bar for each run, a line with its band for a measured value, and the streak in words.

const RUNS_SHOWN = 30; // an older run is there only to date the streak

// The history ends with this run, unless the run could not be recorded.
function runsOf(node) {
  const runs = node.past.map(([at, status, failures, byName, value, low, high]) => ({
    at: data.moments[at], status: STATUSES[status], failures, byName, value, low, high,
  }));
  const isCurrent = runs.at(-1)?.status === node.status && runs.at(-1).failures === node.failures;
  return isCurrent ? runs : [...runs, { at: "this run", status: node.status, failures: node.failures }];
}

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 1e6 ? 6 : 21 });
const outcome = (run) => data.statuses[run.status] + (run.failures ? `, ${counted(run.failures, "failure")}` : "");

function expected({ low, high }) {
  if (low == null) return high == null ? "" : `, expected at most ${figure(high)}`;
  return high == null ? `, expected at least ${figure(low)}` : `, expected ${figure(low)} to ${figure(high)}`;
}

function bars(runs, className) {
  const most = Math.max(1, ...runs.map((run) => run.failures ?? 0));
  const drawn = runs.map((run) => {
    const bar = make("i", run.byName ? `${run.status} by-name` : run.status);
    bar.style.height = `${run.failures ? 30 + (70 * run.failures) / most : isProblem(run) ? 100 : 18}%`;
    bar.title = `${run.at}: ${outcome(run)}${run.byName ? " (matched by name only)" : ""}`;
    return bar;
  });
  const chart = make("span", className, drawn);
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", `Oldest first: ${runs.map(outcome).join("; ")}`);
  return chart;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// A band that is open on one side runs to the chart's edge.
function valueChart(runs) {
  const [STEP, HEIGHT, PAD] = [16, 96, 7];
  const known = runs.flatMap((run) => [run.value, run.low, run.high]).filter((value) => value != null);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const y = (value) => (most === least ? HEIGHT / 2 : PAD + ((HEIGHT - 2 * PAD) * (most - value)) / (most - least));
  const said = (run) => `${run.at}: ${figure(run.value)}${expected(run)}`;
  const points = runs.map((run, index) => ({ ...run, x: (index + 0.5) * STEP }));
  const bands = points.filter((run) => expected(run)).map(({ x, low, high }) => {
    const [top, bottom] = [high == null ? 0 : y(high), low == null ? HEIGHT : y(low)];
    return shape("rect", { class: "band", x: x - STEP / 2, y: top, width: STEP, height: Math.max(bottom - top, 1) });
  });
  const line = shape("polyline", { points: points.map((run) => `${run.x},${y(run.value)}`).join(" ") });
  const dots = points.map((run) => shape("circle", { class: run.status, cx: run.x, cy: y(run.value), r: 3.5 }, shape("title", {}, said(run))));
  const width = runs.length * STEP;
  const frame = { class: "values", role: "img", width, viewBox: `0 0 ${width} ${HEIGHT}`, "aria-label": runs.map(said).join("; ") };
  const scale = make("span", "scale quiet", make("span", "", figure(most)), make("span", "", figure(least)));
  return make("span", "chart", shape("svg", frame, ...bands, line, ...dots), scale);
}

// A skipped run says nothing of the data, so it neither breaks a streak nor counts in it.
function streakInWords(node, all) {
  const runs = all.filter((run) => run.status !== "skipped" || node.status === "skipped");
  const streak = runs.length - 1 - runs.findLastIndex((run) => run.status !== node.status);
  const [how, first] = [data.statuses[node.status], runs.at(-streak)];
  if (runs.length === 1) return "It was skipped in every earlier run shown.";
  if (streak === 1) return `It ${data.statuses[runs.at(-2).status]} the run before, at ${runs.at(-2).at}.`;
  const skips = all.slice(all.indexOf(first)).length > streak ? ", apart from skipped ones" : "";
  if (streak === runs.length) return `It ${how} in every run since ${first.at}${skips}.`;
  return `It ${how} in the last ${streak} runs, since ${first.at}${skips}.`;
}

function trend(node) {
  const runs = runsOf(node);
  const shown = runs.slice(-RUNS_SHOWN);
  const measured = shown.filter((run) => run.value != null);
  const chart = measured.length > 1 ? valueChart(measured) : bars(shown, "trend");
  return runs.length > 1 && [chart, make("p", "caption quiet", streakInWords(node, runs))];
}
