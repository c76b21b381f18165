# A model sorts each ticket, and methods decide what follows. A ticket that cannot be handled holds up no other.
#   planwright run examples/ticket-triage/case.yaml --model PROVIDER:NAME
name: ticket-triage
models:
  local: { provider: ollama, model: "smollm2:1.7B" }

context:
  tickets:
    - { id: 101, text: The app crashes whenever I open the settings. }
    - { id: 102, text: I was charged twice this month. }
    - { id: 103, text: Do you have an office in Lisbon? }

capabilities:
  classify:
    output: { type: object, required: [kind], properties: { kind: { enum: [bug, billing, other] } } }
    worker: { prompt: "Is this support ticket about a bug, about billing, or other?\n\n${input.text}" }
  assign: { worker: { command: [echo, "ticket ${input.id} goes to ${input.team}"] } }
  page:   { worker: { command: [echo, "paged the engineer on call about ${input.id}"] } }

tasks:
  triage:
    methods:
      - name: sort-and-route
        steps:
          - { id: sort, do: classify, with: { text: "${params.ticket.text}" } }
          - { do: route, with: { id: "${params.ticket.id}", kind: "${steps.sort.kind}" } }
  route:    # its guards need the model's answer, so it is planned when that is in
    methods:
      - name: bug
        when: params.kind == "bug"
        steps:
          - { do: page, with: { id: "${params.id}" } }
          - { do: assign, with: { id: "${params.id}", team: engineering } }
      - { name: billing, when: params.kind == "billing", steps: [{ do: assign, with: { id: "${params.id}", team: accounts } }] }
      - { name: other, steps: [{ do: assign, with: { id: "${params.id}", team: support } }] }
  inbox:
    methods:
      - name: all
        steps:
          - { id: each, do: triage, for_each: "${context.tickets}", with: { ticket: "${item}" }, parallel: 2, catch: [failed, timeout] }
        result:
          handled: ${steps.each.filter(it, it != null)}
          left_over: ${errors.each.filter(it, it != null).size()}

goals:
  empty-the-inbox: { task: inbox }
