"""The chart, against the topology table and the settings that it must agree with."""

import tomllib
from pathlib import Path

import pytest
import yaml

from deploy import sync_services as sync
from rushes.types.detectors import Kind
from rushes_services.pipeline.stages import SERVICES, STAGES, Topics, lanes_of
from rushes_services.platform.settings import load
from tests.deploy.charts import ALL_ON, CHART, ROOT, render, run
from tests.receivers import SECRET

pytestmark = pytest.mark.slow

SECRETS = {
    "rushes-catalog": {"url": "postgresql://rushes:pa$(SERVICE)@db/rushes"},
    "rushes-catalog-authority": {"ca.crt": "the catalog's authority"},
    "rushes-tokens": {"service": f"{'s' * 16},{'t' * 16}", "admin": "a" * 16, "metrics": "m" * 16},
    "rushes-s3": {"access-key-id": "the id", "secret-access-key": "the key"},
    "rushes-tls": {"tls.crt": "our certificate", "tls.key": "our key", "ca.crt": "our authority"},
    "rushes-kafka-user": {"username": "the user", "password": "the password"},
    "rushes-kafka-authority": {"ca.crt": "Kafka's authority"},
    "rushes-kafka-certificate": {"tls.crt": "a client's certificate", "tls.key": "a client's key"},
    "sign-on": {"client-secret": "the-clients-secret"},
    "collector": {"authorization": "Bearer of-the-collector"},
    "company": {"ca.crt": "a certificate"},
    "rushes-europeana": {"key": "europeanas-key"},
    "rushes-webhooks": {"mam": SECRET},
}


