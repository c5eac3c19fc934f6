#!/bin/sh
# The body of `make conformance`. Runs every check, and fails if any does.
set -u

for tool in mlir-opt-22 mlir-runner-22 FileCheck-22; do
  if ! command -v "$tool" >/dev/null; then
    echo "Skipping conformance: $tool is missing. On Debian, install it with"
    echo "  apt-get install mlir-22-tools libmlir-22-dev llvm-22 llvm-22-tools"
    exit 0
  fi
done

status=0
if [ -d "$SHARED/tools" ]; then
  report=$("$SHARED/tools/conformance")
  echo "$report"
  failed=$(echo "$report" | sed -n 's/^FAILED //p' | sort)
  expected=$(sed '/^#/d' "$(dirname "$0")/deliberate-differences.txt" | sort)
  if [ "$failed" != "$expected" ]; then
    echo "The failing cases are not those in tests/conformance/deliberate-differences.txt."
    status=1
  fi
  "$SHARED/tools/check-cases" "$SHARED"/cases/*.mlir || status=1
else
  echo "Skipping the upstream suites and the hard cases: $SHARED is missing."
fi
pytest --quiet -rs tests/conformance || status=1
exit $status
