#!/usr/bin/env bash
# GitHub's OpenAPI description, against which the fake GitHub's requests and replies are validated.
set -euo pipefail
target="${INQUEST_TEST_RIGS:-/opt/inquest-test-rigs}/share/api.github.com.json"
[ -s "$target" ] && exit
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
npm pack --silent --pack-destination "$folder" @octokit/openapi@24.0.0 >/dev/null
tar -xzf "$folder"/*.tgz -C "$folder" package/generated/api.github.com.json
mkdir -p "$(dirname "$target")"
mv "$folder/package/generated/api.github.com.json" "$target"
