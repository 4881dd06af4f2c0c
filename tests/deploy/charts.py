"""Renders the chart, and works out what a container would be given."""

import json
import math
import re
import subprocess
from functools import cache
from pathlib import Path

import yaml

from tests.servers.processes import tool

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts/rushes"
ALL_ON = CHART / "ci/test-values.yaml"


def run(name, *arguments, status=0, **options):
    done = subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@cache
def _template(values, all_on, release, status):
    files = ["--values", ALL_ON] * all_on + ["--values", "-"]
    return run("helm", "template", release, CHART, "--namespace", "news", *files, input=values, status=status)


def render(values=None, *, all_on=True, release="tv"):
    printed = _template(json.dumps(values or {}), all_on, release, 0).stdout
    return Release([one for one in yaml.load_all(printed, yaml.CSafeLoader) if one])


def refusal(values):
    return _template(json.dumps(values), True, "tv", 1).stderr


def component(resource):
    return resource["metadata"]["labels"]["app.kubernetes.io/component"]


class Release:
    def __init__(self, resources):
        self.resources = resources
        self.kinds = {one["kind"] for one in resources}

    def __getitem__(self, kind):
        """The resources of one kind, by component."""
        return {component(one): one for one in self.resources if one["kind"] == kind}

    @property
    def pods(self):
        return {name: one["spec"]["template"] for name, one in (self["Deployment"] | self["Job"]).items()}

    def container(self, name):
        (container,) = self.pods[name]["spec"]["containers"]
        return container

    def config_map(self, name):
        (data,) = (one["data"] for one in self["ConfigMap"].values() if one["metadata"]["name"] == name)
        return data

    def mounts(self, name):
        """Each mount, with its volume, by path."""
        volumes = {volume["name"]: volume for volume in self.pods[name]["spec"]["volumes"]}
        return {mount["mountPath"]: mount | volumes[mount["name"]] for mount in self.container(name)["volumeMounts"]}

    def environment(self, name, secrets):
        """By the kubelet's rules."""
        container, variables = self.container(name), {}
        for source in container["envFrom"]:
            variables |= self.config_map(source["configMapRef"]["name"])
        for variable in container["env"]:
            if "value" in variable:
                expanded = re.sub(r"\$\((\w+)\)", lambda used: variables.get(used[1], used[0]), variable["value"])
                variables[variable["name"]] = expanded
                continue
            if field := variable["valueFrom"].get("resourceFieldRef"):
                assert field == {"resource": "requests.cpu", "divisor": "1"}
                request = str(container["resources"]["requests"]["cpu"])
                variables[variable["name"]] = str(math.ceil(float(request.replace("m", "e-3"))))
                continue
            wanted = variable["valueFrom"]["secretKeyRef"]
            if wanted["key"] in secrets[wanted["name"]] or not wanted.get("optional"):
                variables[variable["name"]] = secrets[wanted["name"]][wanted["key"]]
        return variables

    def files(self, name, secrets):
        """The text of every file that comes from a Secret or a ConfigMap, by path."""
        files = {}
        for folder, mount in self.mounts(name).items():
            if "secret" in mount:
                files |= {f"{folder}/{key}": text for key, text in secrets[mount["secret"]["secretName"]].items()}
            if "configMap" in mount:
                files |= {f"{folder}/{key}": text for key, text in self.config_map(mount["configMap"]["name"]).items()}
        return files
