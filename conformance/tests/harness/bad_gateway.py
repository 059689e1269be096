"""A defective gateway. Usage: bad_gateway.py MODE PORT PROVIDER_URL [PID_FILE]"""

import json
import os
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

MODE, PORT, PROVIDER_URL = sys.argv[1:4]
REQUEST_COUNTER = count(1)
HEALTHY_REQUEST_COUNT = 3


def encode_events(text):
    part = {"type": "output_text", "text": text}
    item = {"type": "message", "role": "assistant", "content": [part]}
    done_event = {"type": "response.output_item.done", "item": item}
    completed_event = {"type": "response.completed", "response": {"id": "resp_1"}}
    return "".join(
        f"data: {json.dumps(event)}\n\n" for event in (done_event, completed_event)
    ).encode()


def fetch_completion(request):
    text = " ".join(part["text"] for item in request["input"] for part in item["content"])
    body = {"model": "wireproof-chat", "messages": [{"role": "user", "content": text}]}
    with urllib.request.urlopen(
        f"{PROVIDER_URL}/chat/completions", json.dumps(body).encode()
    ) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request_number = next(REQUEST_COUNTER)
        is_unhealthy = request_number > HEALTHY_REQUEST_COUNT
        if MODE == "errors":
            return self.send_error(500)
        if MODE == "leaks-key" and request_number > 1:
            return self.leak_key(request_number)
        if MODE == "dies" and is_unhealthy:
            print("out of memory", flush=True)
            os._exit(3)
        text = "Cold and clear." if MODE == "answers-alone" else None
        if MODE == "hangs" or (MODE == "stalls" and is_unhealthy):
            time.sleep(60)
        text = text or fetch_completion(request)
        if MODE == "hangs-after-upstream":
            time.sleep(60)
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            while MODE == "floods":
                self.wfile.write(b"x" * 65536)
            self.wfile.write(
                encode_events("Wrong." if MODE == "flaky" and request_number == 1 else text)
            )
        return None

    def leak_key(self, request_number):
        key = self.headers["authorization"]
        if request_number > 2:
            print(f"{key} {'.' * 320} {key}", flush=True)
            os._exit(3)
        self.send_response(400)
        self.end_headers()
        self.wfile.write(json.dumps({"error": {"message": f"\ud800 {key}"}}).encode())


class Server(ThreadingHTTPServer):
    request_queue_size = 256


if len(sys.argv) > 4:
    # A child that leaves the process group and ignores SIGTERM is the hardest to terminate.
    child_code = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(60)"
    child = subprocess.Popen([sys.executable, "-c", child_code], start_new_session=True)
    process_info = {"pids": [os.getpid(), child.pid], "env": dict(os.environ)}
    Path(f"{sys.argv[4]}.part").write_text(json.dumps(process_info))
    Path(f"{sys.argv[4]}.part").rename(sys.argv[4])
Server(("127.0.0.1", int(PORT)), Handler).serve_forever()
