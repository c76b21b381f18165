// Small things that several views show.

import { find, make } from "./dom.js";

/** @import { Choice, Report } from "./shapes.js" */

/** More than this is shown only on request, since it would slow the page. */
const LONGEST_SHOWN = 20_000;
/** What would be invisible, or turn the text around it about, and so could hide what a person approves. */
const DECEPTIVE = /[\u202a-\u202e\u2066-\u2069\u200b\u2060\ufeff]/g;

/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();

/**
 * Makes a parent's children match a list. One whose key is unchanged stays, with its focus and what was typed in it.
 * @template Item
 * @param {Element} parent
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @param {(item: Item) => Element} build
 */
export function keyed(parent, items, keyOf, build) {
  const old = new Map([...parent.children].map((child) => [keys.get(child), child]));
  const focused = [...parent.children].findIndex((child) => child.contains(document.activeElement));
  const children = items.map((item) => {
    const key = JSON.stringify(keyOf(item));
    const child = old.get(key) ?? build(item);
    old.delete(key);
    keys.set(child, key);
    return child;
  });
  for (const stale of old.values()) stale.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  // It goes to a field, and never to a button that a second Enter would press.
  if (focused >= 0 && !parent.contains(document.activeElement)) {
    const heir = children[Math.min(focused, children.length - 1)]?.querySelector("input, select, textarea");
    if (heir instanceof HTMLElement) heir.focus();
  }
}

/**
 * Shows what keeps the page from being up to date, or with null that nothing does.
 * @param {unknown} error
 */
export function complain(error) {
  find("trouble", HTMLElement).textContent = error === null ? "" : reasonOf(error);
}

/** @param {unknown} error */
export function reasonOf(error) {
  const reason = error instanceof Error ? error.message : String(error);
  return `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`;
}

/**
 * Does something now and then every two seconds, while the tab is in view. It hands back a way to do it at once.
 * @param {() => Promise<void>} work
 * @param {AbortSignal} signal
 */
export function repeat(work, signal) {
  let turn = Promise.resolve();
  const once = () => {
    turn = turn.then(async () => {
      const error = signal.aborted
        ? null
        : await work().then(
            () => null,
            (error) => error,
          );
      if (!signal.aborted) complain(error);
    });
    return turn;
  };
  const again = async () => {
    if (!document.hidden) await once();
    if (!signal.aborted) setTimeout(again, 2000);
  };
  once().then(() => setTimeout(again, 2000));
  return once;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} act
 * @param {Record<string, string>} attributes
 */
export function button(label, act, attributes = {}) {
  const element = make("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

/**
 * @param {string} status
 * @param {string} label
 */
export function badge(status, label = status.replace("_", " ")) {
  return make("span", { class: "badge", "data-status": status }, label);
}

/**
 * A value as JSON; or as it reads, if it is text.
 * @param {unknown} value
 */
export function shown(value) {
  const whole = (typeof value === "string" ? value : JSON.stringify(value, null, 2)).replace(
    DECEPTIVE,
    (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
  );
  const block = make("pre", { tabindex: "0" }, whole.slice(0, LONGEST_SHOWN));
  if (whole.length > LONGEST_SHOWN) {
    block.append(button(`Show all ${count(whole.length, "character")}`, () => block.replaceChildren(whole)));
  }
  return block;
}

/**
 * Terms and their values. One whose value is null is left out.
 * @param {Record<string, Node | string | null | undefined>} facts
 */
export function terms(facts) {
  const rows = Object.entries(facts).flatMap(([term, it]) => (it ? [make("dt", {}, term), make("dd", {}, it)] : []));
  return make("dl", {}, ...rows);
}

/**
 * @param {string[]} headings
 * @param {string} otherwise What it says while it has no rows.
 */
export function table(headings, otherwise) {
  const rows = make("tbody", {});
  const head = make("thead", {}, make("tr", {}, ...headings.map((heading) => make("th", { scope: "col" }, heading))));
  return { element: make("div", { class: "table" }, make("table", {}, head, rows), blank(otherwise)), rows };
}

/** @param {...(Node | string)} cells */
export function row(...cells) {
  return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
}

/**
 * What stands in for the list before it, while that is empty.
 * @param {string} words
 */
export function blank(words) {
  return make("p", { class: "blank" }, words);
}

/** @param {string} id */
export function caseLink(id) {
  return make("a", { href: `#/cases/${encodeURIComponent(id)}` }, id);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const [length, unit] =
    ms < 120e3 ? [1e3, "s"] : ms < 7200e3 ? [60e3, "min"] : ms < 172800e3 ? [3600e3, "h"] : [86400e3, "d"];
  return `${(ms / length).toFixed(1)} ${unit}`;
}

/** @param {number} at */
export function time(at) {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString(undefined, { dateStyle: isToday ? undefined : "medium", timeStyle: "medium" });
  return make("time", { title: date.toString() }, text);
}

/**
 * The goals and the messages: all that has steps.
 * @param {Report} report
 */
export function rootsOf(report) {
  const messages = report.messages.map((message) => ({
    ...message,
    description: message.text,
    status: message.reason !== null ? "failed" : message.answer !== null ? "answered" : "active",
  }));
  return [...report.goals, ...messages];
}

/**
 * @param {{ agent: string, name: string }} root
 * @param {Choice | null} choice
 */
export function owns(root, choice) {
  return root.agent === choice?.agent && root.name === choice.goal;
}
