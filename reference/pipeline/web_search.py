"""Selection of the service that runs a request's web searches."""

from typing import Any

from reference.adapters.base import Adapter
from reference.config.loader import Config
from reference.model.errors import ProxyError, build_unsupported_error
from reference.model.request import Request, ToolChoice, WebSearch
from reference.model.search import SEARCH_TOOL_NAME
from reference.pipeline.resources import Resources
lazy from reference.pipeline.search_sidecar import Sidecar


def plan_search(
    request: Request, adapter: Adapter[Any], config: Config, resources: Resources
) -> Sidecar | None:
    """Return the sidecar that runs the searches of `request`, if any.

    `request.web_search` remains set only if `adapter` runs them. Raises a 400 that names the tool
    or option if no service can run a search that the client requires.
    """
    search = request.web_search
    if search is None:
        return None
    choice = request.tool_choice
    if choice.mode == "none" or request.compaction:
        request.web_search = None
        return None
    search.is_forced |= choice.mode == "required" and not request.tools
    if search.is_forced:
        request.tool_choice = ToolChoice("named", SEARCH_TOOL_NAME)
    option = adapter.find_unsupported_search_option(request)
    if option is None:
        return None
    request.web_search = None
    settings = adapter.settings.web_search_sidecar
    if settings is not None and settings.enabled:
        sidecar = Sidecar(config.adapters[settings.provider], settings, search, resources)
        option = sidecar.find_unsupported_option()
        if option is None:
            return sidecar
    # Codex offers search in every request, so an offer beside other tools must not be an error.
    is_offer = search.is_optional and not search.is_forced
    if is_offer and (not search.is_live or (request.tools and option == SEARCH_TOOL_NAME)):
        return None
    raise _build_search_error(search, option)


def _build_search_error(search: WebSearch, option: str) -> ProxyError:
    reason = (
        "this model has no web search, and `webSearchSidecar` is not configured"
        if option == SEARCH_TOOL_NAME
        else "this provider's `web_search` cannot express it"
    )
    return build_unsupported_error(search.field_names.get(option, option), reason)
