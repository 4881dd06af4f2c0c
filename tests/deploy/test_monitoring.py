"""The alerts and the dashboards, as the chart installs them."""

import json
import re
from pathlib import Path

import pytest
import yaml

from rushes_services.platform import metrics
from tests.deploy.charts import CHART, ROOT, render, run

pytestmark = pytest.mark.slow

RULES = CHART / "rules/alerts.yaml"
CASES = yaml.safe_load(Path(__file__).with_name("alerts.yaml").read_text())
DASHBOARDS = sorted(CHART.glob("dashboards/*.json"))


def alerts(rule_file):
    return {rule["alert"]: rule for group in rule_file["groups"] for rule in group["rules"]}


def installed(values=None):
    return render(values)["PrometheusRule"]["alerts"]["spec"]


def declared():
    return set(re.findall(r'"(rushes_\w+)"', Path(metrics.__file__).read_text()))


def promtool_case(alert, case, namespace="news"):
    ours = f'{{job="rushes", namespace="{namespace}", '
    labels = case.get("labels") and {"namespace": "news", **case["labels"]}
    expected = ", ".join(f'{name}="{value}"' for name, value in (labels or {}).items())
    return {
        "interval": "1m",
        "input_series": [{"series": name.replace("{", ours), "values": v} for name, v in case["series"].items()],
        "promql_expr_test": [
            {
                "expr": f'sum without (alertname, alertstate) (ALERTS{{alertname="{alert}", alertstate="firing"}})',
                "eval_time": f"{case['at']}m",
                "exp_samples": [{"labels": f"{{{expected}}}", "value": 1}] if labels else [],
            }
        ],
    }


def promtool_test(folder, alert, cases):
    rules = {"groups": [{"name": "one", "rules": [alerts(installed())[alert]]}]}  # Each rule is tried at every minute.
    (folder / "rules.yaml").write_text(yaml.safe_dump(rules))
    (folder / "cases.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": cases}))
    return run("promtool", "test", "rules", folder / "cases.yaml").stdout


def test_the_rule_file_is_valid_as_it_stands():
    assert f"SUCCESS: {len(CASES)} rules found" in run("promtool", "check", "rules", "--lint-fatal", RULES).stdout


@pytest.mark.parametrize("alert", alerts(yaml.safe_load(RULES.read_text())))
def test_an_alert_fires_when_it_should_and_not_on_a_near_miss(alert, tmp_path):
    fires, quiet = CASES[alert]["fires"], CASES[alert]["quiet"]
    cases = [*(fires if isinstance(fires, list) else [fires]), quiet]
    assert "SUCCESS" in promtool_test(tmp_path, alert, [promtool_case(alert, case) for case in cases])


def test_trouble_in_another_namespace_raises_no_alert(tmp_path):
    elsewhere = CASES["RushesDeadLetters"]["fires"] | {"labels": None}
    assert "SUCCESS" in promtool_test(
        tmp_path, "RushesDeadLetters", [promtool_case("RushesDeadLetters", elsewhere, "sport")]
    )


def test_every_service_that_must_run_is_missed_when_it_does_not(calls):
    watched = re.findall(r'service="(\w+)"', alerts(installed())["RushesServiceDown"]["expr"])
    assert set(watched) == {"api", "events", "indexer"}.union(*calls.values())


def test_an_alert_can_be_left_out():
    kept = alerts(installed({"prometheusRule": {"without": ["RushesSearchSlow"]}}))
    assert set(CASES) - set(kept) == {"RushesSearchSlow"}


def test_the_dashboards_reach_grafana_unchanged():
    maps = [one for one in render()["ConfigMap"].values() if "grafana_dashboard" in one["metadata"]["labels"]]
    shipped = [json.loads(text) for one in maps for text in one["data"].values()]
    assert shipped == [json.loads(file.read_text()) for file in DASHBOARDS] != []


def test_the_dashboards_show_every_metric_and_no_query_names_another():
    def named(*files):
        found = re.findall(r"rushes_\w+", "".join(file.read_text() for file in files))
        return {re.sub(r"_(bucket|count|sum)$", "", name) for name in found}

    assert named(*DASHBOARDS) == declared() >= named(RULES)


def test_the_manual_explains_every_alert_and_metric():
    rows = re.findall(r"^\| `((?:Rushes|rushes_)\w+)`", (ROOT / "docs/operations.md").read_text(), re.MULTILINE)
    assert set(rows) == {*CASES, *declared()}
