// What the server sends, as far as the page uses it. `/openapi.json` says what each field means.

/**
 * @typedef {object} Summary
 * @property {string} id
 * @property {string} name
 * @property {string} status
 * @property {boolean} driven
 * @property {number} started
 * @property {number} updated
 */

/**
 * @typedef {object} Hosted
 * @property {string} name
 * @property {string} description
 * @property {object} context
 * @property {string[]} listeners
 */

/**
 * @typedef {object} Report
 * @property {string} id
 * @property {string} name
 * @property {string} status
 * @property {string | null} reason
 * @property {object} context
 * @property {Goal[]} goals
 * @property {Message[]} messages
 * @property {Agent[]} [agents]
 * @property {Request[]} waiting
 * @property {{ model_calls: number, tokens: number, cost?: number }} usage
 * @property {string[]} [warnings]
 */

/**
 * @typedef {object} Goal
 * @property {string} name
 * @property {string} agent
 * @property {string} [description]
 * @property {string} status
 * @property {string | null} reason
 * @property {string | null} strategy
 * @property {string | null} method
 * @property {number} revision
 * @property {unknown} output
 * @property {Step[]} steps
 */

/**
 * @typedef {object} Message
 * @property {string} name
 * @property {string} agent
 * @property {string} text
 * @property {string | null} answer
 * @property {string | null} reason
 * @property {string | null} thinking
 * @property {Step[]} steps
 */

/**
 * @typedef {object} Agent
 * @property {string} name
 * @property {{ goal: string, steps: { words: string, done: boolean }[] }[]} plans
 * @property {string} thinking
 * @property {Record<string, number>} trust
 */

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} do
 * @property {string} kind
 * @property {string | null} method
 * @property {string[]} after
 * @property {string} status
 * @property {unknown} input
 * @property {unknown} output
 * @property {{ kind: string, message: string } | null} error
 * @property {string} [worker]
 * @property {number} attempts
 * @property {string | null} reused
 * @property {number | null} started
 * @property {number | null} ended
 */

/**
 * @typedef {object} Request
 * @property {string} id
 * @property {string} kind
 * @property {string} step
 * @property {string} capability
 * @property {unknown} input
 * @property {string} reason
 * @property {number | null} expires
 * @property {string | null} event
 * @property {number | null} until
 * @property {{ needed: number, of: string[] }[]} [quorums]
 * @property {string[]} [approved_by]
 * @property {{ candidates: string[], claimed_by: string | null, output: Schema | null }} [task]
 */

/**
 * @typedef {object} Schema
 * @property {unknown} [type]
 * @property {string} [description]
 * @property {unknown[]} [enum]
 * @property {string[]} [required]
 * @property {Record<string, Schema>} [properties]
 */

/**
 * @typedef {object} Entry
 * @property {number} seq
 * @property {number} at
 * @property {string} type
 * @property {string} sentence
 * @property {string} [goal]
 * @property {string} [step]
 * @property {number} [item]
 * @property {number} [revision]
 * @property {string} [reason]
 * @property {string} [thinking]
 * @property {number} [cost]
 * @property {{ model: string, ordinal: number, fallback?: string }} [call]
 * @property {{ text: string, calls?: object[], tokens: { input: number, output: number } }} [reply]
 * @property {{ cause: object, steps: { change: string, id: string, do: string, with: object }[] }} [diff]
 */

/**
 * @typedef {object} Chain
 * @property {string} goal
 * @property {string} agent
 * @property {{ kind: string, seq?: number, text: string }[]} links
 */

/**
 * A case at one point of its journal.
 * @typedef {object} Moment
 * @property {Report} report
 * @property {Entry[]} entries Those up to that point.
 * @property {boolean} isLive Whether the point moves on with the case.
 */

/**
 * A step, with the goal or the message that has it.
 * @typedef {{ agent: string, goal: string, step: string }} Choice
 */

/**
 * One tab of a case.
 * @typedef {{ element: HTMLElement, draw: (moment: Moment, chosen: Choice | null) => void }} Panel
 */

export {};
