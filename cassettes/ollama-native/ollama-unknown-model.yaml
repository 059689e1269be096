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
    body: '{"model":"no-such-model","messages":[{"role":"user","content":"Hello."}],"stream":true,"options":{"num_predict":2048}}'
  response:
    status: {code: 404, message: Not Found}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json; charset=utf-8]
      date: ['Sat, 02 Jan 2027 15:02:24 GMT']
    body:
      string: '{"error":"model ''no-such-model'' not found"}'
    ending: complete
    started: 1798902144.275
    timeline:
    - [request, 0.001, 118]
    - [response, 0.003, 43]
version: 1
