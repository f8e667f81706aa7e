// The panel beside the plot: the picked point, and the one that is kept to compare it with.

function createPanel(state, update) {
  const heading = element("div");
  const keep = button("", () => update({ kept: state.kept ? null : state.picked }), { className: "keep" });
  const tabs = Object.keys(TABS).map((name) => button(name, () => update({ tab: name }), { role: "tab" }));
  const body = element("div", { role: "tabpanel" });
  const warnings = element("div");
  const node = element("div", { className: "picked" }, heading, keep, element("div", { role: "tablist" }, ...tabs), body, warnings);

  function notesOn({ point, details }) {
    const { count, limits, needs } = describeExcess(point, budgetOf(point.front, state.limits));
    const excess = count ? `It does not fit: it ${needs}, against a limit of ${limits}.` : point.reason;
    return [...new Set([excess, point.stale && `Stale: ${point.stale}.`, ...(details?.notes ?? [])])].filter(Boolean);
  }

  function show(looked) {
    const side = (at) => (looked.length > 1 ? `${"AB"[at]}: ` : "");
    const origin = ({ point }) => (state.others.length ? `${point.front.name} ` : "");
    heading.replaceChildren(
      ...looked.flatMap((each, at) => [element("h3", {}, side(at), origin(each), pointName(each.point)), ...notesOn(each).map(note)]),
      state.kept && looked.length === 1 ? caption("This point is kept. Now pick the other.") : "",
    );
    keep.textContent = state.kept ? "Stop comparing" : "Compare with another point";
    tabs.forEach((tab) => tab.setAttribute("aria-selected", tab.textContent === state.tab));
    body.replaceChildren(...TABS[state.tab](looked));
    warnings.replaceChildren(...looked.flatMap(({ point }, at) => (point.warnings ? [note(`${side(at)}Warning: ${point.warnings}`)] : [])));
    node.setAttribute("aria-busy", looked.some(({ details }) => !details));
  }

  return { node, show, reveal: () => heading.scrollIntoView({ block: "nearest" }) };
}