@pytest.fixture
def settings_in(tmp_path, settings_from):
    """The settings that a pod would start with."""

    def settings_in(release, name):
        for path, text in release.files(name, SECRETS).items():
            file = Path(f"{tmp_path}{path}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        variables = release.environment(name, SECRETS)
        return settings_from({key: value.replace("/etc/", f"{tmp_path}/etc/") for key, value in variables.items()})

    return settings_in


def selected(release, selector):
    return {name for name, pod in release.pods.items() if selector.items() <= pod["metadata"]["labels"].items()}


def test_helm_finds_no_fault():
    assert "0 chart(s) failed" in run("helm", "lint", "--strict", CHART, "--values", ALL_ON).stdout


def test_the_chart_has_the_programs_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert render().container("api")["image"] == f"rushes:{version}-cpu"


def test_the_plain_manifests_are_the_charts(tmp_path):
    run("sh", ROOT / "deploy/render.sh", tmp_path)
    fresh, kept = ({file.name: file.read_text() for file in one.iterdir()} for one in (tmp_path, ROOT / "deploy/k8s"))
    assert kept == fresh, "Run `make manifests`."


def test_the_chart_and_the_compose_file_follow_the_stage_table():
    values, compose = sync.VALUES.read_text(), sync.COMPOSE.read_text()
    fresh = sync.synced_values(values), sync.stages_by_service(), sync.synced_compose(compose)
    assert fresh == (values, sync.STAGES.read_text(), compose), "Run `make manifests`."


def test_every_service_has_a_deployment_that_runs_it():
    release = render()
    assert set(release["Deployment"]) == set(SERVICES)
    for name, deployment in release["Deployment"].items():
        assert deployment["metadata"]["name"] == f"tv-rushes-{name}"
        assert release.container(name)["args"] == ["serve", "--target", name]
    assert release.container("prepare")["args"] == ["prepare"]


def test_the_test_values_turn_on_every_template():
    printed = run("helm", "template", CHART, "--values", ALL_ON).stdout
    silent = {file.name for file in CHART.glob("templates/*.yaml") if f"/templates/{file.name}\n" not in printed}
    assert silent == {"refusals.yaml"}


def test_parts_that_are_off_leave_nothing_behind():
    off = {"networkPolicies": {"enabled": False}, "disruptionBudgets": {"enabled": False}}
    release = render(off, all_on=False)
    assert release.kinds == {"ConfigMap", "Deployment", "Job", "Service", "ServiceAccount"}
    assert set(release["ConfigMap"]) == {"environment", "settings"}


def test_the_topologys_gpu_stages_and_no_others_get_a_gpu(settings_in):
    release, on_gpu = render(), {stage.name for stage in STAGES if stage.pool == "gpu"}
    for name, pod in release.pods.items():
        container, spec = release.container(name), pod["spec"]
        got = (
            container["resources"]["limits"].get("nvidia.com/gpu"),
            container["image"].rpartition("-")[2],
            settings_in(release, name).device,
            spec["nodeSelector"],
            [toleration["key"] for toleration in spec.get("tolerations", ())],
        )
        gpu = (1, "gpu", "cuda", {"nvidia.com/gpu.present": "true"}, ["nvidia.com/gpu"])
        assert got == (gpu if name in on_gpu else (None, "cpu", "cpu", {"pool": "general"}, []))


def test_one_value_fits_the_chart_to_a_cluster_with_no_gpu():
    assert "gpu" not in str(render({"services": {"dcnn": {"pool": "cpu"}, "agsda": {"pool": "cpu"}}}).pods)


@pytest.mark.parametrize("name", [*SERVICES, "prepare"])
def test_a_pod_starts_with_the_settings_in_the_values(name, settings_in):
    settings = settings_in(render(), name)
    kafka, tls = settings.kafka, settings.tls
    assert settings.catalog.get_secret_value() == "postgresql://rushes:pa$(SERVICE)@db/rushes"
    assert (settings.blobs, settings.index) == ("s3://rushes/blobs", "s3://rushes/index")
    assert (settings.s3.access_key_id, settings.s3.secret_access_key.get_secret_value()) == ("the id", "the key")
    assert (kafka.prefix, kafka.tls, kafka.sasl_mechanism) == ("newsroom", True, "SCRAM-SHA-512")
    assert (kafka.username, kafka.password.get_secret_value()) == ("the user", "the password")
    assert [file.read_text() for file in (kafka.ca_file, kafka.cert_file, kafka.key_file)] == [
        "Kafka's authority",
        "a client's certificate",
        "a client's key",
    ]
    assert [file.read_text() for _, file in tls] == ["our certificate", "our key", "our authority"]
    assert {role: "".join(token.get_secret_value()[0] for token in tokens) for role, tokens in settings.tokens} == {
        "reader": "m",
        "editor": "",
        "admin": "a",
        "service": "st",
    }
    assert (settings.limits.uploads, settings.limits.upload_size, settings.chunk_seconds) == (32, 2 * 2**40, 60)
    assert repr((kafka.replication, kafka.options)) == "(3, {'client.rack': 'east', 'socket.timeout.ms': 30000})"


def test_only_the_api_is_given_europeanas_key(settings_in):
    release = render()
    keys = {name: settings_in(release, name).providers.europeana_key.get_secret_value() for name in release.pods}
    assert {name: key for name, key in keys.items() if key} == {"api": "europeanas-key"}


def test_only_the_api_is_given_the_secrets_of_the_sign_on_provider_and_the_log_collector(settings_in):
    oidc = {"issuer": "https://login.example", "client_id": "rushes", "editors": ["news", "archive"]}
    rules = {"legal": {"folder": "/media/legal", "restrict_to": ["legal"]}}
    secrets = {"signOn": "sign-on", "auditCollector": "collector", "companyAuthority": "company"}
    settings = {"oidc": oidc, "rules": rules, "audit": {"url": "https://logs.example"}}
    release = render({"secrets": secrets, "settings": settings})
    api, decode = settings_in(release, "api"), settings_in(release, "decode")
    assert api.oidc.client_secret.get_secret_value() == "the-clients-secret"
    assert api.audit.authorization.get_secret_value() == "Bearer of-the-collector"
    assert (api.oidc.editors, api.rules["legal"].restrict_to) == (("news", "archive"), ("legal",))
    assert api.oidc.ca_file.name == api.audit.ca_file.name == "ca.crt"
    assert decode.oidc.client_secret.get_secret_value() == decode.audit.authorization.get_secret_value() == ""


def test_only_the_api_is_given_the_webhooks_secrets(settings_in):
    release = render()
    assert [name for name in release.pods if "/etc/rushes/webhooks" in release.mounts(name)] == ["api"]
    assert str(settings_in(release, "api").webhooks["mam"].secret_file) == "/etc/rushes/webhooks/mam"


def test_each_scheduled_backup_goes_to_a_prefix_of_its_own():
    pod = render()["CronJob"]["backup"]["spec"]["jobTemplate"]["spec"]["template"]
    (container,) = pod["spec"]["containers"]
    assert container["args"] == ["backup", "s3://backups/rushes/$(POD_NAME)"]
    assert {"POD_NAME", "RUSHES_CATALOG"} <= {variable["name"] for variable in container["env"]}


def test_the_defaults_load_too(settings_in):
    settings = settings_in(render(all_on=False), "api")
    assert (settings.kafka.sasl_mechanism, settings.kafka.tls, settings.tls.cert_file) == (None, False, None)
    assert [token.get_secret_value()[0] for token in settings.tokens.service] == ["s", "t"]


def test_the_catalogs_authority_is_where_libpq_is_told_to_look():
    variables = render().environment("api", SECRETS)
    assert render().files("api", SECRETS)[variables["PGSSLROOTCERT"]] == "the catalog's authority"


def test_text_in_the_values_stays_text(settings_in):
    odd = "/media/a \"b\" #c {{ d }} $(SERVICE) 'é'"
    values = {"media": {"volumes": [{"claim": "123", "path": odd, "watch": True}]}, "kafka": {"prefix": "true"}}
    release = render(values | {"settings": {"http_hosts": [odd]}})
    settings = settings_in(release, "api")
    assert (settings.watch.folders, settings.http_hosts[0], settings.kafka.prefix) == ((Path(odd),), odd, "true")
    assert release.mounts("api")[odd]["persistentVolumeClaim"]["claimName"] == "123"


def test_a_service_finds_each_that_it_calls_at_a_headless_service(calls, settings_in):
    release = render()
    for name in SERVICES:
        peers = {peer: address for peer, address in settings_in(release, name).peers if address}
        assert set(peers) == calls[name]
        for peer, address in peers.items():
            service = release["Service"][peer]
            assert address == f"{service['metadata']['name']}.news.svc:{service['spec']['ports'][0]['port']}"
            assert service["spec"]["clusterIP"] == "None"


def test_selectors_pick_their_own_pods_and_no_others():
    release = render({"pods": {"labels": {"app.kubernetes.io/component": "api"}}})
    for name, service in release["Service"].items():
        assert selected(release, service["spec"]["selector"]) == {"recorder" if name == "feeds" else name}
    for name, budget in release["PodDisruptionBudget"].items():
        assert selected(release, budget["spec"]["selector"]["matchLabels"]) == {name}
    assert set(release["PodDisruptionBudget"]) == set(SERVICES) - {"indexer"}


def test_the_network_lets_in_only_a_services_callers(calls):
    release = render()
    for name in SERVICES:
        policy = release["NetworkPolicy"][name]["spec"]
        peers = [peer for rule in policy["ingress"] if {"port": 50051} in rule["ports"] for peer in rule["from"]]
        assert selected(release, policy["podSelector"]["matchLabels"]) == {name}
        if name == "api":
            assert peers == yaml.safe_load(ALL_ON.read_text())["networkPolicies"]["clients"]
        else:
            let_in = {pod for peer in peers for pod in selected(release, peer["podSelector"]["matchLabels"])}
            assert let_in == {caller for caller in SERVICES if name in calls[caller]}


def test_an_empty_list_of_peers_lets_in_nobody():
    release = render({"networkPolicies": {"clients": [], "scrapers": []}}, all_on=False)
    assert not release["NetworkPolicy"]["api"]["spec"]["ingress"]


@pytest.mark.parametrize(("all_on", "scheme"), [(True, "HTTPS"), (False, "HTTP")])
def test_probes_ask_where_the_server_listens(all_on, scheme, settings_in):
    release = render(all_on=all_on)
    for name in SERVICES:
        container, settings = release.container(name), settings_in(release, name)
        ports = {port["name"]: f"0.0.0.0:{port['containerPort']}" for port in container["ports"]}
        assert ports == {"grpc": settings.grpc, "http": settings.http}
        for probe, path in (("startup", "/healthz"), ("liveness", "/healthz"), ("readiness", "/readyz")):
            assert container[f"{probe}Probe"]["httpGet"] == {"path": path, "port": "http", "scheme": scheme}


def test_a_pod_can_write_only_to_its_scratch_folders(settings_in):
    release = render()
    for name, pod in release.pods.items():
        writable = {path for path, mount in release.mounts(name).items() if not mount.get("readOnly")}
        assert writable == {"/tmp", str(settings_in(release, name).data)}
        assert release.container(name)["securityContext"]["readOnlyRootFilesystem"]
        assert pod["spec"]["enableServiceLinks"] is pod["spec"]["automountServiceAccountToken"] is False


def test_media_is_mounted_where_it_is_read(settings_in):
    release = render()
    settings = settings_in(release, "api")
    assert settings.media_folders == ("s3://archive/masters", "/media/library")
    assert settings.watch.folders == (Path("/media/incoming"),)
    for path in ("/media/library", "/media/incoming"):
        assert {name for name in release.pods if path in release.mounts(name)} == {
            "api",
            "decode",
            "proxy",
            "recorder",
            "speech",
        }


@pytest.mark.parametrize("offline", [True, False])
def test_the_model_cache_is_read_only_exactly_when_offline(offline):
    release = render({"model": {"offline": offline}})
    variables = release.environment("dcnn", SECRETS)
    caches = {name: mount for name in release.pods if (mount := release.mounts(name).get(variables["HF_HUB_CACHE"]))}
    assert set(caches) == {"agsda", "dcnn", "mapper", "speech", "structure"}
    assert variables["HF_HUB_OFFLINE"] == str(int(offline))
    for mount in caches.values():
        assert mount["persistentVolumeClaim"] == {"claimName": "rushes-models", "readOnly": offline}
        assert mount["readOnly"] is offline


def test_an_upgrade_stops_the_indexer_before_it_starts_another():
    spec = render()["Deployment"]["indexer"]["spec"]
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})


