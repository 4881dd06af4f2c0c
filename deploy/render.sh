#!/bin/sh
# Renders the chart's defaults as plain manifests, into deploy/k8s or the folder named.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
into=${1:-$root/deploy/k8s}
PATH=$root/.tools/conda/bin:$PATH
rendered=$(mktemp -d)
trap 'rm -r "$rendered"' EXIT

helm template rushes "$root/charts/rushes" --namespace rushes --output-dir "$rendered" >/dev/null
mkdir -p "$into"
rm -f "$into"/*.yaml
for file in "$rendered"/rushes/templates/*.yaml; do
    # Releases of Helm differ in the blank lines that they leave.
    sed '/^$/d' "$file" >"$into/${file##*/}"
done
