#!/usr/bin/env bash
# Installs pca-course beside source/, where a submission may read it.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
root="$(dirname "$source")"

if ! python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update
  apt-get install -y python3-venv
fi

is_suitable='import ensurepip, sys
sys.exit(sys.version_info < (3, 11) or sys.version_info.releaselevel != "final")'
python=""
for name in python3 python3.13 python3.12 python3.11; do
  if "$name" -c "$is_suitable" 2>/dev/null; then
    python="$name"
    break
  fi
done

cd "$source/project"
if [ -n "$python" ]; then
  "$python" -m venv "$root/environment"
else
  # Ubuntu 22.04 has Python 3.10, and only a release candidate of 3.11. uv fetches a newer one,
  # which must not go in root's home folder: a submission could not read it there.
  python3 -m venv "$root/installer"
  "$root/installer/bin/python" -m pip install --quiet -c constraints.txt uv
  UV_PYTHON_INSTALL_DIR="$root/python" "$root/installer/bin/uv" venv --seed --python 3.13 "$root/environment"
fi
"$root/environment/bin/python" -m pip install --quiet -c constraints.txt .
