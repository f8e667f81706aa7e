// The page's view as the part of its address after the #. It has names and no positions, so that it holds for
// a later report of the same sweeps too.

const frontWord = (front) => front.labels.join("/");
const limitWord = (measure) => `${boundWord(measure).toLowerCase()}_${measure}`;
const pointWord = (point, main) => `${point.front === main ? "" : `${frontWord(point.front)}/`}${point.variant}@${point.target_clock_ns}`;

function addressOf(fronts, state) {
  const main = fronts[state.front];
  const pairs = [
    ["front", frontWord(main)],
    ...state.others.map((index) => ["with", frontWord(fronts[index])]),
    ...["x", "y", "tab"].filter((name) => state[name] !== DEFAULT_STATE[name]).map((name) => [name, state[name]]),
    ...Object.entries(state.limits).map(([name, most]) => [limitWord(name), limitText(most)]),
    ...(state.published ? [] : [["published", "no"]]),
    ...(state.zoom ? [["zoom", state.zoom.flat().join("_")]] : []),
    ...["kept", "picked"].filter((name) => state[name]).map((name) => [name, pointWord(findPoint(fronts, state[name]), main)]),
  ];
  return `#${new URLSearchParams(pairs)}`.replaceAll("%2F", "/").replaceAll("%40", "@");
}

// { view, unknown }: what the address asks for, and those of its parts that this page cannot show.
function readAddress(fronts, address) {
  const pairs = [...new URLSearchParams(address.slice(1))];
  const named = (word) => fronts.find((front) => frontWord(front) === word);
  const main = named(new Map(pairs).get("front")) ?? fronts[0];
  const view = { front: main.index, others: [], limits: {} };
  const among = (choices) => (word) => (Object.hasOwn(choices, word) ? word : null);
  const shown = () => [main, ...view.others.map((index) => fronts[index])];
  const point = (word) => shown().flatMap(({ points }) => points).find((each) => pointWord(each, main) === word)?.key;
  const readers = new Map(Object.entries({
    front: (word) => named(word)?.index,
    x: among(main.headers),
    y: among(main.headers),
    tab: among(TABS),
    published: (word) => word !== "no",
    kept: point,
    picked: point,
    zoom(word) {
      const ends = word.split("_").map(Number);
      const zoom = [ends.slice(0, 2), ends.slice(2)];
      return isZoom(zoom) ? zoom : null;
    },
  }));

  function take([name, word]) {
    const measure = name.replace(/^(max|min)_/, "");
    if (name === "with") {
      const other = named(word);
      return other && mayShareAPlot(main, other) && (shown().includes(other) || view.others.push(other.index));
    }
    if (name === limitWord(measure) && Object.hasOwn(main.headers, measure)) {
      try {
        view.limits[measure] = parseLimit(measure, word);
        return true;
      } catch {
        return false;
      }
    }
    const value = readers.get(name)?.(word);
    if (value != null) view[name] = value;
    return value != null;
  }

  const unknown = pairs.filter((pair) => !take(pair)).map((pair) => pair.join("="));
  return { view, unknown };
}
