# yaml-language-server: $schema=../../schemas/case.schema.json
#
#   planwright run examples/release-notes/case.yaml --id v1 --input '{"repo": "/path/to/repo", "version": "1.0"}'
#   planwright approve v1 r1
name: release-notes
description: Writes release notes from a repository's log, and commits them once a person approves.

context:           # --input must add `repo`, an absolute path
  version: next
  commits: 20      # how far back the notes go

servers:
  git:
    command: [mcp-server-git, --repository, "${context.repo}"]
    tools: [git_diff_staged, git_log, git_add, git_commit]
    trust_hints: true    # so that what only reads counts as a read
  files:
    command: [mcp-server-filesystem, "${context.repo}"]
    tools: [write_file]

capabilities:      # the servers describe their tools; these entries add to that
  git.git_diff_staged: { with: &repo { repo_path: "${context.repo}" }, save: staged }
  git.git_log:         { with: *repo }
  git.git_add:         { with: *repo }
  git.git_commit:      { with: *repo, risk: irreversible }    # so it waits for approval

policy:
  - deny: action.risk != "read" && context.staged.contains("diff --git")
    reason: other changes are staged, and would be committed with the notes

goals:
  notes:
    steps:
      - { id: staged, do: git.git_diff_staged }
      - { id: log, do: git.git_log, with: { max_count: "${context.commits}" } }
      - id: write
        do: files.write_file
        with:
          path: ${context.repo}/RELEASE-${context.version}.md
          content: |
            # Release ${context.version}

            ${steps.log.split("\n").filter(line, line.startsWith("Message: "))
                .map(line, line.replace("Message:", "-", 1)).join("\n")}
      - { id: add, do: git.git_add, with: { files: ["RELEASE-${context.version}.md"] } }
      - { id: commit, do: git.git_commit, with: { message: "Add the notes for release ${context.version}" } }
