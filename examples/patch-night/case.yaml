# Patches two hosts side by side, moving their virtual machines away first. One move fails, and the plan is made again.
#   planwright plan examples/patch-night/case.yaml
#   planwright run examples/patch-night/case.yaml
name: patch-night
context:
  due: [ash, birch]
  runs: [[shop, ash], [mail, ash], [ledger, birch]]
  fits: [[shop, cedar], [mail, cedar], [ledger, cedar], [ledger, damson]]
  patched: [cedar, damson]

domains:
  fleet:
    file: fleet.hddl
    actions: { announce: chat.post, sign-off: null }

# The workers are stand-ins. The one for `migrate` finds no room for the ledger on cedar.
capabilities:
  chat.post: { worker: { command: [echo, "${input.host} goes down for patching"] } }
  cordon:    { worker: { command: [echo, "${input.host} takes no new machines"] } }
  patch:     { worker: { command: [sh, -c, 'sleep 0.2; echo "$0 is patched"', "${input.host}"] } }
  uncordon:  { worker: { command: [echo, "${input.host} is back"] } }
  migrate:
    input: { type: object, required: [vm, from, to] }
    worker:
      command:
        - sh
        - -c
        - 'sleep 0.1; if [ "$0 $1" = "ledger cedar" ]; then echo "cedar is out of memory" >&2; exit 1; fi; echo moved'
        - ${input.vm}
        - ${input.to}

goals:
  patch-the-fleet:
    hddl:
      tasks: ${context.due.map(host, ["upgrade", host])}
    achieved: has(context.signed_off) && context.due.all(host, host in context.signed_off)
