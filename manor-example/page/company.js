// How the audience tells the characters apart: each has one colour, short name and monogram throughout the page.

import { make, styled } from "./dom.js";

/** @import { Billing } from "./frame.js" */

/** Neighbours on the playbill are far apart on the colour wheel. */
const HUES = [5, 250, 150, 60, 305, 205, 105, 340];

export class Company {
  #cast;

  /** @param {Billing[]} cast */
  constructor(cast) {
    this.#cast = cast;
  }

  /**
   * The word of their name that is also their id, as "Ashby" is in "Dr Ashby", or else all of it.
   * @param {string} id
   */
  shortName(id) {
    const name = this.#cast.find((billing) => billing.id === id)?.name ?? id;
    return name.split(" ").find((word) => word.toLowerCase() === id) ?? name;
  }

  /**
   * Their initial, with their last letter if it is shared: the second would not tell Penelope from Pell.
   * @param {string} id
   */
  monogram(id) {
    const [first = "?", ...rest] = this.shortName(id);
    const isShared = this.#cast.some((other) => other.id !== id && this.shortName(other.id).startsWith(first));
    const letters = isShared ? first + (rest.at(-1) ?? "") : first;
    return this.tint(make("span", { class: "monogram", "aria-hidden": "true" }, letters), id);
  }

  /**
   * @template {HTMLElement} Tinted
   * @param {Tinted} element
   * @param {string} id
   */
  tint(element, id) {
    const place = this.#cast.findIndex((billing) => billing.id === id);
    element.classList.add("tinted");
    return styled(element, { hue: HUES[place % HUES.length] ?? 0 });
  }
}
