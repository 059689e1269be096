"""Diagnosis of setup errors."""

import re
from collections.abc import Iterator

from conformance.harness.gateway import Gateway
from conformance.targets.target import Target


def diagnose_setup(gateway: Gateway) -> str:
    """Explain why the simplest request through `gateway` did not reach the provider."""
    turn, rendered_target = gateway.last_turn, gateway.environment.rendered_target
    path = gateway.dialect.build_path(rendered_target.render_model_name(gateway.route), stream=True)
    request_line = f"POST {gateway.endpoint.get_base_url(gateway.dialect.name)}{path}"
    outcome = turn.outcome if turn else "no response"
    advice = _suggest_fix(gateway)
    return f"The provider was never reached. {request_line} resulted in: {outcome}. {advice}"


def _suggest_fix(gateway: Gateway) -> str:
    turn, environment, route = gateway.last_turn, gateway.environment, gateway.route
    model = environment.rendered_target.render_model_name(route)
    status = turn.response.status if turn else 0
    message = turn.error.message.lower() if turn and turn.error else ""
    requirement = f"send the model {model!r} to {route.url} over the {route.wire} wire"
    log_tail = f"\n{environment.read_log_tail()}" if environment.process else ""
    unmatched_posts = [
        request_line
        for request_line in environment.provider.unmatched_requests
        if request_line.startswith("POST")
    ]
    if status == 0 and not environment.process:
        return "The gateway sent no response. Check that it is running, and check `url`."
    if status == 0:
        return (
            "The gateway sent no response. Check `url`, and set `ready` if it starts slowly."
            f"{log_tail}"
        )
    if status in (401, 403):
        option = "`client_key`" if environment.target.path else "--client-key"
        return f"The gateway requires a client key. Set {option}, or use {{{{ client_key }}}}."
    if unmatched_posts:
        return (
            f"The gateway called {', '.join(unmatched_posts[:3])}, which is not this "
            f"route's endpoint or lacked the user's text. Its config must {requirement}. "
            "That is a base URL: if the gateway takes a complete URL, append the endpoint's path."
        )
    # A path template in a list of endpoints, such as /models/{model}, does not count.
    mentions_model = model.lower() in message or re.search(r"(?<!{)\b(model|provider)\b", message)
    if 400 <= status < 500 and mentions_model:
        return f"The gateway has no model {model!r}. Check `model` against its config."
    if status in (404, 405):
        return "The gateway has no such path. Check `url`, which often ends in /v1, and `dialects`."
    return f"Check the gateway's config: it must {requirement}.{log_tail}"


def find_template_omissions(target: Target) -> Iterator[str]:
    """Yield a notice for each route value that `target` never passes to the gateway."""
    if not target.command or target.provider_port:
        return
    template_text = target.read_template_text()
    has_request_routing = target.has_many_routes and not target.config
    if ".key" not in template_text:
        yield (
            "The target never passes the gateway {{ route.key }}, so checks of the key will fail. "
            "If the gateway forwards its client's key, use --client-key '{{ route.key }}'."
        )
    if "route.name" in target.model and template_text.count(".name") == 1:
        yield "`model` has {{ route.name }}, but the config does not. Try {{ route.model }}."
    if len(target.wires) > 1 and "routes" not in template_text and not has_request_routing:
        yield "`route` is the first wire's. Loop over `routes`, or write one target for each wire."
