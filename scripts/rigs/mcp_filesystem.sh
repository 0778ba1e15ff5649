#!/usr/bin/env bash
# The reference MCP filesystem server, which the tests of the MCP client call.
set -euo pipefail
rigs="${INQUEST_TEST_RIGS:-/opt/inquest-test-rigs}"
[ -x "$rigs/bin/mcp-server-filesystem" ] ||
  npm install --global --prefix "$rigs" --ignore-scripts --no-audit --no-fund \
    @modelcontextprotocol/server-filesystem@2026.8.31
