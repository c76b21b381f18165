# Reserves, charges and ships over HTTP. If a step fails, those before it are undone, latest first.
#   cargo run --example shop &
#   planwright run examples/order-saga/case.yaml
#   planwright run examples/order-saga/case.yaml --input '{"country": "Atlantis"}'
name: order-saga
context: { shop: "http://127.0.0.1:8411", sku: teapot, cents: 2400, country: Portugal }

capabilities:     # the shop honours `Idempotency-Key`, so a request whose answer was lost may be sent again
  reserve: { repeatable: true, worker: { http: { url: "${context.shop}/reservations" } } }
  release: { repeatable: true, worker: { http: { url: "${context.shop}/reservations/${input.id}", method: DELETE } } }
  charge:  { repeatable: true, worker: { http: { url: "${context.shop}/charges" } } }
  refund:  { repeatable: true, worker: { http: { url: "${context.shop}/charges/${input.id}", method: DELETE } } }
  ship:    { repeatable: true, worker: { http: { url: "${context.shop}/shipments" } } }

policy:
  - { hold: 'action.capability == "charge" && action.input.cents > 100000', reason: a large order }

goals:
  fulfil:
    steps:
      - { do: reserve, with: { sku: "${context.sku}" }, undo: { do: release, with: { id: "${output.id}" } } }
      - { do: charge, with: { cents: "${context.cents}" }, undo: { do: refund, with: { id: "${output.id}" } } }
      - { do: ship, with: { reservation: "${steps.reserve.id}", country: "${context.country}" } }
