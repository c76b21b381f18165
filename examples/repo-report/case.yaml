# yaml-language-server: $schema=../../schemas/case.schema.json
#
#   planwright run examples/repo-report/case.yaml
#   planwright run examples/repo-report/case.yaml --input '{"repo": "/path/to/another", "depth": "brief"}'
name: repo-report
description: Reports on a git repository, from queries that run side by side.

context:
  repo: .        # absolute, or relative to this file; any folder inside a repository will do
  depth: full    # or brief

capabilities:
  git:
    description: Ask git about the repository. The output is the text that it prints.
    input:
      type: object
      required: [repo, ask]
      properties: { repo: { type: string }, ask: { type: string } }
    with: { repo: "${context.repo}" }
    risk: read
    worker: { command: [sh, ask-git.sh, "${input.repo}", "${input.ask}"] }

tasks:
  describe:
    methods:
      - name: full
        when: context.depth == "full"
        steps:
          - { id: head,    do: git, with: { ask: head } }
          - { id: latest,  do: git, with: { ask: latest },  after: [head] }
          - { id: authors, do: git, with: { ask: authors }, after: [head] }
          - { id: busiest, do: git, with: { ask: busiest }, after: [head] }
          - { id: kinds,   do: git, with: { ask: kinds },   after: [head] }
        result: |
          # ${steps.head.name}

          ${steps.head.commits} commits on ${steps.head.branch}, from ${steps.head.first} to ${steps.head.last}.

          ## Latest commits
          ${steps.latest}

          ## Commits by author
          ${steps.authors}

          ## Most changed files
          ${steps.busiest}

          ## Files by kind
          ${steps.kinds}

      - name: brief
        when: context.depth == "brief"
        steps:
          - { id: head, do: git, with: { ask: head } }
        result: "${steps.head.name}: ${steps.head.commits} commits on ${steps.head.branch}, the last on ${steps.head.last}."

goals:
  report:
    description: Describe the repository.
    task: describe
