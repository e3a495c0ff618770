// The report's data, and the means to show it. The page's scripts are joined into one, from here.
// Text only ever becomes a text node or an attribute's value, so it cannot turn into markup.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);

// In the order of Kind in report/html.c, the worst first.
const KINDS = [
  { mark: "✕", name: "failed", tone: "bad" },
  { mark: "≠", name: "changed from the baseline", tone: "bad" },
  { mark: "!", name: "could not be run", tone: "bad" },
  { mark: "△", name: "known failure", tone: "warn" },
  { mark: "–", name: "skipped", tone: "idle" },
  { mark: "✓", name: "passed", tone: "good" },
];
const [FAILED, CHANGED, ERROR, KNOWN, SKIPPED, PASSED] = KINDS.keys();

const OPERATORS = new Set(report.operatorNames.map((name) => name.toLowerCase()));
const TYPES = new Set(report.typeNames.map((name) => name.toLowerCase()));

// "conv2d int8" for a suite's "conv2d/int8-int32/random/0". A chain names several, and gets none.
function cellOf(id) {
  const parts = id.split("/");
  const cells = [];
  for (let i = 0; i + 1 < parts.length; i++) {
    const type = OPERATORS.has(parts[i]) && parts[i + 1].split(/[-.x]/)[0]; // "int16xint8", "fp16.acc-fp32"
    if (TYPES.has(type)) cells.push(`${parts[i]} ${type}`);
  }
  return cells.length === 1 ? cells[0] : "";
}

function readResults() {
  let previous = { id: "", message: "", key: "", cell: "" };
  return report.results.map((row) => {
    const [id, message, key, backend, verdict, kind, isValid, isSynthetic, details = {}] = row;
    previous = {
      id: id === 0 ? previous.id : id,
      message: message === 0 ? previous.message : message,
      key: key === 0 ? previous.key : key,
      cell: id === 0 ? previous.cell : cellOf(id),
      backend, verdict, kind, isValid, isSynthetic, details,
      words: null,
    };
    return previous;
  });
}
const results = readResults();

// A child that is false, 0, empty or missing is left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const NUMBERS = new Intl.NumberFormat("en");
const number = (value) => NUMBERS.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const magnitude = (value) => (value === null ? "∞" : String(value));
const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;

const badge = ({ mark, name, tone }) =>
  html("span", { class: `mark ${tone}`, role: "img", "aria-label": name, title: name }, mark);

function table(headings, rows) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "scrolls" },
    html("table", { class: "plain" }, row("th", headings), rows.map((cells) => row("td", cells))));
}

// Its body is made when it is first opened.
function disclosure(className, summary, makeBody, isOpen = false) {
  const node = html("details", { class: className }, html("summary", {}, summary));
  const complete = () => node.open && node.children.length === 1 && node.append(makeBody());
  node.addEventListener("toggle", complete);
  node.open = isOpen;
  complete();
  return node;
}

// Shows the items a page at a time. Each becomes a disclosure.
function paged(items, pageSize, show) {
  const more = html("button", { type: "button", class: "more" });
  const node = html("div", {}, more);
  let shown = 0;
  const addPage = () => {
    const page = items.slice(shown, shown + pageSize).map((item, i) => show(item, shown + i));
    more.before(...page);
    shown += page.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return page[0];
  };
  more.addEventListener("click", () => addPage().querySelector("summary").focus());
  addPage();
  return node;
}

