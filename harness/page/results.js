// The list of results: its filters, its groups, and what each result has to say.

const GROUPS_IN_PAGE = 20, RESULTS_IN_PAGE = 10;

const hasRemarks = (result) => Boolean(result.details.notes);
const VIEWS = {
  "Failures and errors": (result) => result.kind <= KNOWN,
  "New failures and errors": (result) => result.kind < KNOWN,
  "Known failures": (result) => result.kind === KNOWN,
  "Skipped": (result) => result.kind === SKIPPED,
  "Passed": (result) => result.kind === PASSED,
  "With notes or drift": hasRemarks,
  "Everything": () => true,
};
let chosenCell = ""; // of the matrix

const backendOf = (result) => report.backends[result.backend].name;
const verdictOf = (result) => (result.kind === ERROR ? "error" : report.verdictNames[result.verdict]);
const preformatted = (text) => text && html("pre", {}, text.trimEnd());

function causesOf({ causes = [], causeCount }) {
  const lines = causes.map(([name, phrase], i) =>
    html("p", {}, i ? "or " : "matches ", html("b", {}, phrase), " ", html("code", {}, name)));
  if (causeCount > causes.length) lines.push(html("p", {}, `or ${causeCount - causes.length} more`));
  return lines.length > 0 && lines;
}

function commandOf(command) {
  // A line would otherwise break between an option and its hyphens.
  const text = html("pre", {}, command.split(/( )/).map((word) => (word === " " ? word : html("span", {}, word))));
  const copy = html("button", { type: "button", "aria-live": "polite" }, "Copy");
  copy.addEventListener("click", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected"; // the browser keeps its clipboard from this page
    }
  });
  return html("div", { class: "command" }, text, copy);
}

const deviationOf = ([absolute, ulps, sqnr]) =>
  `largest error ${magnitude(absolute)}, in ulps ${magnitude(ulps)}` +
  (sqnr === null ? "" : `, SQNR ${sqnr.toFixed(1)} dB`);

function resultBody(result) {
  const { details } = result;
  const facts = [
    ["Cause", causesOf(details)],
    ["Where", details.where],
    ["Tensor", details.tensor],
    ["Pattern", details.pattern],
    ["Finding", result.message || verdictOf(result)],
    ["Baseline", details.expected && `expects ${details.expected}: ${details.reason ?? ""}`],
    ["Weights", result.isSynthetic && "synthetic, not the model's own"],
    ["Overall", details.deviation && deviationOf(details.deviation)],
    ["Elements", details.samples?.length && table(["At", "Got", "Expected"], details.samples)],
    ["Working", preformatted(details.working)],
    ["Printed", preformatted(details.printed)],
    ["Notes", details.notes?.length && details.notes.map((note) => html("p", {}, note))],
    ["Run again", details.command && commandOf(details.command)],
  ].filter(([, value]) => value);
  const figures = [
    details.heat?.[0] && heatMap(details.heat, details.isImage),
    details.ulps?.some(Boolean) && ulpHistogram(details.ulps),
    details.depths?.length > 1 &&
      depthChart("Elements that differ, by depth", details.depths, "ulps", details.suspect),
    details.drift?.length && driftChart(details.drift),
  ].filter(Boolean);
  return html("div", { class: "body" },
    html("dl", {}, facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])),
    figures.length && html("div", { class: "figures" }, figures));
}

function resultRow(result, isOpen) {
  const tags = [
    result.kind === KNOWN && "known", result.kind === CHANGED && "changed",
    result.isSynthetic && "synthetic weights",
  ].filter(Boolean);
  return disclosure("result", [
    badge(KINDS[result.kind]),
    html("span", { class: "id grows" }, result.id),
    ...tags.map((tag) => html("span", { class: "chip warn" }, tag)),
    html("span", { class: "quiet" }, `${backendOf(result)} · ${verdictOf(result)}`),
  ], () => resultBody(result), isOpen);
}

// Known failures stand apart from new ones. The worst kind comes first, then the largest group.
function groupsOf(members) {
  const byKind = KINDS.map(() => new Map());
  for (const result of members) {
    const groups = byKind[result.kind], title = result.key || verdictOf(result);
    if (!groups.has(title)) groups.set(title, { title, kind: result.kind, members: [] });
    groups.get(title).members.push(result);
  }
  return byKind.flatMap((groups) =>
    [...groups.values()].sort((a, b) => b.members.length - a.members.length));
}

function groupRow({ title, kind, members }, place) {
  const isOpen = place === 0;
  const page = () =>
    paged(members, RESULTS_IN_PAGE, (result, i) => resultRow(result, i === 0 && kind <= KNOWN));
  return disclosure("group", [
    badge(KINDS[kind]),
    html("b", { class: "grows" }, title),
    html("span", { class: `chip ${KINDS[kind].tone}` }, `${number(members.length)} ${KINDS[kind].name}`),
  ], page, isOpen);
}

function wordsOf(result) {
  const { where, tensor, pattern, causes = [], reason, printed } = result.details;
  return (result.words ??= [
    result.id, backendOf(result), verdictOf(result), result.key, result.message,
    where, tensor, pattern, causes.join(" "), reason, printed,
  ].join("\n").toLowerCase());
}

function showResults() {
  const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const view = byId("show").value, isInView = VIEWS[view];
  const backend = byId("backend").value, verdict = byId("verdict-filter").value;
  const members = results.filter((result) =>
    isInView(result) &&
    (backend === "" || result.backend === Number(backend)) &&
    (verdict === "" || verdictOf(result) === verdict) &&
    (chosenCell === "" || (result.isValid && result.cell === chosenCell)) &&
    terms.every((term) => wordsOf(result).includes(term)));
  const groups = groupsOf(members);
  byId("found").textContent = `${counted(members.length, "result")} in ${counted(groups.length, "group")}`;
  byId("clear-cell").hidden = chosenCell === "";
  byId("clear-cell").textContent = `Only ${chosenCell.toUpperCase()}: clear`;
  byId("groups").replaceChildren(groups.length
    ? paged(groups, GROUPS_IN_PAGE, groupRow)
    : html("p", { class: "empty quiet" }, `Nothing under “${view}” fits the filters.`));
}

function showCell(cell, backend) {
  chosenCell = cell;
  byId("search").value = byId("verdict-filter").value = "";
  byId("show").value = "Everything";
  byId("backend").value = backend;
  showResults();
  byId("clear-cell").focus();
  byId("results").scrollIntoView();
}

function setUpResults() {
  const views = Object.keys(VIEWS).filter((name) => name === "Everything" || results.some(VIEWS[name]));
  byId("show").append(...views.map((name) => new Option(name)));
  byId("show").value = results.some((result) => result.kind <= KNOWN) ? views[0] : "Everything";
  byId("backend").append(new Option("All", ""),
    ...report.backends.flatMap(({ name, total }, i) => (total ? new Option(name, i) : [])));
  byId("verdict-filter").append(new Option("All", ""),
    ...[...new Set(results.map(verdictOf))].sort().map((name) => new Option(name)));
  for (const id of ["search", "show", "backend", "verdict-filter"])
    byId(id).addEventListener("input", showResults);
  byId("clear-cell").addEventListener("click", () => {
    chosenCell = "";
    showResults();
    byId("search").focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  showResults();
}

