"""A Chat gateway that reads its provider from each request. Usage: header_gateway.py PORT"""

import json
import sys

import aiohttp
from aiohttp import web


async def forward_request(request):
    body = await request.json()
    route_name = request.match_info["route_name"]
    if body.pop("route_name", None) != route_name:
        return web.json_response({"error": {"message": "route_name differs"}}, status=400)
    if request.headers["authorization"] != f"Bearer key-of-{route_name}":
        return web.json_response({"error": {"message": "invalid key"}}, status=401)
    headers = {
        "authorization": f"Bearer {request.headers['x-provider-key']}",
        "content-type": "application/json",
    }
    url = f"{request.headers['x-provider-url']}/chat/completions"
    async with aiohttp.request("POST", url, data=json.dumps(body), headers=headers) as response:
        return web.Response(
            status=response.status, body=await response.read(), content_type=response.content_type
        )


application = web.Application()
application.router.add_post("/{route_name}/chat/completions", forward_request)
web.run_app(application, host="127.0.0.1", port=int(sys.argv[1]), print=None)
