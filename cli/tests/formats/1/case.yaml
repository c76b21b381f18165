name: frozen
folder: /
context: { order: 7, pause: nothing }
team:
  ada: { groups: [desk] }
agents:
  default: { memory: { lasting: true } }
capabilities:
  quote: { worker: { value: 40 }, remember: { text: "Order ${context.order} was quoted." } }
  drone: { worker: { command: [sh, -c, "exit 1"] } }
  van: { worker: { command: [echo, driven] } }
  refund: { worker: { command: [echo, refunded] } }
  # These two hang for as long as `HANG` is set.
  read: { risk: read, worker: &hanging { command: [sh, -c, 'sleep "$${HANG:-0}"; echo done'] } }
  write: { worker: *hanging }
  approval: { risk: irreversible, worker: { command: [echo, published] } }
  signal: { worker: { wait: { event: paid } } }
  timer: { worker: { wait: { for: 61s } } }
  task: { worker: { human: { ask: "May it go?", groups: [desk] } } }
  recollect: { recall: quoted, worker: { value: "${memories}" } }
tasks:
  deliver:
    methods:
      - { name: by-air, steps: [{ do: drone }] }
      - { name: by-road, steps: [{ do: van }] }
goals:
  sell:
    steps:
      - { do: quote, save: price }
      - { do: deliver, undo: { do: refund } }
      - { do: read, when: context.pause == "read" }
      - { do: write, when: context.pause == "write" }
      - { do: approval, when: context.pause == "approval" }
      - { do: signal, when: context.pause == "signal" }
      - { do: timer, when: context.pause == "timer" }
      - { do: task, when: context.pause == "task" }
      - { do: recollect, save: known }
