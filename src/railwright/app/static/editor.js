// The form and the YAML text, kept in step. The server makes each change to the text, so comments survive.
import { byId, element, showProblem } from "./elements.js";
import { Problem, ask } from "./requests.js";
import { change, state } from "./state.js";

const form = byId("form");
const text = byId("text");
let layout = "";
let edits = Promise.resolve();
let lastEdit = null;

text.oninput = () => change({ text: text.value }, true);
form.onsubmit = (event) => event.preventDefault();

// One after another, so that each starts from the text that the last one gave.
export function apply(changes) {
  edits = edits.then(async () => {
    try {
      for (;;) {
        const design = state.design;
        const edited = await ask("/edit", { document: design, ...changes });
        if (design !== state.design) continue;
        lastEdit = edited;
        change({ text: edited.text });
        lastEdit = null;
        return;
      }
    } catch (error) {
      // A throw would end the chain, and with it every later change.
      if (error instanceof Problem) markProblem(error);
      else reportError(error);
    }
  });
}

// A design's fields and what is wrong with it. An edit that has just made the design has brought them along.
export async function check(design, delayMs, signal) {
  if (lastEdit) return lastEdit;
  await new Promise((resolve) => setTimeout(resolve, delayMs));
  return ask("/edit", { document: design }, signal);
}

export function showText(badLines = []) {
  if (text.value !== state.design.text) text.value = state.design.text;
  const count = text.value.split("\n").length;
  const numbers = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => `${first + at}\n`).join("");
  const marked = [...new Set(badLines)].filter((line) => line && line <= count).sort((one, other) => one - other);
  const upTo = (line, at) => [numbers((marked[at - 1] ?? 0) + 1, line - 1), element("mark", {}, `${line}`), "\n"];
  byId("gutter").replaceChildren(...marked.flatMap(upTo), numbers((marked.at(-1) ?? 0) + 1, count));
  text.rows = count + 1;
}

export function showFields(fields) {
  // Building it anew would take the keyboard's focus away.
  const wanted = JSON.stringify(fields.map(({ group, key, choices }) => [group, key, choices.length]));
  if (wanted !== layout) build(fields);
  layout = wanted;
  for (const field of fields) fill(form.elements[field.key], field);
}

function build(fields) {
  const focused = form.contains(document.activeElement) && document.activeElement.name;
  const groups = Map.groupBy(fields, (field) => field.group);
  form.replaceChildren(
    ...[...groups].map(([name, own]) => element("fieldset", {}, element("legend", {}, name), ...own.map(control))),
  );
  if (focused) form.elements[focused]?.focus();
}

function control({ key, label, choices }) {
  const id = `field ${key}`.replace(/\s/g, "-");
  const input = element(choices.length ? "select" : "input", { id, name: key, autocomplete: "off" });
  input.setAttribute("aria-describedby", `${id}-problem`);
  input.onchange = () => apply(input.value.trim() ? { assignments: [`${key}=${input.value.trim()}`] } : { cleared: key });
  const problem = element("p", { id: `${id}-problem`, className: "problem", hidden: true });
  return element("div", { className: "field" }, element("label", { htmlFor: id }, label), input, problem);
}

function fill(input, { value, default: fallback, choices }) {
  if (!choices.length) {
    input.placeholder = fallback || "automatic";
    const isBeingTyped = input === document.activeElement && input.value !== input.defaultValue && input.defaultValue === value;
    if (!isBeingTyped) input.value = input.defaultValue = value;
    return;
  }
  const unset = value ? [] : [new Option(fallback ? `default: ${fallback}` : "default", "")];
  const names = !value || choices.includes(value) ? choices : [value, ...choices];
  input.replaceChildren(...unset, ...names.map((name) => new Option(name)));
  input.value = value;
}

// Each mistake at the field whose key is nearest to its own, at its line, and above the results.
export function markProblem(problem) {
  const inputs = [...form.querySelectorAll("input, select")];
  const all = problem ? [problem, ...(problem.others ?? [])] : [];
  const longestFirst = inputs.toSorted((one, other) => other.name.length - one.name.length);
  const byField = Map.groupBy(all, ({ key }) => longestFirst.find((input) => `${key}.`.startsWith(`${input.name}.`)));
  for (const input of inputs) {
    input.setAttribute("aria-invalid", byField.has(input));
    showProblem(input.nextElementSibling, byField.get(input)?.map((each) => each.cause).join("\n"));
  }
  showProblem(byId("problem"), all.map((each) => each.message).join("\n"));
  showText(all.filter((each) => each.file === state.design.name).map((each) => each.line));
}
