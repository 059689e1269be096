"""The checks of a scenario detect a gateway that loses the assistant's earlier text."""

from dataclasses import replace

import pytest

from conformance.scenarios.execution import run_scenario
from conformance.scenarios.scenario import Round, Scenario, TextStep
from conformance.upstream.interceptor import Interceptor
from fuzz.in_memory_harness import run_on_reference


class AssistantTextRemover(Interceptor):
    def intercept_provider_request(self, request):
        return replace(request, body=request.body.replace(b"Cold today.", b"..."))


@pytest.mark.parametrize(
    ("interceptor", "expected_checks"),
    [(Interceptor(), []), (AssistantTextRemover(), ["assistant-text"])],
)
def test_lost_assistant_text_is_detected(interceptor, expected_checks):
    conversation_round = Round(user=["Hi."], reply=[TextStep(["Cold", " today."])])
    scenario = Scenario(wire="openai-chat", dialect="chat", rounds=[conversation_round] * 2)

    violations = run_on_reference(
        "openai-chat", "chat", lambda gateway: run_scenario(gateway, scenario), interceptor
    )

    assert list(violations) == expected_checks
