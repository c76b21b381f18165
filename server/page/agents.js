// Each agent's goals, plans and thinking, and the conversation.

import { ofCase, post } from "./api.js";
import { make } from "./dom.js";
import { choiceField, form, textField } from "./forms.js";
import { badge, keyed, terms } from "./parts.js";

/** @import { Goal, Hosted, Message, Moment, Panel } from "./shapes.js" */

/** The graph has the rest. */
const MOST_STEPS = 12;

/**
 * @param {string} id The case.
 * @param {Hosted[]} hosted
 * @returns {Panel}
 */
export function agentsPanel(id, hosted) {
  const minds = make("div", { class: "minds" });
  const talk = make("div", { class: "talk" });
  const mouth = make("div", {});
  return {
    element: make("div", { class: "scroller" }, minds, talk, mouth),
    draw(moment) {
      const { report, isLive } = moment;
      keyed(minds, mindsOf(moment), (mind) => mind, mindOf);
      keyed(talk, report.messages, ({ name, answer, reason }) => [name, answer, reason], exchangeOf);
      const listeners = hosted.find(({ name }) => name === report.name)?.listeners ?? [];
      const canSpeak = isLive && listeners.length > 0 && report.status !== "cancelled";
      keyed(
        mouth,
        canSpeak ? [listeners] : [],
        () => id,
        (names) => sayForm(id, names),
      );
    },
  };
}

/** @param {Moment} moment */
function mindsOf({ report, entries }) {
  const agents = report.agents ?? [];
  const names = new Set([
    ...agents.map((it) => it.name),
    ...[...report.goals, ...report.messages].map((it) => it.agent),
  ]);
  return [...names].map((name) => {
    const mind = agents.find((agent) => agent.name === name);
    const own = new Set([...report.goals, ...report.messages].filter((it) => it.agent === name).map((it) => it.name));
    const thinking = mind?.thinking ?? entries.findLast((it) => it.thinking && own.has(it.goal ?? ""))?.thinking;
    const goals = report.goals
      .filter((goal) => goal.agent === name)
      .map((goal) => {
        const outline = goal.status === "active" ? mind?.plans.find((plan) => plan.goal === goal.name) : undefined;
        const steps = outline?.steps.map(({ words, done }) => ({ words, status: done ? "completed" : "pending" }));
        return { title: goal.description ?? "", name: goal.name, status: goal.status, steps: steps ?? outlineOf(goal) };
      });
    return { name, thinking, goals, trust: mind?.trust ?? {} };
  });
}

/** @param {Goal} goal */
function outlineOf({ steps }) {
  return steps
    .filter(({ id, status }) => !id.includes("/") && status !== "obsolete")
    .map(({ id, input, status }) => {
      const { intent } = /** @type {{ intent?: unknown }} */ (input ?? {});
      return { words: typeof intent === "string" ? intent : id, status };
    });
}

/** @param {ReturnType<typeof mindsOf>[number]} mind */
function mindOf({ name, thinking, goals, trust }) {
  const plans = goals.map(({ title, name, status, steps }) => {
    const items = steps.slice(0, MOST_STEPS).map((step) => make("li", {}, badge(step.status), step.words));
    const rest =
      steps.length > MOST_STEPS ? make("li", { class: "faint" }, `and ${steps.length - MOST_STEPS} more`) : null;
    return make(
      "div",
      { class: "goal" },
      make("p", {}, make("b", {}, name), badge(status), title),
      make("ol", {}, ...items, rest),
    );
  });
  const levels = Object.entries(trust).map(([other, level]) => [other, `${Math.round(level * 100)}%`]);
  return make(
    "article",
    { class: "card" },
    make("h2", {}, name),
    make("h3", {}, "thinking"),
    make("p", { class: thinking ? "thinking" : "faint" }, thinking || "It has noted none."),
    ...(plans.length > 0 ? [make("h3", {}, "goals and plans"), ...plans] : []),
    ...(levels.length > 0 ? [make("h3", {}, "trust"), terms(Object.fromEntries(levels))] : []),
  );
}

/** @param {Message} message */
function exchangeOf({ agent, text, answer, reason }) {
  const reply = make("p", { class: reason ? "fault" : "" }, make("b", {}, agent), answer ?? reason ?? "…");
  return make("div", {}, make("p", { class: "said" }, text), reply);
}

/**
 * @param {string} id
 * @param {string[]} listeners
 */
function sayForm(id, listeners) {
  const [text, agent] = [
    textField("Message", { name: "message" }),
    choiceField(
      "To",
      listeners.map((it) => [it, it]),
    ),
  ];
  const send = async () => {
    await post(ofCase(id, "say"), { text: text.input.value, agent: agent.read() });
    text.input.value = "";
  };
  const element = form(listeners.length > 1 ? [agent, text] : [text], { Send: send });
  text.input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) element.querySelector("button")?.click();
  });
  return element;
}
