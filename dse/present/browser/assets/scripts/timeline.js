// When each unit works, from what `_timeline` in details.py makes. The names stay put while the bars scroll.

const ZOOMS = [1, 4, 16, 64];

function timelineView({ title, cycles, units }) {
  const share = (count) => `${(100 * count) / cycles}%`;
  const pointed = caption("Point at a bar for its name and cycles. Where a row is blank, the unit waits.");
  const bar = (unit, [start, end, at]) => {
    const [name, colour] = unit.jobs[at];
    const text = `${unit.name}: ${name}, cycles ${readable(start)} to ${readable(end)}`;
    const made = element("span", { title: text, onpointerenter: () => (pointed.textContent = text) }, element("i", {}, name));
    Object.assign(made.style, { left: share(start), width: share(end - start), background: colour });
    return made;
  };
  const axis = element("div", { className: "ticks" });
  const rows = units.map((unit) => element("div", { className: "work" }, ...unit.stretches.map((each) => bar(unit, each))));
  const chart = element("div", {}, ...rows, axis);
  const frame = element("div", { className: "scroll", tabIndex: 0 }, chart);

  function zoomTo(zoom) {
    const from = frame.scrollLeft / (frame.scrollWidth || 1);
    chart.style.width = `${100 * zoom}%`;
    frame.scrollLeft = from * frame.scrollWidth;
    const rough = Math.max(cycles / zoom / 4, 1);
    const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
    const ticks = Array.from({ length: Math.ceil(cycles / step) }, (_, at) => element("span", {}, readable(at * step)));
    ticks.forEach((tick, at) => (tick.style.left = share(at * step)));
    axis.replaceChildren(...ticks);
  }

  const zoom = element("select", { onchange: () => zoomTo(Number(zoom.value)) }, ...ZOOMS.map((value) => element("option", { value }, `${value}×`)));
  zoomTo(1);
  const names = element("div", { className: "units" }, ...units.map((unit) => element("div", { title: unit.name }, element("span", {}, unit.name), unit.share)));
  return [caption(`${title}. Beside each unit is its busy share.`), element("div", { className: "timeline" }, names, frame), labelled("Zoom", zoom), pointed];
}
