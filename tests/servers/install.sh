#!/bin/sh
# Installs the real servers and tools that the tests start, into .tools. Nothing else on the machine is changed.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
tools=$(cd "$here/../.." && pwd)/.tools
mkdir -p "$tools"

conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "The tests' servers come from conda-forge. Install micromamba, and run this again." >&2
    exit 1
}
packages="postgresql minio-server grpcurl etcd kubernetes-server kubernetes-client kubernetes-helm"
if ! { command -v mvn && java --version | grep -Eq '^\S+ (1[7-9]|[2-9][0-9])'; } >/dev/null 2>&1; then
    packages="$packages openjdk maven"
fi
rm -rf "$tools/conda"
# shellcheck disable=SC2086
"$conda" create --quiet --yes --prefix "$tools/conda" --override-channels --channel conda-forge $packages
PATH=$tools/conda/bin:$PATH

mvn --quiet --batch-mode --file "$here/kafka.pom.xml" dependency:copy-dependencies \
    -DoutputDirectory="$tools/kafka" -Dmaven.repo.local="$tools/maven"

# OpenSearch brings a Java of its own. conda-forge's build lacks the plugin for vectors, which Maven Central has.
opensearch=3.5.0
rm -rf "$tools/opensearch"
"$conda" create --quiet --yes --prefix "$tools/opensearch" --override-channels --channel conda-forge opensearch=$opensearch
mvn --quiet --batch-mode dependency:copy -Dartifact=org.opensearch.plugin:opensearch-knn:$opensearch.0:zip \
    -DoutputDirectory="$tools/opensearch" -Dmaven.repo.local="$tools/maven"
mkdir -p "$tools/opensearch/libexec/opensearch/plugins"
OPENSEARCH_JAVA_HOME=$tools/opensearch/lib/jvm "$tools/opensearch/libexec/opensearch/bin/opensearch-plugin" \
    install --silent --batch "file://$tools/opensearch/opensearch-knn-$opensearch.0.zip" 2>/dev/null

# conda-forge has no PgBouncer, and its Prometheus has no promtool. They come from Debian's packages, unless they
# are installed already.
if ! { command -v prometheus && command -v promtool && command -v pgbouncer; } >/dev/null; then
    command -v apt-get >/dev/null || {
        echo "Install PgBouncer, and Prometheus with promtool, and run this again." >&2
        exit 1
    }
    mkdir -p "$tools/apt/lists/partial" "$tools/apt/archives/partial" && cd "$tools/apt/archives"
    apt="-qq -o Dir::State::Lists=$tools/apt/lists -o Dir::Cache=$tools/apt -o APT::Sandbox::User=$(id -un)"
    # shellcheck disable=SC2086
    apt-get $apt update && apt-get $apt download prometheus
    # shellcheck disable=SC2086
    apt-get $apt download promtool 2>/dev/null || true # a package of its own only from Debian 13
    # This also fetches the libraries that PgBouncer needs and the machine lacks.
    # shellcheck disable=SC2086
    apt-get $apt -o Debug::NoLocking=true install --download-only --reinstall --no-install-recommends pgbouncer
    for package in ./*.deb; do dpkg --extract "$package" "$tools/debian"; done
    cd "$tools" && rm -r "$tools/apt"
fi
