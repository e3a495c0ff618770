// The verdict, the backends and the matrix. Whether anything conforms is decided by the program.

const passedNothingValid = report.passed === report.rejected;
// As in the terminal, rejecting illegal graphs does not make a backend one that was tested.
const tested = report.backends.filter((backend) => backend.total > backend.rejected);

function headline() {
  if (report.unexpected > 0)
    return ["bad", "✕", report.hasBaseline
      ? `${counted(report.unexpected, "result")} changed from the baseline`
      : `${number(report.failed)} of ${counted(report.total, "result")} failed`];
  if (!report.complete) return ["bad", "!", "The run was cut short"];
  if (report.errors > 0) return ["bad", "!", `${counted(report.errors, "case")} could not be run`];
  if (!report.succeeded) return ["bad", "!", "Nothing was tested"];
  if (report.known > 0) return ["warn", "△", `${counted(report.known, "known failure")}, and no change`];
  if (passedNothingValid) return ["warn", "△", "No valid case was tested"];
  return ["good", "✓", "No case failed"];
}

function cautions() {
  return [
    !report.complete && "The run was cut short, so cases are missing.",
    report.errors && `${counted(report.errors, "case")} could not be read or run.`,
    passedNothingValid && "No valid case passed.",
    ...tested.map(({ name, passed, rejected }) =>
      !passedNothingValid && passed === rejected && `No valid case passed on ${name}.`),
    report.known && `The baseline excuses ${counted(report.known, "failure")}, so this run shows no conformance.`,
    report.idleEntries && `${number(report.idleEntries)} of the baseline's entries matched no case.`,
    report.synthetic && `Synthetic weights stand in for a model's own in ${number(report.synthetic)} of ` +
      `${counted(report.total, "result")}.`,
    report.filtered && "A filter chose the cases.",
    report.shards > 1 && `This is shard ${report.shard} of ${report.shards}.`,
  ].filter(Boolean);
}

function showVerdict() {
  const [tone, mark, words] = headline();
  document.title = `${words} · tosacheck`;
  byId("version").textContent = report.version;
  byId("verdict").dataset.tone = tone;
  byId("headline").replaceChildren(html("span", { class: `mark ${tone}`, "aria-hidden": true }, mark), words);
  const covered = ["operators", "type signatures", "ERROR_IF rules"];
  byId("coverage").textContent = [
    ...report.coverage.map(([count, total], i) => `${count} of ${total} ${covered[i]}`),
    report.rejected && `${counted(report.rejected, "illegal graph")} rejected`,
  ].filter(Boolean).join(" · ");
  byId("totals").append(...["passed", "failed", "skipped"].map((outcome) =>
    html("div", {}, html("dt", {}, outcome), html("dd", {}, number(report[outcome])))));
  byId("cautions").append(...cautions().map((text) => html("li", { class: "warn" }, text)));
}

const STANDINGS = [
  { key: "failing", mark: "✕", name: "failing", tone: "bad" },
  { key: "conformant", mark: "✓", name: "conformant on this suite", tone: "good" },
  { key: "passing", mark: "○", name: "passing", tone: "idle" },
  { key: "untested", mark: "–", name: "not tested", tone: "blank" },
  { key: "unclaimed", mark: "", name: "not claimed", tone: "blank" },
];

function backendRow(backend) {
  const verdicts = backend.verdicts.flatMap((count, i) =>
    (count ? `${number(count)}\u00a0${report.verdictNames[i]}` : [])).reverse(); // failures first
  const standings = STANDINGS.filter(({ key }) => backend.total && backend.standings[key].length);
  return html("div", { class: "backend" },
    html("div", {},
      html("h3", {}, backend.name),
      html("p", { class: "quiet" }, verdicts.join(", ")),
      backend.unavailable && html("p", { class: "quiet" }, `not tested, since it is unavailable: ${backend.unavailable}`),
      backend.conformant && html("p", { class: "chip good" }, "✓ conformant on the cases tested")),
    html("dl", {}, standings.flatMap(({ key, mark, name, tone }) => [
      html("dt", {}, name),
      html("dd", { class: "chips" }, backend.standings[key].map((feature) =>
        html("span", { class: `chip ${tone}` }, `${mark} ${feature}`))),
    ])));
}

