// One case: its heading, what it waits for, its tabs, and the slider over its journal.

import { agentsPanel } from "./agents.js";
import { ofCase, post } from "./api.js";
import { make } from "./dom.js";
import { ask, jsonField, textField } from "./forms.js";
import { journalPanel, slider } from "./journal.js";
import { badge, button, count, keyed } from "./parts.js";
import { planPanel } from "./plan.js";
import { factsPanel, modelsPanel, revisionsPanel } from "./records.js";
import { requestCard } from "./request.js";
import { stepPanel } from "./step.js";
import { timelinePanel } from "./timeline.js";
import { author } from "./viewer.js";
import { watch } from "./watch.js";

/** @import { Choice, Hosted, Moment, Panel, Report } from "./shapes.js" */

/** The inbox has the rest. */
const MOST_REQUESTS = 20;

/**
 * @param {string} id
 * @param {URLSearchParams} address Where in the case to begin. It is kept up to date, so that a link shows the same.
 * @param {Hosted[]} hosted
 * @param {AbortSignal} signal
 */
export function caseView(id, address, hosted, signal) {
  /** @type {Moment | null} */
  let moment = null;
  const watcher = watch(id, Number(address.get("at")) || null, take, signal);
  const heading = make("div", { class: "heading" });
  const requests = make("div", { class: "cards", id: "requests" });
  const scrubber = slider(watcher.entries, goTo);
  const details = stepPanel(id, choose, goTo);

  /** @type {Record<string, Panel>} */
  const panels = {
    Plan: planPanel(choose, signal),
    Timeline: timelinePanel(choose),
    Revisions: revisionsPanel(),
    Models: modelsPanel(),
    Agents: agentsPanel(id, hosted),
    Facts: factsPanel(),
    Journal: journalPanel(watcher.entries, goTo),
  };
  const stage = make("div", { class: "stage", role: "tabpanel" });
  const tabs = Object.keys(panels).map((tab) => button(tab, () => note({ tab }), { role: "tab", id: `tab-${tab}` }));
  const tablist = make("div", { role: "tablist", "aria-label": "Views of the case" }, ...tabs);
  tablist.addEventListener("keydown", ({ key }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = move && tabs.at((tabs.findIndex((tab) => tab.tabIndex === 0) + move) % tabs.length);
    if (next) for (const act of /** @type {const} */ (["focus", "click"])) next[act]();
  });

  /** @param {Record<string, string | null>} changes */
  function note(changes) {
    for (const [key, value] of Object.entries(changes)) value === null ? address.delete(key) : address.set(key, value);
    history.replaceState(null, "", `#/cases/${encodeURIComponent(id)}?${address}`);
    draw();
  }

  /** @param {Choice | null} choice */
  function choose(choice) {
    note({ agent: choice?.agent ?? null, goal: choice?.goal ?? null, step: choice?.step ?? null });
  }

  /** @param {number | null} seq */
  function goTo(seq) {
    watcher.goTo(seq);
    note({ at: seq === null ? null : String(seq) });
  }

  /**
   * @param {Moment} latest
   * @param {number} length
   */
  function take(latest, length) {
    moment = latest;
    const { report, isLive } = latest;
    const canAct = isLive && hosted.some(({ name }) => name === report.name);
    const key = [report.status, report.reason, report.usage, report.warnings, canAct, isLive];
    keyed(
      heading,
      [report],
      () => key,
      () => headingOf(report, canAct, isLive),
    );
    const place = { answered: canAct ? () => {} : null };
    keyed(
      requests,
      report.waiting.slice(0, MOST_REQUESTS),
      (it) => [it, canAct],
      (it) => requestCard(id, it, place),
    );
    scrubber.draw(latest, length);
    draw();
  }

  function draw() {
    const open = tabs.find((tab) => tab.textContent === address.get("tab")) ?? tabs[0];
    const panel = panels[open?.textContent ?? ""];
    if (!moment || !open || !panel) return;
    for (const tab of tabs) [tab.ariaSelected, tab.tabIndex] = [String(tab === open), tab === open ? 0 : -1];
    if (stage.firstChild !== panel.element) stage.replaceChildren(panel.element);
    stage.setAttribute("aria-labelledby", open.id);
    const [agent, goal, step] = [address.get("agent"), address.get("goal"), address.get("step")];
    const chosen = agent !== null && goal !== null ? { agent, goal, step: step ?? "" } : null;
    details.draw(moment, panel === panels.Plan || panel === panels.Timeline ? chosen : null);
    panel.draw(moment, chosen);
  }

  const side = make("aside", { "aria-label": "Requests and details" }, requests, details.element);
  const body = make("div", { class: "body" }, make("div", { class: "tabbed" }, tablist, stage), side);
  return make("section", { class: "case" }, heading, body, scrubber.element);
}

/**
 * @param {Report} report
 * @param {boolean} canAct
 * @param {boolean} isLive
 */
function headingOf({ id, name, status, reason, usage, warnings }, canAct, isLive) {
  const spent = [count(usage.model_calls, "model call"), count(usage.tokens, "token")];
  if (usage.cost !== undefined) spent.push(`cost ${usage.cost.toPrecision(3)}`);
  const about = make("span", { class: "faint" }, [name, ...(usage.model_calls > 0 ? spent : [])].join(" · "));
  const isOpen = canAct && (status === "running" || status === "waiting");
  const actions = isOpen
    ? [button("Send a signal", () => askToSignal(id)), button("Cancel the case", () => askToCancel(id))]
    : [];
  const bar = make(
    "div",
    { class: "bar" },
    make("h1", {}, id, badge(status, isLive ? status : `was ${status}`), about),
    ...actions,
  );
  const remarks = [reason, ...(warnings ?? [])].map((words) => (words ? make("p", { class: "fault" }, words) : null));
  return make("div", {}, bar, ...remarks);
}

/** @param {string} id */
function askToSignal(id) {
  const [name, data] = [textField("Name"), jsonField("Data", "null")];
  ask("Send a signal", [name, data], "Send", async () =>
    post(ofCase(id, "signal"), { name: name.read(), data: data.read() }),
  );
}

/** @param {string} id */
function askToCancel(id) {
  const reason = textField("Reason (optional)");
  const cancel = () => post(ofCase(id, "cancel"), { by: author(), reason: reason.read() });
  ask(`End ${id} for good, and undo what can be undone?`, [reason], "Cancel the case", cancel);
}
