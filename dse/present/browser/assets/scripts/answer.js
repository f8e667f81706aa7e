// Which design to take, as dse/cli/printing/answer.py says it.

function describeExcess(point, budget) {
  const broken = overshoots(point, budget).map(([name]) => name);
  const figures = amounts(point.front, broken, (name) => (point[name] == null ? "an unknown number" : readable(point[name])));
  return {
    count: broken.length,
    limits: limitAmounts(point.front, broken, budget),
    needs: `${broken.some((name) => sense(name) < 0) ? "has" : "needs"} ${figures}`,
  };
}

function answerSentences({ source, budget, best, fastest, nearest }, pick) {
  const link = (point) => button(pointName(point), () => pick(point), { className: "link" });
  if (nearest) {
    const { count, limits, needs } = describeExcess(nearest, budget);
    const { length } = source.points;
    const none = length > 1 ? `None of the ${readable(length)} variants fits the limits.` : "The one variant does not fit.";
    const binding = count > 1 ? "The limits that bind are" : "The limit that binds is";
    return [[element("b", {}, none), ...(count ? [` ${binding} ${limits}: the nearest design, `, link(nearest), `, ${needs}.`] : [])]];
  }
  const sentence = (role, point) => [
    element("b", {}, `${role}: `),
    link(point),
    `, ${readable(point.wall_us)} µs, area ${readable(point.area)}, LAP ${compact(point.lap)}.`,
  ];
  const quickest = Object.keys(budget).length ? "Fastest that fits" : "Fastest";
  return fastest === best ? [sentence(`${quickest}, and lowest LAP`, best)] : [sentence(quickest, fastest), sentence("Lowest LAP", best)];
}

function answerLines(shown, pick) {
  return shown.flatMap((groups) =>
    answerSentences(groups, pick).map((words) =>
      element("p", { className: groups.nearest ? "note" : "" }, shown.length > 1 ? `${groups.source.name} · ` : null, ...words),
    ),
  );
}
