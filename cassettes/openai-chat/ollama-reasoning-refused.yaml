metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"What is 17 times 3?"}],"stream_options":{"include_usage":true},"max_tokens":2048,"reasoning_effort":"low"}'
  response:
    status: {code: 400, message: Bad Request}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json]
      date: ['Sat, 02 Jan 2027 15:03:44 GMT']
    body:
      string: |
        {"error":{"message":"\"smollm2\" does not support thinking","type":"invalid_request_error","param":null,"code":null}}
    ending: complete
    started: 1798902224.623
    timeline:
    - [request, 0.0, 177]
    - [response, 0.06, 118]
version: 1
