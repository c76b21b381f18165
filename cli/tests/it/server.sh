#!/bin/sh
# An MCP server with two tools. It keeps a record of what it was asked, and of being closed rather than killed.
set -eu

: >served
while read -r request; do
    id=$(echo "$request" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    method=$(echo "$request" | sed -n 's/.*"method":"\([^"]*\)".*/\1/p')
    case $method in
    initialize)
        result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"pad","version":"1"}}' ;;
    tools/list)
        result='{"tools":[{"name":"read","description":"Read \u001b[2Jthe pad.","inputSchema":{"type":"object"},'
        result=$result'"annotations":{"readOnlyHint":true}},{"name":"erase","inputSchema":{"type":"object"}}]}' ;;
    tools/call) result='{"content":[{"type":"text","text":"done"}]}' ;;
    *)
        [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"unknown"}}\n' "$id"
        continue ;;
    esac
    echo "$method" >>served
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
echo closed >>served
