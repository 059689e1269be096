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
      date: ['Sat, 02 Jan 2027 15:12:55 GMT']
    body:
      string: |
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.159219238Z","message":{"role":"assistant","content":"Once"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.257975789Z","message":{"role":"assistant","content":" upon"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.314458493Z","message":{"role":"assistant","content":" a"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.405764558Z","message":{"role":"assistant","content":" time"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.503109337Z","message":{"role":"assistant","content":","},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.599095152Z","message":{"role":"assistant","content":" in"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:12:55.673057143Z","message":{"role":"assistant","content":" the"},"done":false}
    ending: cut
    started: 1798902772.609
    timeline:
    - [request, 0.003, 142]
    - [response, 2.563, 127]
    - [response, 2.65, 128]
    - [response, 2.706, 125]
    - [response, 2.798, 128]
    - [response, 2.895, 124]
    - [response, 2.993, 126]
    - [response, 3.065, 127]
version: 1
