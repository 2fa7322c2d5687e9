#!/bin/sh
# Usage: tests/run_lua_file.sh KEEL NAME_test.lua
# Runs one file of the package tests/lua, on a copy that lacks the other test files.
set -eu

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R tests/lua "$copy/lua"
find "$copy/lua/tests" -name '*_test.lua' ! -name "$2" -delete
"$1" test "$copy/lua"
