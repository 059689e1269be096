metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/api/chat
    headers:
      accept: ['*/*']
      user-agent: [python-httpx/0.29.0]
      content-type: [application/json]
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"Tell a long story about
      a lighthouse."}],"options":{"num_predict":200}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/x-ndjson]
      date: ['Sat, 02 Jan 2027 15:12:44 GMT']
    body:
      string: |
        {"model":"smollm2","created_at":"2027-01-02T15:12:44.679181459Z","message":{"role":"assistant","content":"Once"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:44.811072892Z","message":{"role":"assistant","content":" upon"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:44.91112092Z","message":{"role":"assistant","content":" a"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:45.035749959Z","message":{"role":"assistant","content":" time"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:45.163061229Z","message":{"role":"assistant","content":","},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:45.322989691Z","message":{"role":"assistant","content":" in"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:45.438967316Z","message":{"role":"assistant","content":" the"},"done":false}
        {"error":"an error was encountered while running the model: unexpected EOF"}
    ending: complete
    started: 1798902763.971
    timeline:
    - [request, 0.004, 142]
    - [response, 0.71, 127]
    - [response, 0.841, 128]
    - [response, 0.944, 124]
    - [response, 1.076, 128]
    - [response, 1.193, 124]
    - [response, 1.353, 126]
    - [response, 1.469, 127]
    - [response, 1.821, 77]
version: 1
