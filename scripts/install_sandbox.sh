#!/usr/bin/env bash
# Installs bubblewrap when this machine has no sandbox. Without one Inquest still investigates, so this never fails.
set -u
if command -v bwrap >/dev/null || docker info >/dev/null 2>&1; then
  exit 0
fi
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
echo "There is no sandbox on this machine. Installing bubblewrap${sudo:+ with sudo}."
if command -v apt-get >/dev/null; then
  $sudo apt-get update -qq && $sudo apt-get install -y -qq bubblewrap
elif command -v dnf >/dev/null; then
  $sudo dnf install -y -q bubblewrap
elif command -v pacman >/dev/null; then
  $sudo pacman -S --noconfirm bubblewrap
else
  false
fi || echo "Could not install it. Install bubblewrap or start Docker; until then, no patch is proposed."
