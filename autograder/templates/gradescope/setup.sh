#!/usr/bin/env bash
# Installs pca-course beside source/, where a submission may read it.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
python=""
find_python() {
  for name in python3 python3.13 python3.12 python3.11; do
    if "$name" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      python="$name"
      return
    fi
  done
}
find_python
if [ -z "$python" ]; then
  apt-get update
  apt-get install -y python3-venv
  find_python
  [ -n "$python" ] || { apt-get install -y python3.11-venv; find_python; }
fi
"$python" -m venv "$source/../environment"
cd "$source/project"
../../environment/bin/python -m pip install --quiet -c constraints.txt .
