"""Every Converse request that the reference sends in the suite is valid in botocore's model."""

import asyncio
import json

import botocore.session
import botocore.validate
import pytest
import uvloop

from conformance.harness.environment import start_environment
from conformance.runner.attempt import run_case
from conformance.runner.run import Options, Run
from conformance.targets.namespace import isolate_network
from conformance.upstream.interceptor import Interceptor

SERVICE_MODEL = botocore.session.Session().get_service_model("bedrock-runtime")
MAX_CONCURRENT_CASES = 32


class BodyCollector(Interceptor):
    def __init__(self):
        self.bodies = []

    def intercept_provider_request(self, request):
        self.bodies.append(json.loads(request.body))
        return request


async def collect_bodies(run):
    collector, semaphore = BodyCollector(), asyncio.Semaphore(MAX_CONCURRENT_CASES)
    cases = [
        case
        for contract in run.contracts.values()
        if not (contract.restarts_gateway or contract.is_mostly_idle)
        for case in run.list_cases(contract)
    ]
    async with start_environment(run.target, run.build_route_plans(cases)) as environment:

        async def run_limited_case(case):
            async with semaphore:
                await run_case(environment, case, lambda *_: collector)

        await asyncio.gather(*map(run_limited_case, cases))
    return collector.bodies


@pytest.fixture(scope="module")
def bodies():
    isolate_network()
    return uvloop.run(collect_bodies(Run(Options(wires=["bedrock-converse"]))))


def test_converse_requests_match_service_model(bodies):
    shape = SERVICE_MODEL.operation_model("ConverseStream").input_shape
    validator = botocore.validate.ParamValidator()

    reports = (validator.validate(body | {"modelId": "m"}, shape) for body in bodies)

    assert {report.generate_report() for report in reports if report.has_errors()} == set()
    all_text = json.dumps(bodies)
    for member in (
        "toolResult",
        "image",
        "document",
        "cachePoint",
        "redactedContent",
        "textFormat",
    ):
        assert f'"{member}"' in all_text
