"""The scripted provider and the gateway in two network namespaces, joined by a veth pair."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from conformance.targets.provider_address import ProviderAddress
from conformance.tests.harness.test_target_options import FORWARDING_GATEWAY, start_process

COMPOSE_FILE = Path(__file__).parents[3] / "examples" / "compose" / "compose.yaml"
PROVIDER_HOST, GATEWAY_HOST = "192.0.2.1", "192.0.2.2"
STATUS_SCRIPT = """
import http.client, sys
connection = http.client.HTTPConnection(sys.argv[1], 9900)
connection.request("GET", "/unknown", headers={"authorization": f"Bearer {sys.argv[2]}"})
print(connection.getresponse().status)
"""


def build_prefix(process_id):
    return ["nsenter", f"--target={process_id}", "--user", "--net", "--preserve-credentials"]


@pytest.fixture
def namespaces():
    """The command prefixes that enter the provider's namespace and the gateway's namespace."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("unshare, nsenter and ip are required")
    with ExitStack() as stack:

        def create_namespace(*unshare_command):
            holder_command = ["sh", "-c", "echo ready; exec sleep infinity"]
            holder = stack.enter_context(start_process(*unshare_command, "--net", *holder_command))
            if (output := holder.stdout.readline()) != "ready\n":
                pytest.skip(f"network namespaces are not permitted: {output}")
            return holder.pid

        provider_prefix = build_prefix(create_namespace("unshare", "--map-root-user"))
        gateway_pid = create_namespace(*provider_prefix, "unshare")
        gateway_prefix = build_prefix(gateway_pid)
        link_command = f"ip link add link0 type veth peer name link0 netns {gateway_pid}".split()
        link = subprocess.run([*provider_prefix, *link_command], capture_output=True, text=True)
        if link.returncode:
            pytest.skip(f"veth devices are not available: {link.stderr}")
        for prefix, host in ((provider_prefix, PROVIDER_HOST), (gateway_prefix, GATEWAY_HOST)):
            script = f"address add {host}/24 dev link0\nlink set link0 up\nlink set lo up\n"
            subprocess.run([*prefix, "ip", "-batch", "-"], input=script, text=True, check=True)
        yield provider_prefix, gateway_prefix


def test_compose_command_tests_gateway_in_other_namespace(namespaces):
    provider_prefix, gateway_prefix = namespaces
    compose_text = COMPOSE_FILE.read_text()
    for service, host in (("wireproof", PROVIDER_HOST), ("gateway", GATEWAY_HOST)):
        compose_text = compose_text.replace(f"//{service}:", f"//{host}:")
    services = yaml.safe_load(compose_text)["services"]
    options = dict(argument.split("=") for argument in services["gateway"]["command"][1:])
    gateway_arguments = [options[name] for name in ("--port", "--upstream", "--api-key", "--bind")]
    arguments = [*services["wireproof"]["command"][1:], "-k", "basics.text or keys.provider-key"]

    with start_process(*provider_prefix, sys.executable, "-m", "conformance", *arguments) as run:
        _, url, key = (run.stdout.readline().split()[-1] for _ in range(3))
        assert (url, key) == (options["--upstream"], options["--api-key"])
        status_command = [*gateway_prefix, sys.executable, "-c", STATUS_SCRIPT, PROVIDER_HOST]
        assert int(subprocess.check_output([*status_command, "sk-other"])) == 401
        assert int(subprocess.check_output([*status_command, key])) == 404
        with start_process(*gateway_prefix, *FORWARDING_GATEWAY, *gateway_arguments):
            output = run.stdout.read()

        assert run.wait() == 0, output


@pytest.mark.parametrize(
    ("address", "expected_origin", "is_loopback"),
    [
        (ProviderAddress(), "http://127.0.0.1:9900", True),
        (ProviderAddress("::1"), "http://[::1]:9900", True),
        (ProviderAddress(PROVIDER_HOST), f"http://{PROVIDER_HOST}:9900", False),
        (ProviderAddress("::", "http://wireproof"), "http://wireproof:9900", False),
        (ProviderAddress("::", "http://wireproof:80/"), "http://wireproof:80", False),
    ],
)
def test_provider_address_builds_origin(address, expected_origin, is_loopback):
    assert address.build_origin(9900) == expected_origin
    assert address.is_loopback is is_loopback
