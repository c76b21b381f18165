// What the server sends, as JSON. `src/frame.rs` says what each field means.

/**
 * @typedef {object} Setting
 * @property {string} title
 * @property {string} prologue
 * @property {number} seed
 * @property {RoomPlan[]} rooms
 * @property {[string, string][]} doors
 * @property {Billing[]} cast
 */

/**
 * @typedef {object} Frame
 * @property {number} tick
 * @property {Line[]} lines
 * @property {Figure[]} characters
 * @property {Prop[]} props
 * @property {Ending | null} ending
 */

/**
 * @typedef {object} Figure
 * @property {string} id
 * @property {string} room
 * @property {string[]} holds
 * @property {string | null} condition
 * @property {Aim[]} goals
 * @property {string} thinking
 * @property {[string, number][]} trust
 */

/**
 * @typedef {{ id: string, name: string, at: [number, number] }} RoomPlan
 * @typedef {{ id: string, name: string, role: string, model: string | null }} Billing
 * @typedef {{ who: string, kind: LineKind, text: string, words: string | null }} Line
 * @typedef {"deed" | "speech" | "failure" | "insight" | "goal" | "revision"} LineKind
 * @typedef {{ name: string, description: string, steps: [string, boolean][] }} Aim
 * @typedef {{ name: string, room: string, state: string | null }} Prop
 * @typedef {{ outcome: string, text: string }} Ending
 */

export {};
