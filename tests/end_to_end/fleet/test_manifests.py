"""What deploy/ says must agree with the product and with itself."""

import re
import tomllib
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.harness import missing_command

ROOT = Path(__file__).parents[3]
DEPLOY = ROOT / "deploy"


def scrape(stack):
    families = text_string_to_metric_families(httpx.get(f"{stack.url}/metrics").text)
    return {sample.name: sample.value for family in families for sample in family.samples}


def containers():
    """Kubernetes's, by component."""
    paths = (DEPLOY / "kubernetes").glob("*.yaml")
    found = [item for path in paths for item in yaml.safe_load_all(path.read_text())]
    pods = [item["spec"]["template"] for item in found if "template" in item.get("spec", {})]
    return {
        pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod["spec"]["containers"][0]
        for pod in pods
        if "metadata" in pod
    }


def test_metrics_follow_the_work(project):
    before = scrape(project.stack)
    events = [missing_command(f"run-{n}", id=f"step-{n}") for n in range(3)]
    project.publish(*events)
    project.publish(events[0])
    after = scrape(project.stack)
    names = ("events_total", "duplicates_total", "records_total", "promotions_total")
    gains = [
        after[f"thrice_{n}"] - before[f"thrice_{n}"] for n in (*names, "event_wait_seconds_count")
    ]
    assert gains == [3, 1, 3, 1, 4]
    assert (after["thrice_backlog_events"], after["thrice_lag_seconds"]) == (0, 0)


def test_alerts_and_scaling_use_metrics_that_exist(stack):
    text = (DEPLOY / "alerts.yml").read_text() + (DEPLOY / "kubernetes/worker.yaml").read_text()
    assert set(re.findall(r"thrice_\w+", text)) <= scrape(stack).keys()


def test_every_alert_has_its_remedy_in_the_manual():
    [group] = yaml.safe_load((DEPLOY / "alerts.yml").read_text())["groups"]
    documented = re.findall(r"`(Thrice\w+)`", (ROOT / "docs/operations.md").read_text())
    assert {rule["alert"] for rule in group["rules"]} == set(documented)


def test_kubernetes_runs_what_compose_does():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    shared = services["worker"]["environment"].keys()
    assert all(name in (DEPLOY / "kubernetes/role.patch.yaml").read_text() for name in shared)
    assert containers().keys() == services.keys()
    for name, container in containers().items():
        words = [word for word in container.get("args", ()) if "$" not in word]
        assert words == [word for word in services[name].get("command", ()) if "$" not in word]
        own = services[name]["environment"].keys() - shared
        assert {variable["name"] for variable in container.get("env", ())} == own
        limit = container["resources"]["limits"]["memory"]
        assert limit.lower().removesuffix("i") == services[name]["mem_limit"]


def test_the_image_is_tagged_with_this_release():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f":-thrice:{version}}}\n" in (DEPLOY / "compose.yaml").read_text()
    assert f"newTag: {version} " in (DEPLOY / "kubernetes/kustomization.yaml").read_text()
