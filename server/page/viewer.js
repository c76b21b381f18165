// Who is looking, and how they like it.

import { get, Refusal, token } from "./api.js";
import { find, make } from "./dom.js";
import { form, textField } from "./forms.js";

const name = find("name", HTMLInputElement);

/** The name that an answer is sent with. */
export function author() {
  return name.value.trim() || undefined;
}

/** Returns once the server admits the viewer, having asked for a token if it wants one. */
export async function signIn() {
  const theme = find("theme", HTMLSelectElement);
  remember(theme, () => document.documentElement.style.setProperty("color-scheme", theme.value));

  const me = await get("me").catch((error) => {
    if (error instanceof Refusal && error.status === 401) return askForToken();
    throw error;
  });
  if (me.name === null) return remember(name, () => {});
  [name.value, name.readOnly] = [me.name, true];
  const signOut = find("sign-out", HTMLElement);
  signOut.hidden = token.get() === null;
  signOut.addEventListener("click", () => {
    token.set(null);
    location.reload();
  });
}

/** @returns {Promise<{ name: string }>} */
function askForToken() {
  return new Promise((resolve) => {
    const secret = textField("Token", { type: "password" });
    const enter = async () => {
      if (/[^ -~]/.test(secret.input.value)) throw new Error("a token has only ASCII; look for curly quotes");
      token.set(secret.input.value.trim());
      resolve(await get("me"));
    };
    const card = make(
      "section",
      { class: "card gate" },
      make("h1", {}, "Sign in"),
      form([secret], { "Sign in": enter }),
    );
    secret.input.addEventListener("keydown", ({ key }) => key === "Enter" && card.querySelector("button")?.click());
    find("view", HTMLElement).replaceChildren(card);
    secret.input.focus();
  });
}

/**
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {() => void} apply
 */
function remember(control, apply) {
  const key = `planwright-${control.id}`;
  control.value = localStorage.getItem(key) ?? control.value;
  apply();
  control.addEventListener("change", () => {
    localStorage.setItem(key, control.value);
    apply();
  });
}
