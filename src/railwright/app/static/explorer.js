// The fabric's picture, into which a click leads: to a pod, a switch or a link.
import { button, byId, showStatus } from "./elements.js";
import { ask, latestOnly } from "./requests.js";

const part = byId("part");
const choice = byId("workload");
const latest = latestOnly();
let loads = {};
let path = [];
let trail = [];

choice.onchange = () => look(path);

export function explore(byWorkload) {
  loads = byWorkload;
  const names = Object.keys(loads);
  const chosen = choice.value;
  choice.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  byId("workload-choice").hidden = names.length < 2;
  byId("explorer").hidden = !names.length;
  if (names.length) return look(path, { isKept: true });
}

export const lookInto = (step) => look([...path, step], { takesFocus: true });

function look(wanted, { isKept = false, takesFocus = false } = {}) {
  return latest(
    async (signal) => {
      const answer = await ask("/look", { load: loads[choice.value], path: wanted }, signal);
      // After a change the same steps may lead to other switches.
      if (isKept && wanted.length && answer.trail.at(-1) !== trail.at(-1)) return look([]);
      [path, trail] = [wanted, answer.trail];
      show(answer.page);
      if (!takesFocus) return;
      part.focus({ preventScroll: true });
      byId("explorer").scrollIntoView({ block: "nearest" });
    },
    (problem) => (isKept && wanted.length ? look([]) : showStatus(part, problem.message)),
  );
}

function show(html) {
  part.innerHTML = html;
  const back = (title, depth) => button(() => look(path.slice(0, depth), { takesFocus: true }), title);
  byId("trail").replaceChildren(...trail.slice(0, -1).map(back), path.length ? trail.at(-1) : "");
  part.querySelectorAll(".map path").forEach((line, at) => (line.onclick = () => lookInto(`bundle ${at}`)));
  part.querySelectorAll(".node").forEach((node, at) => {
    Object.assign(node, { role: "button", tabIndex: 0, ariaLabel: node.title, onclick: () => lookInto(`group ${at}`) });
    node.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      node.click();
    };
  });
}
