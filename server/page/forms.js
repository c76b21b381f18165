// Forms, and the fields in which a person gives a value.

import { parse } from "./api.js";
import { make } from "./dom.js";
import { button, reasonOf } from "./parts.js";

/**
 * @import { Schema } from "./shapes.js"
 * @typedef {{ element: HTMLElement, read: () => unknown }} Field `read` gives undefined for one that is left empty.
 */

/**
 * A form with a button for each action. Enter takes none of them, since they cannot be taken back.
 * @param {Field[]} fields
 * @param {Record<string, () => Promise<unknown>>} actions The first is the one that is expected.
 */
export function form(fields, actions) {
  const fault = make("p", { class: "fault", role: "alert" });
  let isBusy = false;
  const buttons = Object.entries(actions).map(([label, act], place) => {
    /** @param {MouseEvent} click */
    const take = async (click) => {
      // The second half of a double click may land on the next request, which has just moved up.
      if (isBusy || click.detail > 1) return;
      [isBusy, fault.textContent] = [true, ""];
      try {
        await act();
      } catch (error) {
        fault.textContent = reasonOf(error);
      }
      isBusy = false;
    };
    return button(label, take, place === 0 ? { class: "primary" } : {});
  });
  const inputs = fields.map(({ element }) => element);
  return make("div", { class: "form" }, ...inputs, make("div", { class: "actions" }, ...buttons), fault);
}

/**
 * Opens a form over the page. It closes when its action has worked.
 * @param {string} title
 * @param {Field[]} fields
 * @param {string} label
 * @param {() => Promise<unknown>} act
 */
export function ask(title, fields, label, act) {
  const dialog = make("dialog", { "aria-label": title }, make("h2", {}, title));
  const close = async () => dialog.close();
  dialog.append(form(fields, { [label]: () => act().then(close), Close: close }));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} label
 * @param {Record<string, string>} attributes
 */
export function textField(label, attributes = {}) {
  const input = make("input", { autocomplete: "off", ...attributes });
  return { element: labelled(label, input), input, read: () => input.value || undefined };
}

/**
 * @param {string} label
 * @param {string} placeholder
 */
export function jsonField(label, placeholder) {
  const input = make("textarea", { class: "json", rows: "3", spellcheck: "false", placeholder });
  const read = () => {
    try {
      return input.value.trim() === "" ? undefined : parse(input.value);
    } catch {
      throw new Error(`“${label}” is not JSON; text needs its quotes, as in "paid"`);
    }
  };
  return { element: labelled(label, input), input, read };
}

/**
 * @template Value
 * @param {string} label
 * @param {[string, Value][]} options
 */
export function choiceField(label, options) {
  const input = make("select", {}, ...options.map(([text]) => make("option", {}, text)));
  return { element: labelled(label, input), input, read: () => options[input.selectedIndex]?.[1] };
}

/**
 * The fields that suit a schema, as far as it is simple.
 * @param {string} label
 * @param {Schema | null} schema
 * @returns {Field}
 */
export function fieldFor(label, schema) {
  const options = schema?.type === "boolean" ? [true, false] : schema?.enum;
  if (options) {
    const words = (/** @type {unknown} */ it) => (typeof it === "string" ? it : JSON.stringify(it));
    return choiceField(label, [
      ["", undefined],
      ...options.map((it) => /** @type {[string, unknown]} */ ([words(it), it])),
    ]);
  }
  if (schema?.type === "string") return textField(label);
  if (schema?.type === "number" || schema?.type === "integer") {
    const { element, input } = textField(label, { type: "number", step: "any" });
    return {
      element,
      read: () =>
        /^-?[1-9]\d*$/.test(input.value) ? parse(input.value) : input.value === "" ? undefined : input.valueAsNumber,
    };
  }
  if (!schema?.properties) return jsonField(label, "JSON");
  const parts = Object.entries(schema.properties).map(([key, part]) => {
    const notes = [part.description, schema.required?.includes(key) ? "" : "optional"].filter(Boolean).join(", ");
    return { key, ...fieldFor(notes ? `${key} (${notes})` : key, part) };
  });
  const element = make("fieldset", {}, make("legend", {}, label), ...parts.map((part) => part.element));
  const read = () => {
    const given = parts.map(({ key, read }) => [key, read()]).filter(([, value]) => value !== undefined);
    return given.length > 0 ? Object.fromEntries(given) : undefined;
  };
  return { element, read };
}

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
function labelled(label, input) {
  return make("label", { class: "field" }, make("span", {}, label), input);
}
