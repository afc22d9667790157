"use strict";
const element = (id) => document.getElementById(id);
const model = JSON.parse(element("model").textContent);
const NUMBER = /^(?:([<>≤≥])=?)?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(%?)$/i;

// As the sheet was read: a result beyond a detection limit takes the value of the limit.
function read(text, field) {
  const parts = NUMBER.exec(text.normalize("NFKC").replace(/\s/g, "").replace("。", "."));
  if (!parts) return NaN;
  const value = Number(parts[2]) * (parts[3] ? (field.percent ?? 1) : 1);
  if (!parts[1]) return value;
  return "<≤".includes(parts[1])
    ? Math.max(value, field.limits["<"] ?? value)
    : Math.min(value, field.limits[">"] ?? value);
}

const FUNCTIONS = { ln: Math.log, log2: Math.log2, log10: Math.log10, sqrt: Math.sqrt };

function summand(part, value) {
  if (part.level !== null) return value === part.level ? part.coefficient : 0;
  const number = part.function ? FUNCTIONS[part.function](value + part.shift) : value;
  return part.coefficient * (part.knot === null ? number : Math.max(number - part.knot, 0) ** 3);
}

function pointsOf(field, place) {
  const text = element(`field${place}`).value.trim();
  const value = read(text, field);
  const linear = field.summands.reduce((sum, part) => sum + summand(part, value), -field.zero);
  const shifted = field.summands.some((part) => part.shift || part.function === "sqrt");
  let problem = "";
  if (!Number.isFinite(value)) problem = text && "not_a_number";
  else if (!Number.isFinite(linear)) problem = shifted ? "too_low" : "not_positive";
  else if (field.range && (value < field.range[0] || value > field.range[1])) problem = "outside";
  element(`message${place}`).textContent = model.messages[problem] ?? "";
  const points = Number.isFinite(value + linear) ? linear * model.pointsPerUnit : NaN;
  show(`points${place}`, points, oneDecimal);
  return points;
}

// A Cox model has a cumulative hazard for each horizon, and a logistic one has none.
function riskOf(linear, hazard) {
  return hazard === null ? 1 / (1 + Math.exp(-linear)) : -Math.expm1(-hazard * Math.exp(linear));
}

const oneDecimal = (value) => value.toFixed(1).replace(/^-0\.0$/, "0.0");

function percent(risk) {
  if (risk < 0.001) return "<0.1%";
  return risk > 0.999 ? ">99.9%" : `${oneDecimal(100 * risk)}%`;
}

function show(id, value, written) {
  element(id).textContent = Number.isNaN(value) ? "—" : written(value);
  element(id).dataset.value = value;
}

function update() {
  const total = model.fields.map(pointsOf).reduce((sum, points) => sum + points);
  show("total", total, oneDecimal);
  const linear = model.linearAtZero + total / model.pointsPerUnit;
  model.hazards.forEach((hazard, place) => show(`risk${place}`, riskOf(linear, hazard), percent));
  element("status").textContent = Number.isNaN(total) ? model.messages.incomplete : "";
}

document.addEventListener("input", update);
update();
