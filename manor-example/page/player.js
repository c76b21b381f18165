// Which frame is on show. The server plays new ticks; going back over old ones is this page's own affair.

/** @import { Frame } from "./frame.js" */

/**
 * @typedef {{ flow: "playing" | "paused", pace: number }} Controls The pace is in milliseconds a tick.
 * @typedef {"play" | "pause" | "step" | { pace: number }} Command
 */

export class Player {
  /** @type {Frame[]} */
  frames = [];
  /** @type {Controls} */
  controls = { flow: "paused", pace: 0 };
  isConnected = true;

  /** @type {number | null} The index of the frame on show, unless that is whichever is latest. */
  #past = null;
  /** @type {number | null} The timer that runs while the past is being played again. */
  #replay = null;
  #onChange;

  /**
   * @param {EventSource} feed
   * @param {() => void} onChange
   */
  constructor(feed, onChange) {
    this.#onChange = onChange;
    feed.addEventListener("frame", ({ data }) => {
      this.frames.push(JSON.parse(data));
      onChange();
    });
    feed.addEventListener("controls", ({ data }) => {
      this.controls = JSON.parse(data);
      onChange();
    });
    feed.addEventListener("error", () => {
      this.isConnected = false;
      onChange();
    });
  }

  get index() {
    return this.#past ?? this.frames.length - 1;
  }

  get isInPast() {
    return this.#past !== null;
  }

  get isAtEnding() {
    return Boolean(this.frames[this.index]?.ending);
  }

  /** Whether there is a frame after the one on show, or can be. */
  get canAdvance() {
    return this.isInPast || (this.isConnected && !this.isAtEnding);
  }

  get isPlaying() {
    return this.isInPast ? this.#replay !== null : this.canAdvance && this.controls.flow === "playing";
  }

  playOrPause() {
    if (this.isPlaying) return this.seek(this.index);
    if (this.isAtEnding) this.#moveTo(0);
    this.#play();
  }

  step() {
    if (this.isInPast) this.seek(this.index + 1);
    else if (this.canAdvance) this.#send("step");
  }

  /**
   * Shows a frame, and pauses: a timeline that went on growing would slide about under the pointer.
   * @param {number} index
   */
  seek(index) {
    if (this.controls.flow === "playing") this.#send("pause");
    this.#moveTo(index);
  }

  goToLatest() {
    this.#moveTo(this.frames.length - 1);
  }

  /** @param {number} pace */
  setPace(pace) {
    this.controls.pace = pace;
    this.#send({ pace });
  }

  /** A replay that catches up hands over to the server. */
  #play() {
    if (this.isInPast) {
      this.#replay = setTimeout(() => {
        this.#moveTo(this.index + 1);
        this.#play();
      }, this.controls.pace);
      this.#onChange();
    } else if (this.canAdvance) {
      this.#send("play");
    }
  }

  /** @param {number} index */
  #moveTo(index) {
    if (this.#replay !== null) clearTimeout(this.#replay);
    this.#replay = null;
    const wanted = Math.max(index, 0);
    this.#past = wanted < this.frames.length - 1 ? wanted : null;
    this.#onChange();
  }

  /**
   * The answer comes through the feed, as does the news that the server has gone.
   * @param {Command} command
   */
  #send(command) {
    if (!this.isConnected) return;
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(command) };
    fetch("controls", request).catch(console.warn);
  }
}
