from importlib.metadata import distribution
from pathlib import Path

import httpx
import pytest

from conformance.api import Reply, Text
from conformance.fixtures import ScriptedProvider
from conformance.tests.reports.samples import USER_CONTRACTS, run_wireproof


def post_message(provider, **fields):
    messages = [{"role": "user", "content": "Hi."}]
    body = {"model": provider.model, "max_tokens": 9, "messages": messages}
    return httpx.post(f"{provider.url}/v1/messages", json=body | fields, trust_env=False)


def test_provider_serves_scripts_and_rejects_invalid_request():
    with ScriptedProvider("anthropic", Reply(Text("One."))) as provider:
        first_response = post_message(provider)
        provider.script(Reply(Text("Two.")))
        second_response, invalid_response = (
            post_message(provider, stream=True),
            post_message(provider, max_output_tokens=9),
        )

    assert first_response.json()["content"][0]["text"] == "One."
    assert '"text":"Two."' in second_response.text
    assert invalid_response.status_code == 400
    assert len(provider.requests) == 2


def test_script_exception_propagates():
    provider = ScriptedProvider("anthropic", lambda upstream_request: 1 / 0)

    with pytest.raises(ZeroDivisionError), provider, pytest.raises(httpx.TransportError):
        post_message(provider)


def test_install_registers_no_pytest_plugin():
    assert {entry_point.group for entry_point in distribution("wireproof").entry_points} == {
        "console_scripts"
    }


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_message"),
    [
        ("async def", "async", "own.py does not load: SyntaxError"),
        ("@contract", "contract", "declares no contract"),
        ("anthropic", "antropic", "Did you mean anthropic?"),
        ("responses", "response", "Did you mean responses?"),
        ("MUST", "'high'", "level is none of"),
        ("house.holds", "basics.text", "already has the id"),
        (
            "async def check_completion",
            "@each(x=lambda scope: 1 / 0)\nasync def check_completion",
            "ZeroDivisionError",
        ),
        ('why="Harm."', 'why="Harm.", after=["house.breaks"]', "has a cycle"),
        ("gateway.ask", "gateway.asks", "no attribute 'asks'"),
    ],
)
def test_invalid_user_contract_exits_with_2(old_text, new_text, expected_message):
    Path("own.py").write_text(USER_CONTRACTS.replace(old_text, new_text))

    result = run_wireproof("run", "--contracts", "own.py", "-k", "house", "--wire", "anthropic")

    assert result.returncode == 2, result.stdout
    assert expected_message in result.stdout
