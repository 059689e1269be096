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
    body: '{"model":"smollm2","messages":[{"role":"user","content":"Name the capital of Norway, as JSON."}],"stream":true,"format":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false},"options":{"num_predict":2048}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/x-ndjson]
      date: ['Sat, 02 Jan 2027 15:01:43 GMT']
    body:
      string: |
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.024311603Z","message":{"role":"assistant","content":"{"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.054993763Z","message":{"role":"assistant","content":"\n "},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.074464919Z","message":{"role":"assistant","content":" \""},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.130378347Z","message":{"role":"assistant","content":"city"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.289899116Z","message":{"role":"assistant","content":"\":"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.794908626Z","message":{"role":"assistant","content":" \""},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.831513162Z","message":{"role":"assistant","content":"Os"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.855770686Z","message":{"role":"assistant","content":"lo"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.881241272Z","message":{"role":"assistant","content":"\""},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.904117231Z","message":{"role":"assistant","content":"\n"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.92601042Z","message":{"role":"assistant","content":"}"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:43.950772229Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":1477385340,"load_duration":56683520,"prompt_eval_count":18,"prompt_eval_duration":468705297,"eval_count":12,"eval_duration":835817351}
    ending: complete
    started: 1798902102.472
    timeline:
    - [request, 0.001, 258]
    - [response, 0.555, 124]
    - [response, 0.583, 126]
    - [response, 0.603, 126]
    - [response, 0.659, 127]
    - [response, 0.819, 126]
    - [response, 1.323, 126]
    - [response, 1.36, 125]
    - [response, 1.384, 125]
    - [response, 1.41, 125]
    - [response, 1.432, 125]
    - [response, 1.454, 123]
    - [response, 1.479, 294]
version: 1