def test_only_the_recorder_is_given_the_channels_and_only_their_senders_reach_it(monkeypatch):
    senders = [{"ipBlock": {"cidr": "10.20.0.0/24"}}]
    studio = {"url": "srt://0.0.0.0:9000", "listen": True, "port": 9000, "protocol": "UDP"}
    channels = {"studio-1": studio, "news": {"always_on": True, "hosts": ["a.example", "b.example"]}}
    release = render({"channels": channels, "secrets": {"channels": "feeds"}, "networkPolicies": {"senders": senders}})

    def variables(name):
        (container,) = release["Deployment"][name]["spec"]["template"]["spec"]["containers"]
        return [each for each in container["env"] if each["name"].startswith("RUSHES_CHANNELS")]

    assert [name for name in release["Deployment"] if variables(name)] == ["recorder"]
    for variable in variables("recorder"):
        from_secret = variable.get("valueFrom") == {"secretKeyRef": {"name": "feeds", "key": "news"}}
        monkeypatch.setenv(variable["name"], "rtmp://a.example/key" if from_secret else variable["value"])
    news, studio = (load({}).channels[name] for name in ("news", "studio-1"))
    assert (news.always_on, news.hosts, studio.listen) == (True, ("a.example", "b.example"), True)
    assert [(port["port"], port["protocol"]) for port in release["Service"]["feeds"]["spec"]["ports"]] == [
        (9000, "UDP")
    ]
    rule = {"ports": [{"port": 9000, "protocol": "UDP"}], "from": senders}
    assert rule in release["NetworkPolicy"]["recorder"]["spec"]["ingress"]


