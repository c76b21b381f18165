# A goal in words. A model makes the plan, the checker holds it to these capabilities, and the policy has the last word.
#   planwright plan examples/model-plan/case.yaml --model PROVIDER:NAME --out plan.json
#   planwright run examples/model-plan/case.yaml --plan plan.json
name: model-plan
models:
  local: { provider: ollama, model: "smollm2:1.7B", temperature: 0, max_tokens: 400, timeout: 5m }
limits: { planning_timeout: 15m }

capabilities:
  get_time:
    description: Gives the current time in a time zone.
    input: { type: object, required: [zone], properties: { zone: { enum: [Europe/Oslo, Asia/Tokyo, America/Lima] } } }
    output: { type: object, properties: { time: { type: string } }, additionalProperties: false }
    risk: read
    worker: { command: [date, '+{"time": "%H:%M"}'], env: { TZ: "${input.zone}" } }
  send_message:
    description: Sends a text to the team.
    input: { type: object, required: [channel, text], properties: { channel: { type: string }, text: { type: string } } }
    with: { channel: general }    # bound: the model is not asked for it, and cannot change it
    worker: { command: [echo, "#${input.channel}: ${input.text}"] }

policy:
  - { deny: 'action.capability == "send_message" && action.input.text.size() > 200', reason: keep it short }

goals:
  clock:
    description: Get the current time in Tokyo, and then send that time to the team in a message.
