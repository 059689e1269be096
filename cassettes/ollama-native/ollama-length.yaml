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
    body: '{"model":"smollm2","messages":[{"role":"user","content":"Tell a long story about a lighthouse."}],"stream":true,"options":{"num_predict":16}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/x-ndjson]
      date: ['Sat, 02 Jan 2027 15:01:35 GMT']
    body:
      string: |
        {"model":"smollm2","created_at":"2027-01-02T15:01:35.590015732Z","message":{"role":"assistant","content":"Once"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:35.843470575Z","message":{"role":"assistant","content":" upon"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:35.962350623Z","message":{"role":"assistant","content":" a"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.311984532Z","message":{"role":"assistant","content":" time"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.44842486Z","message":{"role":"assistant","content":","},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.48752129Z","message":{"role":"assistant","content":" in"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.535656108Z","message":{"role":"assistant","content":" the"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.572510782Z","message":{"role":"assistant","content":" sleepy"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.606533375Z","message":{"role":"assistant","content":" town"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.64067454Z","message":{"role":"assistant","content":" of"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.671752181Z","message":{"role":"assistant","content":" Rav"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.732080322Z","message":{"role":"assistant","content":"ens"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.751024541Z","message":{"role":"assistant","content":"wood"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.76307631Z","message":{"role":"assistant","content":","},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.778999715Z","message":{"role":"assistant","content":" there"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.804948065Z","message":{"role":"assistant","content":" lived"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:36.805510528Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"length","total_duration":2261305641,"load_duration":89273822,"prompt_eval_count":17,"prompt_eval_duration":954039488,"eval_count":16,"eval_duration":1208532765}
    ending: complete
    started: 1798902094.541
    timeline:
    - [request, 0.002, 141]
    - [response, 1.053, 127]
    - [response, 1.305, 128]
    - [response, 1.426, 125]
    - [response, 1.771, 128]
    - [response, 1.908, 123]
    - [response, 1.947, 125]
    - [response, 1.995, 127]
    - [response, 2.032, 130]
    - [response, 2.066, 128]
    - [response, 2.1, 125]
    - [response, 2.131, 127]
    - [response, 2.191, 126]
    - [response, 2.21, 127]
    - [response, 2.222, 123]
    - [response, 2.238, 129]
    - [response, 2.264, 129]
    - [response, 2.265, 297]
version: 1
