#!/usr/bin/env bash
# A Debian file system with Python, which the Docker tests import as their base image instead of pulling one.
set -euo pipefail
archive="${INQUEST_TEST_RIGS:?name the folder to install into}/sandbox-image.tar"
[ -f "$archive" ] && exit 0
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$root" >/dev/null
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*_* "$root"/usr/share/{doc,locale,man}/*
tar -C "$root" -cf "$archive.partial" .
mv "$archive.partial" "$archive"
