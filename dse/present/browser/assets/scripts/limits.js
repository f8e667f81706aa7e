// A typed limit, read as `parse_limit` in dse/results/measures.py reads one.

const TIMES = ["clock_ns", "wall_us"];
const COUNTS = ["lut", "ff", "dsp", "bram_18k", "uram"];
const MORE_IS_BETTER = ["throughput"];
const POWERS = { "": 0, k: 3, m: 6, g: 9 };
const GROUPED = /^([+-]?[1-9]\d{0,2}([,_'\u2019\s])\d{3}(?:\2\d{3})*(?:\.\d+)?)\s*([a-zµμ]*)$/;
const PLAIN = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:e([+-]?\d{1,2}))?\s*([a-zµμ]*)$/;

// As in dse/results/limits.py: a figure or a limit times this is better, or tighter, where it is less.
function sense(measure) {
  return MORE_IS_BETTER.includes(measure) ? -1 : 1;
}

// What a limit is called in a box's label, and in an address.
function boundWord(measure) {
  return sense(measure) > 0 ? "Max" : "Min";
}

function limitAmounts(front, names, limits) {
  return amounts(front, names, (name) => (sense(name) > 0 ? "" : "at least ") + EXACT.format(limits[name]));
}

// Throws a RangeError that says what to type instead.
function parseLimit(measure, typed) {
  const text = typed.trim().toLowerCase().replace("\u2212", "-");
  const isTime = TIMES.includes(measure);
  const isWhole = COUNTS.includes(measure) || (!isTime && /[a-z]$/.test(text));
  const refuse = (why) => {
    throw new RangeError(`'${typed.trim()}' ${why}`);
  };
  if (isWhole && /^\+?0x[0-9a-f]+$/.test(text)) return parseInt(text, 16);

  const [, whole, mark, fraction] = text.match(/^[+-]?([1-9]\d{0,2})([.,])(\d{3})\s*[a-z]*$/) ?? [];
  if (mark === "." ? !isTime : mark === "," && !(isWhole && /\d$/.test(text))) {
    refuse(`is ambiguous: its mark could group thousands or start a fraction. Write ${whole}${fraction} or ${whole}.${fraction}0.`);
  }
  const grouped = text.match(GROUPED);
  const [, digits, exponent = 0, unit] = (grouped ? `${grouped[1].replace(/[^\d.+-]/g, "")} ${grouped[3]}` : text).match(PLAIN) ?? [];
  if (!digits || (unit && !(isWhole && Object.hasOwn(POWERS, unit)))) {
    refuse(`is not a number. Write it like ${isTime ? "12.5, with no unit" : "9000 or 9k"}.`);
  }
  const value = Number(`${digits}e${Number(exponent) + POWERS[unit]}`);
  if (value < 0) refuse(sense(measure) > 0 ? "is below zero, so nothing could meet it." : "is below zero.");
  if (!Number.isFinite(value)) refuse("is too large.");
  if (isWhole && !Number.isInteger(value)) refuse("is not a whole number.");
  return value;
}

// As `parseLimit` reads it back.
function limitText(most) {
  return String(most).replace(/^[1-9]\d{0,2}\.\d{3}$/, "$&0");
}
