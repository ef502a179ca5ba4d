// Runs the design after each change: its plan and a first answer side by side, and then the default engine.
import { check, markProblem, showFields } from "./editor.js";
import { button, byId, element, showPage } from "./elements.js";
import { explore } from "./explorer.js";
import { job, latestOnly } from "./requests.js";
import { state, undo } from "./state.js";

const SEVERITIES = ["error", "warning", "info"];
const latest = latestOnly();
let answers = {};
let earlier = new Map();
let settled = new Map();

const tilesOf = ({ plan, simulation }) => [...(plan?.tiles ?? []), ...(simulation?.tiles ?? [])];

// For a pin, which would keep a first answer for good.
export function settledFigures() {
  if (answers.design !== state.design) return [];
  return tilesOf(answers.simulation?.is_final ? answers : { plan: answers.plan });
}

export function runDesign(delayMs) {
  const design = state.design;
  for (const each of [byId("tiles"), ...document.querySelectorAll(".of-design")]) each.classList.add("stale");
  setStatus("Running…", true);
  latest(async (signal) => {
    const { fields, invalid } = await check(design, delayMs, signal);
    showFields(fields);
    if (invalid) return refuse(invalid);
    markProblem(null);
    await answer(design, signal);
  }, refuse);
}

async function answer(design, signal) {
  const run = (name, ...listeners) => job("/run", { document: design, job: name }, signal, ...listeners);
  earlier = answers.design?.name === design.name ? settled : new Map();
  let whole;
  const preview = new Promise((resolve, reject) => (whole = run("first", undefined, resolve)).catch(reject));
  const [first, planned] = await Promise.allSettled([preview, run("plan")]);
  signal.throwIfAborted();
  // A design that cannot be priced may still be simulated, and the reverse.
  const failed = [planned, first].find((each) => each.reason)?.reason;
  if (!planned.value && !first.value) throw failed;
  const note = "First answer, from flows alone. Refining";
  if (first.value?.is_final === false) setStatus(`${note}…`, true);
  if (failed) markProblem(failed);
  await showOverview({ design, plan: planned.value, simulation: first.value, failed }, signal);
  showFresh(byId("plan"), planned.value?.page);
  let simulation = first.value && (await whole);
  signal.throwIfAborted();
  showFresh(byId("simulation"), simulation?.page);
  if (simulation?.is_final === false) {
    simulation = await run("simulate", ({ task, done }) => setStatus(`${note}: ${task}`, true, done));
    await showOverview({ ...answers, simulation }, signal);
    showFresh(byId("simulation"), simulation.page);
  }
  byId("changes").innerHTML = simulation?.changes ?? "";
  settled = new Map(tilesOf(answers).map((tile) => [tile.label, tile.number]));
  setStatus([answers.plan?.title, simulation?.note].filter(Boolean).join(". "), false);
}

function refuse(problem) {
  markProblem(problem);
  const isCurrent = answers.design === state.design;
  setStatus(isCurrent ? "Only the first answer, from flows alone." : "The figures are those of an earlier design.", false);
  if (!answers.design) setStatus("", false);
}

function setStatus(text, isBusy, done = 0) {
  byId("status").textContent = text;
  byId("progress").hidden = !isBusy;
  // A bar without a value is animated, which takes processor time from the run.
  byId("progress").value = done;
  document.body.setAttribute("aria-busy", isBusy);
}

async function showOverview(next, signal) {
  const { plan, simulation, failed } = next;
  const wasInPicture = byId("explorer").contains(document.activeElement);
  const pictured = explore(simulation?.loads ?? {});
  answers = next;
  byId("tiles").replaceChildren(...tilesOf(next).map(tile));
  const found = joined(plan?.findings ?? [], simulation?.findings ?? []);
  byId("findings").innerHTML = found.map((each) => each.html).join("") || (failed ? "" : "<p>None.</p>");
  if (failed) byId("findings").prepend(unanswered(simulation ? "priced" : "simulated", failed));
  byId("changes").replaceChildren();
  // The picture goes, and would take the keyboard's place with it.
  if (!simulation && wasInPicture) byId("findings").focus();
  byId("tiles").classList.remove("stale");
  await pictured;
  signal.throwIfAborted();
  byId("overview").classList.remove("stale");
}

function joined(planned, simulated) {
  const isRepeated = (own) => simulated.some((each) => each.rule === own.rule && each.message === own.message);
  // The plan's warning only asks for a simulation, which has now said what it costs.
  const isAnswered = ({ rule, severity }) =>
    rule === "oversubscribed" && severity === "warning" && simulated.some((each) => each.rule === rule);
  const all = [...planned.filter((each) => !isRepeated(each) && !isAnswered(each)), ...simulated];
  return all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

// Among the findings too, as half of them are missing, and on a phone the figures are out of sight.
function unanswered(what, problem) {
  const heading = element("p", { className: "rule" }, element("b", {}, "error"), ` not ${what}`);
  const card = element("article", { className: "error" }, heading, element("p", {}, problem.cause ?? problem.message));
  if (state.undo.length) card.append(button(undo, "Undo the last change"));
  return card;
}

function showFresh(panel, page) {
  showPage(panel, page ?? "");
  panel.classList.remove("stale");
}

function tile({ label, value, number, interval }) {
  const shown = element("strong", {}, value);
  const gain = number / earlier.get(label) - 1;
  // A first answer and a refined one differ by themselves.
  const isComparable = answers.simulation?.is_final || answers.plan?.tiles.some((each) => each.label === label);
  if (isComparable && Number.isFinite(gain) && Math.abs(gain) >= 0.001) {
    const text = gain.toLocaleString("en", { style: "percent", signDisplay: "always", maximumFractionDigits: 1 });
    shown.append(element("em", { className: gain < 0 ? "gain" : "worse", title: "Since the last change" }, text));
  }
  return element("div", {}, shown, element("span", {}, label), element("small", {}, interval));
}
