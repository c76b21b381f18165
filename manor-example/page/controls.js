// The buttons and keys that play, pause and step.

import { find } from "./dom.js";

/** @import { Player } from "./player.js" */

/** @param {Player} player */
export function controlsView(player) {
  const play = find("play", HTMLButtonElement);
  const step = find("step", HTMLButtonElement);
  const latest = find("latest", HTMLButtonElement);
  const pace = find("pace", HTMLSelectElement);
  const status = find("status", HTMLElement);

  play.addEventListener("click", () => player.playOrPause());
  step.addEventListener("click", () => player.step());
  latest.addEventListener("click", () => player.goToLatest());
  pace.addEventListener("change", () => player.setPace(Number(pace.value)));
  document.addEventListener("keydown", (event) => obeyKey(event, player));

  return {
    draw() {
      play.textContent = invitation(player);
      play.disabled = !player.canAdvance && !player.isAtEnding;
      step.disabled = !player.canAdvance;
      latest.disabled = !player.isInPast;
      pace.disabled = false;
      pace.value = String(player.controls.pace);
      // A screen reader would say it again at each tick if it were set again.
      if (status.textContent !== describe(player)) status.textContent = describe(player);
    },
  };
}

/** @param {Player} player */
function invitation(player) {
  if (player.isPlaying) return "Pause";
  if (player.isAtEnding) return "Again";
  return player.frames.length > 1 ? "Play" : "Begin";
}

/** @param {Player} player */
function describe(player) {
  if (player.isInPast) return player.isPlaying ? "Replaying" : "Looking back";
  if (player.isAtEnding) return "The end";
  if (!player.isConnected) return "Disconnected";
  return player.isPlaying ? "Playing" : "Paused";
}

/**
 * A key that means something to the element in focus, or to the browser, is left to it.
 * @param {KeyboardEvent} event
 * @param {Player} player
 */
function obeyKey(event, player) {
  if (event.altKey || event.ctrlKey || event.metaKey || !(event.target instanceof Element)) return;
  if (event.target.matches(event.key === " " ? "button, select, summary" : "input, select")) return;
  if (event.key === " ") player.playOrPause();
  else if (event.key === "ArrowRight") player.step();
  else if (event.key === "ArrowLeft") player.seek(player.index - 1);
  else return;
  event.preventDefault();
}
