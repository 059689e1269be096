metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      anthropic-version: ['2023-06-01']
      accept: ['*/*']
      x-api-key: [SCRUBBED]
    body: '{"model":"no-such-model","stream":true,"max_tokens":2048,"messages":[{"role":"user","content":[{"type":"text","text":"Hello."}]}]}'
  response:
    status: {code: 404, message: Not Found}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json]
      date: ['Sat, 02 Jan 2027 15:11:32 GMT']
    body:
      string: |
        {"type":"error","error":{"type":"not_found_error","message":"model 'no-such-model' not found"},"request_id":"req_8f4106df3384ffdbe682414d"}
    ending: complete
    started: 1798902692.765
    timeline:
    - [request, 0.002, 130]
    - [response, 0.007, 140]
version: 1
