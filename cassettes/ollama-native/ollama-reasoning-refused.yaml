metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/api/chat
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
    body: '{"model":"smollm2","messages":[{"role":"user","content":"What is 17 times 3?"}],"stream":true,"think":"low","options":{"num_predict":2048}}'
  response:
    status: {code: 400, message: Bad Request}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json; charset=utf-8]
      date: ['Sat, 02 Jan 2027 15:01:43 GMT']
    body:
      string: '{"error":"\"smollm2\" does not support thinking"}'
    ending: complete
    started: 1798902103.958
    timeline:
    - [request, 0.0, 139]
    - [response, 0.016, 49]
version: 1
