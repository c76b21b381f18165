// The playbill. Each entry says what a character is about to do, and opens to show all that is in their mind.

import { find, make, styled } from "./dom.js";

/**
 * @import { Company } from "./company.js"
 * @import { Aim, Billing, Figure, Frame, Setting } from "./frame.js"
 */

/**
 * @param {Setting} setting
 * @param {Company} company
 */
export function castView(setting, company) {
  const dossiers = new Map(setting.cast.map((billing) => [billing.id, dossierOf(billing, setting, company)]));
  const list = find("dossiers", HTMLElement);
  list.append(...[...dossiers.values()].map(({ element }) => element));
  list.firstElementChild?.setAttribute("open", "");

  return {
    /** @param {Frame} frame */
    draw(frame) {
      for (const figure of frame.characters) dossiers.get(figure.id)?.draw(figure);
    },

    /** @param {string} id */
    open(id) {
      const element = dossiers.get(id)?.element;
      element?.setAttribute("open", "");
      element?.querySelector("summary")?.focus({ preventScroll: true });
      element?.scrollIntoView({ block: "nearest" });
    },
  };
}

/**
 * The element lasts from tick to tick, so that it stays open and keeps the focus.
 * @param {Billing} billing
 * @param {Setting} setting
 * @param {Company} company
 */
function dossierOf({ id, name, role, model }, setting, company) {
  const condition = make("span", { class: "condition" });
  const doing = make("span", { class: "doing" });
  const mind = make("div", { class: "mind" });
  const billing = make("span", { class: "billing" }, make("b", {}, name), " ", condition, " ", make("i", {}, role));
  const summary = make("summary", {}, company.monogram(id), billing, doing);
  const element = company.tint(make("details", { class: "dossier", name: "cast", "data-id": id }, summary, mind), id);

  /** @param {Figure} figure */
  function draw(figure) {
    const room = setting.rooms.find((room) => room.id === figure.room)?.name ?? figure.room;
    const [next] = figure.goals.flatMap(({ steps }) => steps).find(([, isDone]) => !isDone) ?? [];
    condition.textContent = figure.condition;
    doing.textContent = next ? `${room} · ${next}` : room;
    mind.replaceChildren(
      ...part("Played by", model ? [make("p", {}, model)] : []),
      ...part("Thinking", figure.thinking ? [make("p", { class: "thinking" }, figure.thinking)] : []),
      ...part("Goals and plans", figure.goals.length > 0 ? figure.goals.map(goalOf) : [make("p", {}, "None now.")]),
      ...part("Carrying", [make("p", { class: "holds" }, figure.holds.join(", ") || "Nothing.")]),
      ...part("Trust", figure.trust.length > 0 ? [trustOf(figure, company)] : []),
    );
  }

  return { element, draw };
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} content
 */
function part(heading, content) {
  return content.length > 0 ? [make("h3", {}, heading), ...content] : [];
}

/** @param {Aim} goal */
function goalOf({ name, description, steps }) {
  const current = steps.findIndex(([, isDone]) => !isDone);
  const items = steps.map(([text, isDone], place) => {
    const state = isDone ? "done" : place === current ? "current" : "pending";
    return make("li", { "data-state": state }, make("span", { role: "img", "aria-label": state }), text);
  });
  const plan = items.length > 0 ? make("ol", { class: "steps" }, ...items) : make("p", {}, "Nothing planned.");
  return make("div", { class: "goal" }, make("h4", { title: name }, description || name), plan);
}

/**
 * @param {Figure} figure
 * @param {Company} company
 */
function trustOf({ trust }, company) {
  const rows = trust.map(([other, level]) => {
    const name = make("span", {}, company.shortName(other));
    const bar = styled(make("span", { class: "bar" }), { level });
    return company.tint(make("li", {}, name, bar, `${Math.round(level * 100)}%`), other);
  });
  return make("ul", { class: "trust" }, ...rows);
}