def test_keda_watches_each_lane_of_every_stage_that_can_scale():
    release = render()
    assert set(release["ScaledObject"]) == {stage.name for stage in STAGES if not stage.host} - {"indexer"}
    for stage in (stage for stage in STAGES if stage.name in release["ScaledObject"]):
        spec, deployment = release["ScaledObject"][stage.name]["spec"], release["Deployment"][stage.name]
        triggers = [trigger["metadata"] for trigger in spec["triggers"]]
        own = [stage, *(other for other in STAGES if other.host == stage.name)]
        assert [one["topic"] for one in triggers] == [
            Topics("newsroom").tasks(s, lane) for s in own for lane in lanes_of(s)
        ] + [Topics("newsroom").job_parts(Kind.EVENT)] * (stage.name == "events")
        assert len({trigger["name"] for trigger in spec["triggers"]}) == len(triggers)
        assert all(one["consumerGroup"] == one["topic"] and one["offsetResetPolicy"] == "earliest" for one in triggers)
        assert "scaleToZeroOnInvalidOffset" not in str(triggers), "A stage with no offsets would never be woken."
        assert spec["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
        assert "replicas" not in deployment["spec"], "An upgrade would undo KEDA's work."


def test_with_opensearch_every_pod_can_reach_it_and_the_indexer_scales(settings_in):
    secrets = {f"opensearch{kind}": f"rushes-kafka-{kind.lower()}" for kind in ("User", "Authority", "Certificate")}
    opensearch = {"hosts": ["https://a:9200", "https://b:9200"], "shards": 24, "replicas": 2}
    scaling = {"min": 1, "max": 4, "fresh": 32, "backfill": 256}
    release = render({"opensearch": opensearch, "secrets": secrets, "services": {"indexer": {"scaling": scaling}}})
    for name in ("api", "indexer", "events"):
        given = settings_in(release, name).opensearch
        assert (list(given.hosts), given.shards, given.replicas) == (opensearch["hosts"], 24, 2)
        assert (given.username, given.password.get_secret_value()) == ("the user", "the password")
        assert (given.ca_file.read_text(), given.key_file.read_text()) == ("Kafka's authority", "a client's key")
    topics = [trigger["metadata"]["topic"] for trigger in release["ScaledObject"]["indexer"]["spec"]["triggers"]]
    assert Topics("newsroom").job_parts(Kind.CONCEPT) in topics
    assert release["Deployment"]["indexer"]["spec"]["strategy"]["type"] == "RollingUpdate"
    assert "indexer" in release["PodDisruptionBudget"]


def test_keda_has_the_pods_credentials_for_kafka():
    release = render()
    authentication = release["TriggerAuthentication"]["kafka"]
    assert {
        one["parameter"]: SECRETS[one["name"]][one["key"]] for one in authentication["spec"]["secretTargetRef"]
    } == {
        "username": "the user",
        "password": "the password",
        "ca": "Kafka's authority",
        "cert": "a client's certificate",
        "key": "a client's key",
    }
    for trigger in release["ScaledObject"]["dcnn"]["spec"]["triggers"]:
        assert trigger["authenticationRef"]["name"] == authentication["metadata"]["name"]
        assert (trigger["metadata"]["sasl"], trigger["metadata"]["tls"]) == ("scram_sha512", "enable")


def test_keda_needs_no_credentials_for_a_plain_kafka_and_may_stop_a_stage_that_answers_no_query():
    release = render({"keda": {"enabled": True}, "services": {"structure": {"scaling": {"min": 0}}}}, all_on=False)
    assert "authentication" not in str(release.resources).lower()
    assert release["ScaledObject"]["structure"]["spec"]["minReplicaCount"] == 0


def test_prometheus_scrapes_every_service_with_a_token_that_they_know(settings_in):
    release = render()
    monitor = release["ServiceMonitor"]["metrics"]["spec"]
    (endpoint,) = monitor["endpoints"]
    credentials = endpoint["authorization"]["credentials"]
    for name in SERVICES:
        service = release["Service"][name]
        assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        assert endpoint["port"] in [port["name"] for port in service["spec"]["ports"]]
        known = [token.get_secret_value() for token in settings_in(release, name).tokens.reader]
        assert SECRETS[credentials["name"]][credentials["key"]] in known


def test_the_token_for_metrics_joins_those_of_the_readers():
    secrets = SECRETS | {"rushes-tokens": SECRETS["rushes-tokens"] | {"reader": "first,second"}}
    assert render().environment("api", secrets)["RUSHES_TOKENS_READER"] == f"first,second,{'m' * 16}"


@pytest.mark.parametrize("given", [["a.example", "b.example"], "a.example, b.example"])
def test_the_api_answers_http_by_its_name_in_the_cluster_and_by_those_given(given, settings_in):
    settings = settings_in(render({"settings": {"http_hosts": given}}), "api")
    assert settings.http_hosts == ("a.example", "b.example", "tv-rushes-api.news.svc")


def test_a_new_service_is_one_more_entry():
    scaling = {"min": 0, "max": 2, "fresh": 1, "backfill": 9}
    entry = {"is": ["stage"], "calls": ["mapper"], "pool": "gpu", "replicas": 1, "scaling": scaling}
    release = render({"services": {"speech": entry}})
    for kind in ("Deployment", "Service", "ScaledObject", "PodDisruptionBudget", "NetworkPolicy"):
        assert "speech" in release[kind]
    assert "speech" in str(release["NetworkPolicy"]["mapper"])


@pytest.mark.parametrize("change", [{"s3": {"region": "eu-west-2"}}, {"settings": {"log_level": "debug"}}])
def test_a_new_setting_restarts_every_pod_and_names_a_new_job(change):
    before, after = render(), render(change)
    assert all(pod != after.pods[name] for name, pod in before.pods.items())
    assert before["Job"]["prepare"]["metadata"]["name"] != after["Job"]["prepare"]["metadata"]["name"]


def test_the_longest_release_name_leaves_names_short_enough():
    assert max(len(one["metadata"]["name"]) for one in render(release="x" * 53).resources) <= 63
