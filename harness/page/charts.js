// The pictures of a failure. Each says by size or in words what it says by colour.

const figure = (title, picture, ...notes) =>
  html("figure", {}, html("figcaption", {}, title), picture, ...notes);
const footnote = (text) => html("p", { class: "quiet small" }, text);
const canvas = (width, height, label, ...shapes) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, role: "img", "aria-label": label },
    ...shapes);
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

// Each row is a text of digits: how many ninths of a cell's elements are wrong.
function heatMap(rows, isImage) {
  const columns = rows[0].length;
  const height = Math.floor(Math.min(20, 160 / rows.length));
  const width = Math.floor(Math.min(isImage ? height : 32, 448 / columns));
  const box = (x, y, scale, className) => svg("rect", {
    x: x * width + ((width - 1) * (1 - scale)) / 2, width: (width - 1) * scale,
    y: y * height + ((height - 1) * (1 - scale)) / 2, height: (height - 1) * scale,
    rx: 1.5, class: className,
  });
  const cells = rows.flatMap((row, y) => [...row].flatMap((digit, x) => [
    box(x, y, 1, "right"),
    digit > 0 && box(x, y, 0.3 + (0.7 * digit) / 9, "wrong"),
  ]));
  const wrong = rows.join("").replaceAll("0", "").length;
  const words = `${wrong} of ${rows.length * columns} parts of the tensor hold wrong elements`;
  const axes = isImage ? "As an image, with batches and channels overlaid." : "Last axis across, the others down.";
  return figure("Wrong elements", canvas(columns * width, rows.length * height, words, cells),
    footnote(`${axes} A larger mark has more wrong.`));
}

function ulpHistogram(bins) {
  const step = 37, base = 96, most = Math.max(...bins);
  const name = (i) =>
    i === 0 ? "0" : i + 1 < bins.length ? `≤${2 ** (i - 1)}` : `>${2 ** (i - 2)}`;
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  const bars = bins.flatMap((count, i) => {
    const height = count && Math.max(2, (80 * count) / most), middle = (i + 0.5) * step;
    return [
      svg("rect", { x: i * step + 4, y: base - height, width: step - 8, height, rx: 1.5,
        class: i ? "wrong" : "equal" }),
      count && label(middle, base - height - 4, "middle", short.format(count)),
      label(middle, base + 14, "middle", name(i)),
    ];
  });
  const words = bins.map((count, i) => `${name(i)} ulp: ${count}`).join(", ");
  const width = bins.length * step;
  return figure("Elements by error in ulps", canvas(width, base + 18, words, bars,
    svg("path", { d: `M0 ${base}H${width}`, class: "axis" })));
}

// A point is [depth, name, share of the elements that differ, largest error]. `suspect` is a depth.
function depthChart(title, points, unit, suspect) {
  const left = 52, right = 432, top = 8, base = 96;
  const first = 1, last = points.at(-1)[0];
  const most = points.reduce((share, point) => Math.max(share, point[2]), 0) || 1;
  const x = (depth) => left + ((right - left) * (depth - first)) / (last - first || 1);
  const y = (share) => base - ((base - top) * share) / most;
  const onset = points.findIndex((point) => point[2] > 0);
  const isExact = onset >= 0 && points[onset][0] === (points[onset - 1]?.[0] ?? 0) + 1;
  const words = [
    onset < 0 ? "Nothing differs."
      : `Differences start ${isExact ? "at" : "by"} depth ${points[onset][0]}, ${points[onset][1]}.`,
    suspect && "The dashed line is the operator at fault.",
  ].filter(Boolean).join(" ");
  const picture = canvas(right + 12, base + 20, words,
    svg("path", { d: `M${left} ${top}V${base}H${right}`, class: "axis" }),
    suspect && svg("path", { d: `M${x(suspect)} ${top}V${base}`, class: "suspect" }),
    svg("polyline", { points: points.map((p) => `${x(p[0])},${y(p[2])}`).join(" "), class: "line" }),
    points.map(([depth, name, share]) =>
      svg("circle", { cx: x(depth), cy: y(share), r: 3, class: share ? "wrong" : "hollow" },
        svg("title", {}, `${name}: ${percent(share)}`))),
    label(left - 8, top + 4, "end", percent(most)), label(left - 8, base + 3, "end", "0%"),
    label(left, base + 16, "middle", String(first)),
    label((left + right) / 2, base + 16, "middle", "depth"),
    last > first && label(right, base + 16, "middle", String(last)));
  const rows = () => points.map(([depth, name, share, largest]) =>
    [String(depth), name, percent(share), magnitude(largest)]);
  return figure(title, picture, footnote(words), disclosure("numbers", "As a table",
    () => table(["Depth", "After", "Differ", `Most ${unit}`], rows())));
}

const driftChart = (drift) =>
  fill(depthChart("Codes that differ, by layer", drift, "steps"), { class: "drift" }, []);

