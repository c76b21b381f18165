# yaml-language-server: $schema=case.schema.json
#
# A case says what can be done, and what is wanted. Try:
#
#   planwright plan case.yaml                            # what it would do
#   planwright run case.yaml                             # do it
#   planwright run case.yaml --input '{"weight": 20}'    # other facts, another plan
#
# The first line gives an editor completion, from the file beside this one.
name: parcel

# The facts that a case starts with.
context:
  weight: 2
  town: Dover

# What can be done. `${…}` is an expression in CEL.
capabilities:
  quote:
    description: Work out the price.
    with: { weight: "${context.weight}" } # its input
    worker: { value: "${input.weight * 3}" } # answers at once, with no process
  label:
    description: Write the label.
    worker: { value: "to ${context.town}" }
  ship:
    description: Send the parcel.
    # A command gets its input as JSON on stdin, and its stdout is the output.
    worker: { command: [echo, "Sent ${input.label} by ${input.by}, for ${input.price}."] }
    # A write is never repeated after a crash unless you say so. With `irreversible`, it also waits for approval.
    risk: write

# Ways to do a larger job. The first method that applies is used; if a step of it fails, the next one is.
tasks:
  deliver:
    methods:
      - name: light
        when: context.weight < 5
        steps:
          - { do: ship, with: { by: bicycle, label: "${params.label}", price: "${params.price}" } }
      - name: heavy
        steps:
          - { do: ship, with: { by: van, label: "${params.label}", price: "${params.price}" } }

# What is wanted. A step waits for the one before it, and for any whose output it uses.
goals:
  send:
    description: Get the parcel to its town.
    steps:
      - { do: quote }
      - { do: label, after: [] } # starts at once, beside `quote`
      - { do: deliver, with: { label: "${steps.label}", price: "${steps.quote}" } }
