# A model drafts, a critic judges, and the notes go into the next draft, three times at most. A person has the last word.
#   planwright run examples/draft-and-critique/case.yaml --model PROVIDER:NAME
name: draft-and-critique
models:
  local: { provider: ollama, model: "smollm2:1.7B" }

context: { brief: Announce in two sentences that our library now opens on Sundays. }

capabilities:
  draft:
    worker: { prompt: "${context.brief}\n\n${input.notes}" }
  critique:
    output:
      type: object
      required: [notes, good]
      properties: { notes: { type: string }, good: { type: boolean } }
    worker: { prompt: "The brief: ${context.brief}\nThe draft: ${input.text}\n\nIs it good? If not, what must change?" }
  publish: { risk: irreversible, worker: { command: [echo, "${input.text}"] } }

tasks:
  round:
    methods:
      - name: write-and-judge
        steps:
          - { do: draft, with: { notes: "${params.notes}" } }
          - { do: critique, with: { text: "${steps.draft}" } }
        result: { text: "${steps.draft}", good: "${steps.critique.good}", notes: "${steps.critique.notes}" }

goals:
  announce:
    steps:
      - do: round
        with: { notes: "${previous == null ? '' : 'Your last draft: ' + previous.text + ' The critic says: ' + previous.notes}" }
        repeat: { until: output.good, max: 3 }
      - { do: publish, with: { text: "${steps.round.text}" } }
