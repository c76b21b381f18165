# Probes every host, pages whoever is on call, escalates if nobody answers, restarts what is down and watches it recover.
#   planwright run examples/incident/case.yaml --id i1
#   planwright signal i1 ack --data '"Ada"'
name: incident
context:
  hosts: [web-1, web-2, db-1]
  patience: 15m
  warm_up: 2      # the stand-in below is healthy from this look on

capabilities:
  probe:    { risk: read, worker: { command: [sh, -c, 'test "$0" != web-2 && echo up', "${input.host}"] } }
  page:     { worker: { command: [echo, "paged ${input.who}"] } }
  ack:      { output: { type: string }, worker: { wait: { event: ack } } }
  patience: { worker: { wait: { for: "${context.patience}" } } }
  restart:  { worker: { command: [echo, "restarted ${input.host}"] } }
  health:   { worker: { value: "${input.look >= context.warm_up ? 'healthy' : 'starting'}" } }

tasks:
  mend:
    methods:
      - name: restart
        steps:
          - { do: restart, with: { host: "${params.host}" } }
          - { do: health, with: { look: "${iteration}" }, repeat: { until: 'output == "healthy"', max: 5, every: 200ms } }
        result: ${params.host} is ${steps.health}

goals:
  restore-service:
    steps:
      - { do: probe, for_each: "${context.hosts}", with: { host: "${item}" }, catch: [failed, timeout] }
      - { do: page, with: { who: the engineer on call } }
      - { do: ack }
      - { do: patience, after: [page] }
      - { id: escalate, do: page, with: { who: the manager }, after: [ack, patience], join: any, when: steps.ack == null }
      - do: mend
        for_each: ${lists.range(context.hosts.size()).filter(n, errors.probe[n] != null).map(n, context.hosts[n])}
        with: { host: "${item}" }
