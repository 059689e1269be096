"""A gateway that forwards both bodies unchanged. Arguments: PORT URL KEY [HOST]"""

import sys

import aiohttp
from aiohttp import web

PORT, PROVIDER_URL, PROVIDER_KEY = sys.argv[1:4]
HOST = sys.argv[4] if len(sys.argv) > 4 else "127.0.0.1"
REQUEST_HEADERS = ("content-type", "anthropic-version", "anthropic-beta")
RESPONSE_HEADERS = ("content-type", "retry-after")


def select_headers(headers, names):
    return {name: headers[name] for name in names if name in headers}


async def forward_request(request):
    url = PROVIDER_URL.removesuffix("/v1") + request.path_qs
    headers = select_headers(request.headers, REQUEST_HEADERS)
    if request.path.startswith("/v1/messages"):
        headers["x-api-key"] = PROVIDER_KEY
    elif request.path.startswith("/v1beta"):
        headers["x-goog-api-key"] = PROVIDER_KEY
    else:
        headers["authorization"] = f"Bearer {PROVIDER_KEY}"
    async with aiohttp.request(
        request.method, url, data=await request.read(), headers=headers, allow_redirects=False
    ) as upstream_response:
        response = web.StreamResponse(
            status=upstream_response.status,
            headers=select_headers(upstream_response.headers, RESPONSE_HEADERS),
        )
        await response.prepare(request)
        async for chunk in upstream_response.content.iter_any():
            await response.write(chunk)
        return response


application = web.Application(client_max_size=2**25)
application.router.add_route("*", "/{path:.*}", forward_request)
web.run_app(application, host=HOST, port=int(PORT), handler_cancellation=True, print=None)
