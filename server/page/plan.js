// The tab that shows one goal's plan, with ways to find a step in it.

import { make } from "./dom.js";
import { graph } from "./graph.js";
import { badge, blank, button, count, keyed, owns, rootsOf, shown } from "./parts.js";

/** @import { Choice, Panel, Step } from "./shapes.js" */

/**
 * @param {(choice: Choice | null) => void} choose
 * @param {AbortSignal} signal
 * @returns {Panel}
 */
export function planPanel(choose, signal) {
  /** @type {ReturnType<typeof rootsOf>} */
  let roots = [];
  /** @type {Choice} */
  let current = { agent: "", goal: "", step: "" };
  const drawing = graph((step) => choose({ ...current, step }), signal);

  const picker = make("select", { "aria-label": "Goal", id: "goal" });
  picker.addEventListener("change", () => {
    const root = roots[picker.selectedIndex];
    if (root) choose({ agent: root.agent, goal: root.name, step: "" });
  });
  const about = make("div", { class: "about" });
  const tally = make("div", { class: "tally" });
  const finder = make("input", { type: "search", placeholder: "Find a step", "aria-label": "Find a step", id: "find" });
  finder.addEventListener("keydown", ({ key }) => {
    const words = finder.value.trim().toLowerCase();
    if (key !== "Enter") return;
    const isFound =
      seek((step) => step.id.toLowerCase() === words && step.id !== current.step) ||
      seek((step) => `${step.id} ${step.do}`.toLowerCase().includes(words));
    finder.ariaInvalid = String(!isFound);
  });

  /**
   * Chooses the next step that fits, going round.
   * @param {(step: Step) => boolean} fits
   */
  function seek(fits) {
    const steps = roots.find((root) => owns(root, current))?.steps ?? [];
    const from = steps.findIndex(({ id }) => id === current.step) + 1;
    const found = steps.slice(from).find(fits) ?? steps.find(fits);
    if (found) choose({ ...current, step: found.id });
    return found !== undefined;
  }

  /** @param {string} status */
  function counter(status) {
    const title = "Go to the next of these";
    return button("", () => seek((step) => step.status === status), { class: "badge", "data-status": status, title });
  }

  const nothing = blank("");
  const tools = make("div", { class: "tools" }, picker, tally, finder, drawing.zoom);
  return {
    element: make("div", { class: "plan" }, tools, about, nothing, drawing.element),
    draw({ report }, chosen) {
      roots = rootsOf(report);
      const root = roots.find((it) => owns(it, chosen)) ?? roots.find((it) => it.status === "active") ?? roots[0];
      const steps = root?.steps ?? [];
      current = {
        agent: root?.agent ?? "",
        goal: root?.name ?? "",
        step: root && owns(root, chosen) ? (chosen?.step ?? "") : "",
      };
      const labels = roots.map(({ agent, name }) => (agent === "default" ? name : `${agent}: ${name}`));
      keyed(
        picker,
        labels,
        (label) => label,
        (label) => make("option", {}, label),
      );
      [picker.selectedIndex, tools.hidden] = [root ? roots.indexOf(root) : -1, !root];
      keyed(about, root ? [root] : [], (it) => ({ ...it, steps: null }), aboutOf);

      const counts = Map.groupBy(steps, (step) => step.status);
      keyed(tally, [...counts.keys()].sort(), (status) => status, counter);
      for (const element of tally.querySelectorAll("button")) {
        const status = element.dataset.status ?? "";
        element.textContent = `${counts.get(status)?.length} ${status.replace("_", " ")}`;
      }
      nothing.textContent = steps.length > 0 ? "" : root ? "It has no steps." : "The case has no goal or message.";
      drawing.draw(steps, current.step);
    },
  };
}

/** @param {ReturnType<typeof rootsOf>[number]} root */
function aboutOf(root) {
  const how =
    "revision" in root ? [root.strategy && `by ${root.strategy}`, root.method && `method ${root.method}`] : [];
  if ("revision" in root && root.revision > 0) how.push(count(root.revision, "revision"));
  const result = "output" in root ? root.output : root.answer;
  return make(
    "div",
    {},
    make(
      "p",
      {},
      badge(root.status),
      root.description ?? null,
      make("span", { class: "faint" }, how.filter(Boolean).join(" · ")),
    ),
    root.reason ? make("p", { class: "fault" }, root.reason) : null,
    result === null ? null : make("details", {}, make("summary", {}, "Its result"), shown(result)),
  );
}
