// What each tab shows of one point, or of two side by side. Each is { point, details }, and its details are
// null until they arrive.

// From what `bundle` in details.py makes.
function unbundle({ lines, baseline, points }, key) {
  const spelt = (files) => files && Object.fromEntries(Object.entries(files).map(([name, own]) => [name, own.map((at) => lines[at])]));
  return points[key] && { ...points[key], isFinal: true, files: spelt(points[key].files), baseline: spelt(baseline) };
}

function paragraph(text) {
  return element("p", {}, text);
}

function figuresTab(looked) {
  const [{ point: first }, second] = looked;
  // No ratio spans two fronts.
  const other = second?.point.front === first.front ? second.point : null;
  const ratio = (name) => (first[name] && other[name] != null ? `${(other[name] / first[name]).toPrecision(3)}×` : "-");
  const line = (header, text, last = "") => [header, ...looked.map(({ point }) => text(point)), ...(other ? [last] : [])];
  const rows = [
    ...Object.entries(first.front.headers).map(([name, header]) => line(header, (point) => readable(point[name]), other && ratio(name))),
    line("Target clock ns", (point) => String(point.target_clock_ns)),
    line("C passed", (point) => (point.fully_verified ? "the full check" : "only the gate")),
    line("RTL simulated", (point) => (point.rtl_simulated ? "yes" : "no")),
  ];
  return [table({ headers: ["Measure", ...(second ? ["A", "B"] : ["Value"]), ...(other ? ["B / A"] : [])], rows, texts: [0] })];
}

// Against the baseline's, or the other point's. Those that differ come first.
function switchesTab(looked) {
  const found = new Map();
  looked.forEach(({ point }, side) =>
    point.front.switches.forEach((about, at) => {
      if (point.values[at] == null) return;
      if (!found.has(about.name)) found.set(about.name, { ...about, values: ["-", looked.length > 1 ? "-" : (about.baseline ?? "-")] });
      found.get(about.name).values[side] = point.values[at];
    }),
  );
  const differs = ({ values }) => values[0] !== values[1];
  const rows = [...found.values()]
    .sort((one, other) => differs(other) - differs(one))
    .map((each) => [
      element("div", {}, element("span", { className: "switch" }, each.name), each.description && caption(`${each.description} (${each.kind})`)),
      ...each.values.map((value, side) => (differs(each) && side < looked.length ? element("b", {}, value) : value)),
    ]);
  return [table({ headers: ["Switch", ...(looked.length > 1 ? ["A", "B"] : ["Value", "Baseline"])], rows, texts: [0, 1, 2] })];
}

function diffTab([first, second]) {
  if (!first.details || (second && !second.details)) return [paragraph("Loading…")];
  const [before, after] = second ? [first.details.files, second.details.files] : [first.details.baseline, first.details.files];
  if (!before || !after) return [paragraph(first.details.absence ?? second?.details.absence ?? "There is no diff.")];
  const names = second ? [first.point.variant, second.point.variant] : ["baseline", first.point.variant];
  return [diffView(before, after, names) ?? paragraph(second ? "The two have the same C." : "Its C is the baseline's.")];
}

function forEachSide(view) {
  return (looked) => looked.flatMap((each, side) => [...(looked.length > 1 ? [element("h4", {}, "AB"[side])] : []), ...view(each)]);
}

const NO_TIMELINE = "There is no timeline. Only the built-in flow records one, of a top with calls or loops, and older sweeps have none.";

const TABS = {
  Figures: figuresTab,
  Switches: switchesTab,
  Profile: forEachSide(({ details }) =>
    details?.profile.length
      ? details.profile.flatMap((each) => [caption(each.title), table(each)])
      : [paragraph(details ? (details.absence ?? "There is no profile.") : "Loading…")],
  ),
  Timeline: forEachSide(({ details }) =>
    details?.timeline ? timelineView(details.timeline) : [paragraph(details ? (details.absence ?? NO_TIMELINE) : "Loading…")],
  ),
  "C diff": diffTab,
  Export: forEachSide(({ point, details }) => [
    element("pre", { className: "command" }, point.command),
    ...(details?.as_measured ? [paragraph("Today's templates render exactly the C that was measured.")] : []),
  ]),
};
