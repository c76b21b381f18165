#!/usr/bin/env bash
# What comes before a page's commands.
set -euxo pipefail

# A reader would start a server in a terminal of its own, and is not alarmed by a case that waits.
planwright() {
  if [ "$1" = serve ]; then
    "$BINARY" "$@" >listening &
    until [ -s listening ]; do kill -0 $! && sleep 0.1 || return; done
  else
    "$BINARY" "$@" || [ $? = 3 ]
  fi
}

# A reader also leaves a case time to follow one message before sending the next.
curl() {
  command curl --silent --show-error --fail-with-body --noproxy '*' "$@" && sleep 0.5
}
