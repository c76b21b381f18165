# An expense claim: checks in parallel, a question for a person, a revised plan, and an approval before the payment.
#   planwright serve examples/expenses/case.yaml
# Open the address that it prints, and start a case.
name: expenses
description: Checks and pays one expense claim.
context:
  claimant: Ada
  receipts: [hotel, train, dinner]
  amount: 640

capabilities:
  scan:      { risk: read, worker: { command: [sh, -c, 'sleep 0.4; echo "$0: legible"', "${input.receipt}"] } }
  budget:    { risk: read, worker: { command: [sh, -c, 'sleep 0.7; echo 2500'] } }
  card-feed: { risk: read, worker: { command: [sh, -c, 'sleep 0.2; echo "the card feed is down" >&2; exit 1'] } }
  statement: { risk: read, worker: { command: [sh, -c, 'sleep 0.3; echo matched'] } }
  categorise:
    output:
      type: object
      required: [cost_centre]
      properties: { cost_centre: { enum: [sales, research, training] }, note: { type: string } }
    worker: { human: { ask: "Which cost centre pays for ${context.claimant}'s trip?" } }
  pay:       { risk: irreversible, worker: { command: [echo, "paid ${input.amount} to ${input.to}"] } }
  notify:    { worker: { command: [echo, "told ${input.to}"] } }

tasks:
  reconcile:
    methods:
      - { name: by-feed, steps: [{ do: card-feed }] }
      - { name: by-statement, steps: [{ do: statement }] }

policy:
  - { hold: 'action.capability == "pay" && action.input.amount > 500', reason: a claim of over 500 needs a manager }
  - { allow: 'action.capability == "pay"' }

goals:
  settle-claim:
    description: Check an expense claim, and pay it.
    steps:
      - { do: scan, for_each: "${context.receipts}", with: { receipt: "${item}" } }
      - { do: budget, after: [] }
      - { do: reconcile, after: [] }
      - { do: categorise, after: [scan, budget] }
      - do: pay
        after: [categorise, reconcile]
        with: { to: "${context.claimant}", amount: "${context.amount}", from: "${steps.categorise.cost_centre}" }
        save: payment
      - { do: notify, with: { to: "${context.claimant}" } }
