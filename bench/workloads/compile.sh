#!/usr/bin/env bash
# Usage: compile.sh COMPILER SECONDS
# Compiles ordinary C++ again and again, until that much time has passed.
set -eu
while ((SECONDS < $2)); do
	"$1" -O2 -c -o /dev/null "$(dirname "$0")/words.cc"
done
