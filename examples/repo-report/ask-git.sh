#!/bin/sh
# usage: ask-git.sh REPOSITORY QUESTION
set -eu

top=$(git -C "$1" rev-parse --show-toplevel)
cd "$top"
git rev-parse --quiet --verify HEAD >/dev/null || { echo "$top has no commits" >&2; exit 1; }

commonest() { sort | uniq -c | sort -k1,1nr -k2 | head -n 5; }
quoted() { printf '"%s"' "$(printf '%s' "$1" | sed 's/[\\"]/\\&/g')"; }

case $2 in
  head)
    branch=$(git branch --show-current)
    printf '{"name": %s, "branch": %s, "commits": %s, "first": "%s", "last": "%s"}\n' \
      "$(quoted "${top##*/}")" "$(quoted "${branch:-a detached HEAD}")" "$(git rev-list --count HEAD)" \
      "$(git log --max-parents=0 --format=%as | tail -n 1)" "$(git log -1 --format=%as)"
    ;;
  latest) git log -5 --format='  %h %as %s' ;;
  authors) git log --format=%aN | commonest ;;
  busiest) git -c core.quotePath=false log -1000 --name-only --format= | grep . | commonest ;;
  kinds) git -c core.quotePath=false ls-files | sed 's|.*/||; s|.*\.|*.|' | commonest ;;
  *) echo "there is no question '$2'" >&2; exit 1 ;;
esac
