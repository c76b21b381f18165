name: chaos

# Each worker is told the id of its step, by which the ledger is compared with the journal.
capabilities:
  write:
    with: { refusals: "0" }
    worker: { command: [sh, worker.sh, "${input.step}", "${input.refusals}"] }
  read:
    risk: read
    with: { refusals: "0" }
    worker: { command: [sh, worker.sh, "${input.step}", "${input.refusals}"] }
  publish:
    risk: irreversible
    worker: { command: [sh, worker.sh, publish, "0"] }
  paid:
    worker: { wait: { event: paid } }

policy:
  - { deny: 'action.step == "forbidden"', reason: it must never run }

goals:
  order:
    description: Pass through everything that a crash could spoil.
    steps:
      - { id: reserve, do: write, with: { step: reserve }, undo: { do: write, with: { step: reserve/undo } } }
      - id: pack
        do: write
        for_each: [0, 1, 2]
        with: { step: "pack/${item}" }
        undo: { do: write, with: { step: "pack/${item}/undo" } }
      - { id: look, do: read, after: [reserve], with: { step: look } }
      - { id: poll, do: read, with: { step: poll, refusals: "1" } }
      - id: charge
        do: write
        after: [reserve]
        with: { step: charge, refusals: "1" }
        undo: { do: write, with: { step: charge/undo, refusals: "1" } }
      - { id: forbidden, do: write, after: [reserve], with: { step: forbidden }, catch: [denied] }
      - { id: paid, do: paid, after: [reserve] }
      # It bears the signal's data as its name, so the ledger shows whether that arrived.
      - { id: ship, do: write, after: [pack, poll, charge, forbidden, paid], with: { step: "${steps.paid}" } }
      - { id: publish, do: publish }
      - { id: notify, do: write, with: { step: notify } }
