"""Helm against a real API server. There are no nodes and no controllers, so no pod runs."""

import json
import os
import secrets
import subprocess

import pytest
import yaml

from rushes_services.pipeline.stages import SERVICES
from tests.deploy.charts import ALL_ON, CHART, ROOT, Release, render, run
from tests.servers.processes import Daemon, free_port, tool

pytestmark = pytest.mark.slow

# The server stores these kinds as they come. Their operators' own schemas are not checked.
CUSTOM_KINDS = {
    "ScaledObject": "keda.sh/v1alpha1",
    "TriggerAuthentication": "keda.sh/v1alpha1",
    "ServiceMonitor": "monitoring.coreos.com/v1",
    "PrometheusRule": "monitoring.coreos.com/v1",
}


class Etcd(Daemon):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def command(self):
        return [
            tool("etcd"),
            "--unsafe-no-fsync",
            f"--listen-client-urls={self.url}",
            f"--advertise-client-urls={self.url}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
        ]

    def answers(self):
        return "ready to serve client requests" in (self.folder / "log").read_text()


class Kubernetes(Daemon):
    def __init__(self, folder, etcd):
        super().__init__(folder)
        self._etcd, token = etcd, secrets.token_hex(16)
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        run("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", folder / "accounts.key")
        server = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": "apiserver.crt"}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "config").write_text(yaml.safe_dump(config))
        # Nothing of the user's own, so that no other cluster can be reached.
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": str(folder / "config")}

    def command(self):
        return [
            tool("kube-apiserver"),
            f"--etcd-servers={self._etcd.url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=rushes-tests",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--endpoint-reconciler-type=none",
        ]

    def answers(self):
        ask = [tool("kubectl"), "get", "--raw=/readyz"]
        return subprocess.run(ask, env=self._environment, capture_output=True).returncode == 0

    def __call__(self, *command, given=(), status=0):
        """Runs helm or kubectl, with `given` resources on its standard input."""
        return run(*command, input=yaml.safe_dump_all(given), status=status, env=self._environment)

    def create_restricted(self, namespace):
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        resource = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}}
        self("kubectl", "create", "--filename=-", given=[resource])

    def held(self, namespace, kinds):
        listed = self("kubectl", "get", ",".join(kinds), "-n", namespace, "-l", "app.kubernetes.io/name", "-o", "json")
        return Release(json.loads(listed.stdout)["items"])


def definition(kind, api_version):
    (group, version), plural = api_version.split("/"), f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Etcd(tmp_path_factory.mktemp("etcd")) as etcd, Kubernetes(tmp_path_factory.mktemp("api"), etcd) as cluster:
        cluster("kubectl", "create", "--filename=-", given=[definition(*one) for one in CUSTOM_KINDS.items()])
        cluster("kubectl", "wait", "--for=condition=Established", "customresourcedefinitions", "--all")
        yield cluster


def names(release):
    return {(kind, name) for kind in release.kinds for name in release[kind]}


def test_the_chart_installs_upgrades_rolls_back_and_uninstalls(cluster):
    kinds = render().kinds
    cluster.create_restricted("news")

    def helm(*arguments):
        done = cluster("helm", "--namespace=news", *arguments)
        assert "warn" not in done.stderr.lower()
        return cluster.held("news", kinds)

    def jobs(release):
        return [one["metadata"]["name"].rpartition("-")[0] for one in release.resources if one["kind"] == "Job"]

    first = helm("install", "tv", CHART, "--values", ALL_ON)
    assert names(first) == names(render())
    assert jobs(first) == ["tv-rushes-prepare-1"]

    cluster("kubectl", "--namespace=news", "scale", "deployment/tv-rushes-decode", "--replicas=7")  # as KEDA would
    second = helm("upgrade", "tv", CHART, "--values", ALL_ON, "--set=image.tag=next,services.api.replicas=3")
    assert {second.container(name)["image"] for name in second.pods} == {"rushes:next-cpu", "rushes:next-gpu"}
    assert [second["Deployment"][name]["spec"]["replicas"] for name in ("api", "decode")] == [3, 7]
    assert jobs(second) == ["tv-rushes-prepare-2"]

    assert helm("rollback", "tv", "1").container("api") == first.container("api")
    assert helm("uninstall", "tv").resources == []


def test_the_optional_parts_can_be_turned_on_and_off_later(cluster):
    cluster.create_restricted("sport")
    for all_on in (False, True, False):
        values = ["--values", ALL_ON] * all_on
        cluster("helm", "--namespace=sport", "upgrade", "--install", "--reset-values", "tv", CHART, *values)
        assert names(cluster.held("sport", render().kinds)) == names(render(all_on=all_on))


def test_restricted_pod_security_admits_every_pod(cluster):
    cluster.create_restricted("drama")
    release = render({"pools": {"gpu": {"runtimeClassName": ""}}})
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "tv-rushes-pods"}}
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": pod["metadata"] | {"name": name}, "spec": pod["spec"]}
        for name, pod in release.pods.items()
    ]
    create = ("kubectl", "--namespace=drama", "create", "--filename=-")
    assert cluster(*create, given=[account, *pods]).stdout.count("pod/") == len(SERVICES) + 1

    del pods[0]["spec"]["securityContext"]
    assert 'violates PodSecurity "restricted' in cluster(*create, given=pods[:1], status=1).stderr


def test_the_plain_manifests_apply(cluster):
    cluster.create_restricted("rushes")
    cluster("kubectl", "apply", "--warnings-as-errors", "--filename", ROOT / "deploy/k8s")
    assert set(cluster.held("rushes", ["Deployment"])["Deployment"]) == set(SERVICES)
