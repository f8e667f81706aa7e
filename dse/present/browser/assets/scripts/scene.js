// What the state asks to be drawn: the fronts, the published designs that have a place, and the captions.

function composeScene(fronts, state, landmarksKey) {
  const { x, y, limits, zoom } = state;
  const shown = [state.front, ...state.others].map((index) => classify(fronts[index], state));
  const published = new Map(shown.flatMap(({ source }) => (state.published ? source.landmarks : [])).map((each) => [each.label, each]));
  const landmarks = [...published.values()]
    .filter((each) => each[x] != null && each[y] != null)
    .map((each) => ({ ...each, label: shown.length > 1 ? each.label : each.name }));
  const { source } = shown[0];
  const typed = limitAmounts(source, Object.keys(limits), limits);
  const lacks = (each) => [x, y].find((name) => each[name] == null);
  const captions = [
    ...[...new Set(shown.map((groups) => groups.source.caption))].map((text) => {
      const names = shown.filter((groups) => groups.source.caption === text).map((groups) => groups.source.name);
      return `${names.join(", ")}: ${text}`;
    }),
    ...(typed ? [`Further limits: ${typed}.`] : []),
    ...new Set([...published.values()].map((each) => (lacks(each) ? `${each.name} is not drawn: it has no figure for ${source.headers[lacks(each)]}.` : each.credit))),
    ...(landmarks.length ? [landmarksKey] : []),
  ];
  return { shown, landmarks, x, y, zoom, captions };
}