const PARTLY_SKIPPED = { mark: "◐", name: "some passed, some skipped", tone: "idle" };

function matrixCell(cell, counts, backend) {
  if (!counts) return html("td", {});
  const worst = counts.findIndex(Boolean);
  const look = worst === SKIPPED && counts[PASSED] ? PARTLY_SKIPPED : KINDS[worst];
  const words = `${cell.toUpperCase()}: ` +
    counts.flatMap((count, kind) => (count ? `${number(count)} ${KINDS[kind].name}` : [])).join(", ");
  const button = html("button",
    { type: "button", class: `mark ${look.tone}`, tabindex: -1, title: words, "aria-label": words },
    look.mark);
  button.addEventListener("click", () => showCell(cell, backend));
  return html("td", {}, button);
}

function showMatrix() {
  const backend = Number(byId("matrix-backend").value), cells = new Map();
  const others = [];
  for (const result of results) {
    if (result.backend !== backend) continue;
    if (result.cell === "" || !result.isValid) {
      others.push(result);
      continue;
    }
    if (!cells.has(result.cell)) cells.set(result.cell, KINDS.map(() => 0));
    cells.get(result.cell)[result.kind]++;
  }
  const seen = new Set([...cells.keys()].flatMap((cell) => cell.split(" ")));
  const operators = [...OPERATORS].filter((name) => seen.has(name));
  const types = [...TYPES].filter((name) => seen.has(name));
  const matrix = html("table", { "aria-label": "Operators by type" },
    html("tr", {}, html("td", {}),
      operators.map((name) => html("th", { scope: "col" }, html("span", {}, name.toUpperCase())))),
    types.map((type) => html("tr", {}, html("th", { scope: "row" }, type.toUpperCase()),
      operators.map((name) => matrixCell(`${name} ${type}`, cells.get(`${name} ${type}`), backend)))));
  (matrix.querySelector("button.bad") ?? matrix.querySelector("button"))?.setAttribute("tabindex", 0);
  byId("matrix").replaceChildren(matrix);
  byId("matrix").hidden = byId("matrix-legend").hidden = cells.size === 0;
  byId("matrix-note").textContent = [
    cells.size && "Choose a cell to list its cases; the arrow keys move between cells.",
    others.length && `Left out: ${counted(others.length, "result")}, ` +
      `${number(others.filter((result) => result.kind <= KNOWN).length)} of them failing. ` +
      "Only a valid case whose id names one operator and its types has a cell.",
  ].filter(Boolean).join(" ");
}

// The matrix is one stop of the Tab key.
function moveInMatrix(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  let cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const { rows } = cell.closest("table");
  do cell = rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  while (cell && !cell.querySelector("button"));
  if (!cell) return;
  event.target.tabIndex = -1;
  cell.firstChild.tabIndex = 0;
  cell.firstChild.focus();
}

function setUpMatrix() {
  const choice = byId("matrix-backend"), indexOf = (backend) => report.backends.indexOf(backend);
  choice.append(...tested.map((backend) => new Option(backend.name, indexOf(backend))));
  choice.value = indexOf(tested.find((backend) => backend.failed) ?? tested.at(-1));
  choice.addEventListener("input", showMatrix);
  byId("operators").hidden = tested.length === 0;
  byId("matrix").addEventListener("keydown", moveInMatrix);
  const kinds = KINDS.filter((_, kind) => results.some((result) => result.kind === kind));
  byId("matrix-legend").append(...[...kinds, PARTLY_SKIPPED].map((look) =>
    html("span", {}, html("span", { class: `mark ${look.tone}` }, look.mark), look.name)));
  showMatrix();
}

function showDrift() {
  const drifting = results.filter((result) => result.details.drift?.length);
  byId("drift").hidden = drifting.length === 0;
  byId("drift").append(paged(drifting, RESULTS_IN_PAGE, ({ id, details }, place) =>
    disclosure("result", html("span", { class: "id" }, id),
      () => html("div", { class: "body" }, driftChart(details.drift)), place === 0)));
}

showVerdict();
byId("backends").append(...report.backends
  .filter((backend) => backend.unavailable || tested.includes(backend)).map(backendRow));
byId("profiles").hidden = byId("backends").children.length === 0;
setUpMatrix();
showDrift();
setUpResults();
