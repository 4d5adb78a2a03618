"""A real kube-apiserver judges k8s/, with strict validation and Pod Security. No pod runs."""

import json
import os
import re
import secrets
import shutil
import subprocess
from base64 import b64decode
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import pytest
from harness import ROOT, Lark
from metered_farm import PARTS, PATIENCE_SECONDS, Servers, free_address, get, require, wait_for
from network_rules import lets_through
from pod_rehearsal import Rehearsal
from prometheus_server import Prometheus

INSTALL = (
    "micromamba create -p DIR -c conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 "
    "etcd=3.4.16 prometheus=2.34.0, and add DIR/bin to PATH"
)
COMPONENT = "app.kubernetes.io/component"
STRICT = ("--server-side", "--validate=strict", "--warnings-as-errors")


class Cluster(Servers):
    """An API server on loopback. kubectl is given a configuration that knows no other."""

    def start_servers(self) -> None:
        clients, peers, address = (
            f"{scheme}://{free_address()}" for scheme in ("http", "http", "https")
        )
        etcd = {
            "listen-client-urls": clients,
            "advertise-client-urls": clients,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        token = secrets.token_hex()
        (self.folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", self.folder / "signing", "2048"], check=True)
        server = {
            "etcd-servers": clients,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": address.rpartition(":")[2],
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "10.96.0.0/24",
            "cert-dir": "certificates",
            "token-auth-file": "tokens",
            "authorization-mode": "RBAC",
            "service-account-issuer": "lark-test",
            "service-account-key-file": "signing",
            "service-account-signing-key-file": "signing",
        }
        for program, options in (("etcd", etcd), ("kube-apiserver", server)):
            self.start(program, program, *(f"--{name}={value}" for name, value in options.items()))

        authority = str(self.folder / "certificates/apiserver.crt")
        config = {
            "clusters": [
                {"name": "it", "cluster": {"server": address, "certificate-authority": authority}}
            ],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
        (self.folder / "config").write_text(json.dumps(config))
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": self.folder,
            "KUBECONFIG": self.folder / "config",
        }
        wait_for(lambda: self.log("kube-apiserver") and not self.complaint("get", "--raw=/readyz"))

    def run(self, *command: object, text: str = "", **env: str) -> subprocess.CompletedProcess[str]:
        words = [str(word) for word in command]
        return subprocess.run(words, input=text, capture_output=True, text=True, env=self.env | env)

    def kubectl(self, *arguments: object, text: str = "") -> str:
        done = self.run("kubectl", *arguments, text=text)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def complaint(self, *arguments: object, text: str = "") -> str:
        done = self.run("kubectl", *arguments, text=text)
        return done.stderr if done.returncode != 0 else ""

    def refusal_of(self, text: str) -> str:
        return self.complaint("apply", *STRICT, "--dry-run=server", "-f", "-", text=text)

    def stored(self, kinds: str) -> list[dict]:
        found = json.loads(self.kubectl("get", kinds, "--all-namespaces", "--output=json"))["items"]
        return [one for one in found if one["metadata"]["namespace"].startswith("lark")]


@pytest.fixture(scope="module")
def cluster() -> Iterator[Cluster]:
    require(["kube-apiserver", "kubectl", "etcd"], INSTALL)
    with Cluster() as cluster:
        cluster.start_servers()
        cluster.kubectl("apply", *STRICT, "--kustomize", ROOT / "k8s")
        for namespace in ("lark", "lark-lean"):  # a controller's work, and there is none
            cluster.kubectl("create", "serviceaccount", "default", "--namespace", namespace)
        yield cluster


@pytest.fixture(scope="module")
def pods(cluster: Cluster) -> dict[str, dict]:
    """By component: the pods that controllers would make. Admission judges only these."""
    made = {}
    for owner in cluster.stored("deployments,statefulsets,cronjobs"):
        pod = owner["spec"].get("jobTemplate", owner)["spec"]["template"]
        pod["metadata"] |= {key: owner["metadata"][key] for key in ("name", "namespace")}
        for claim in owner["spec"].get("volumeClaimTemplates", []):
            name = claim["metadata"]["name"]
            pod["spec"]["volumes"].append(
                {"name": name, "persistentVolumeClaim": {"claimName": name}}
            )
        made[pod["metadata"]["labels"][COMPONENT]] = pod | {"apiVersion": "v1", "kind": "Pod"}
    return made


def test_every_pod_is_admitted(cluster: Cluster, pods: dict[str, dict]) -> None:
    assert {
        name: cluster.refusal_of(json.dumps(pod)) for name, pod in pods.items()
    } == dict.fromkeys(("redis", "coordinator", "agent-worker", "lean-worker", "client"), "")
    for pod in pods.values():
        (container,) = pod["spec"]["containers"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert {"cpu", "memory"} <= container["resources"]["limits"].keys()


def test_a_lean_worker_is_restricted_in_all_but_three_settings(
    cluster: Cluster, pods: dict[str, dict]
) -> None:
    pod = deepcopy(pods["lean-worker"])
    pod["metadata"]["namespace"] = "lark"
    assert 'violates PodSecurity "restricted' in cluster.refusal_of(json.dumps(pod))
    security = pod["spec"]["containers"][0]["securityContext"]
    assert (security.pop("procMount"), pod["spec"]["hostUsers"]) == ("Unmasked", False)
    security["seccompProfile"] = security["appArmorProfile"] = {"type": "RuntimeDefault"}
    assert cluster.refusal_of(json.dumps(pod)) == ""


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("readinessProbe:", "readynessProbe:", "readynessProbe"),
        ("schedule: 0 2 * * *", "schedule: 0 25 * * *", "spec.schedule"),
        ("maxReplicas: 32", "maxReplicas: 0", "spec.maxReplicas"),
        ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
        ("hostUsers: false", "hostUsers: true", "procMount"),
        ("cidr: 0.0.0.0/0", "cidr: 10.0.0.0/9", "except"),
    ],
)
def test_a_broken_manifest_is_rejected(
    cluster: Cluster, right: str, wrong: str, complaint: str
) -> None:
    objects = cluster.kubectl("kustomize", ROOT / "k8s").split("\n---\n")
    good = next(one for one in reversed(objects) if right in one)
    assert cluster.refusal_of(good) == ""
    assert complaint in cluster.refusal_of(good.replace(right, wrong))


@pytest.fixture(scope="module")
def _secrets(cluster: Cluster, module_lark: Lark) -> None:
    script, keys = ROOT / "k8s/secrets", cluster.folder / "my keys"
    assert "lark keygen" in cluster.run(script, keys).stderr
    assert module_lark.run("keygen", keys).status == 0
    printed = cluster.run(script, keys, LARK_API_KEY="a key").stdout
    assert cluster.run(script, keys, LARK_API_KEY="a key").stdout == printed
    cluster.kubectl("apply", *STRICT, "-f", "-", text=printed)


@pytest.mark.usefixtures("_secrets")
def test_the_script_makes_every_secret_that_a_pod_needs(
    cluster: Cluster, pods: dict[str, dict]
) -> None:
    for name, pod in pods.items():
        held = {
            secret["metadata"]["name"]: secret["data"]
            for secret in cluster.stored("secrets")
            if secret["metadata"]["namespace"] == pod["metadata"]["namespace"]
        }
        (container,) = pod["spec"]["containers"]
        for variable in container.get("env", []):
            source = variable["valueFrom"]["secretKeyRef"]
            assert b64decode(held[source["name"]][source["key"]])
        (mounted,) = (
            one["secret"]["secretName"] for one in pod["spec"]["volumes"] if "secret" in one
        )
        words = container.get("args") or [(ROOT / "k8s/redis.conf").read_text()]
        files = set(re.findall(r"/(?:keys|secrets)/(\S+)", " ".join(words)))
        assert files == held[mounted].keys() - {"password"}
        assert name != "lean-worker" or held.keys() == {"lean-key"}


def test_the_network_policies_allow_only_what_is_needed(
    cluster: Cluster, pods: dict[str, dict]
) -> None:
    policies = cluster.stored("networkpolicies")
    peers = {name: pod["metadata"] for name, pod in pods.items()}
    peers |= {name: {"namespace": name, "labels": {}} for name in ("monitoring", "internet")}
    peers["dns"] = {"namespace": "kube-system", "labels": {"k8s-app": "kube-dns"}}
    peers["stranger"] = {"namespace": "default", "labels": {COMPONENT: "lean-worker"}}
    allowed = {
        (source, target, port)
        for source in peers
        for target in peers
        for port in (53, 443, 6379, 7433, 9433)
        if (source in pods or target in pods)
        and lets_through(policies, "egress", peers[source], peers[target], port)
        and lets_through(policies, "ingress", peers[target], peers[source], port)
    }
    callers = ("agent-worker", "lean-worker", "client")
    assert allowed == {
        ("coordinator", "redis", 6379),
        ("agent-worker", "internet", 443),
        ("client", "internet", 443),
        *((name, "coordinator", 7433) for name in callers),
        *((name, "dns", 53) for name in (*callers, "coordinator")),
        *(("monitoring", name, 9433) for name in (*callers, "coordinator")),
    }


@pytest.fixture(scope="module")
def stage(cluster: Cluster, pods: dict[str, dict], _secrets: None) -> Iterator[Rehearsal]:
    with Rehearsal(cluster.stored("secrets,configmaps")) as stage:
        for name in ("redis", *PARTS):
            stage.start_pod(name, pods[name])
        wait_for(
            lambda: all(
                stage.log(part) and get(stage.metrics[part], "/readyz")[0] == 200 for part in PARTS
            )
        )
        yield stage


def test_the_pods_commands_make_a_farm(
    cluster: Cluster, pods: dict[str, dict], stage: Rehearsal
) -> None:
    probe = pods["redis"]["spec"]["containers"][0]["readinessProbe"]["exec"]["command"]
    probe = [probe[0], "-p", stage.addresses["6379"].split(":")[1], *probe[1:]]
    assert subprocess.run(probe, env=stage.env(pods["redis"])).returncode == 0
    assert cluster.run(*probe).returncode != 0  # without the password
    assert "lark_redis_unsafe_settings 0" in get(stage.metrics["coordinator"], "/metrics")[1]

    nightly = deepcopy(pods["client"])
    (verify,) = nightly["spec"]["containers"]
    verify["args"] = [
        word for word in verify["args"] if not word.endswith(".yaml") and "--library" not in word
    ]
    verify["args"].append("examples/softmax.py")
    stage.start_pod("client", nightly)
    status = stage.processes["client"].wait(PATIENCE_SECONDS)
    report = (stage.folder / "client.log").read_text()
    assert (status, "PROVED" in report) == (0, True), report


def test_prometheus_discovers_the_pods(
    cluster: Cluster, pods: dict[str, dict], stage: Rehearsal
) -> None:
    status = json.dumps({"status": {"phase": "Running", "podIP": "127.0.0.1"}})
    for part in PARTS:
        # Every port in the pod must be one that the rehearsal holds.
        ports = stage.addresses | {"9433": stage.metrics[part]}
        pod = deepcopy(pods[part])
        for port in pod["spec"]["containers"][0]["ports"]:
            port["containerPort"] = int(ports[str(port["containerPort"])].split(":")[1])
        cluster.kubectl("create", "-f", "-", text=json.dumps(pod))
        which = ["pod", part, "--namespace", pod["metadata"]["namespace"]]
        cluster.kubectl("patch", *which, "--subresource=status", "--patch", status)

    settings = (ROOT / "configs/prometheus-kubernetes.yaml").read_text()
    settings = settings.replace(
        "role: pod", f"role: pod\n        kubeconfig_file: {cluster.folder}/config"
    )
    # Debian's build has no Kubernetes discovery, so this is conda-forge's.
    server = Prometheus(
        stage, Path(shutil.which("kube-apiserver")).with_name("prometheus"), settings
    )
    wait_for(lambda: server.values("lark_ready") == [1, 1, 1])
    targets = server.api("targets")["activeTargets"]
    assert sorted(target["labels"]["instance"] for target in targets) == sorted(PARTS)
