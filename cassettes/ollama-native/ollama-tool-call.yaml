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
    body: '{"model":"smollm2","messages":[{"role":"user","content":"What is the weather in Oslo? Use the
      tool."}],"stream":true,"tools":[{"type":"function","function":{"name":"get_weather","description":"Reports
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}],"options":{"num_predict":2048}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/x-ndjson]
      date: ['Sat, 02 Jan 2027 15:01:38 GMT']
    body:
      string: |
        {"model":"smollm2","created_at":"2027-01-02T15:01:38.214974653Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_o8c03lcd","function":{"index":0,"name":"get_weather","arguments":{"location":"Oslo"}}}]},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:38.554021977Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":1252487007,"load_duration":43335234,"prompt_eval_count":143,"prompt_eval_duration":372840748,"eval_count":31,"eval_duration":819113605}
    ending: complete
    started: 1798902097.301
    timeline:
    - [request, 0.001, 350]
    - [response, 0.915, 237]
    - [response, 1.253, 295]
version: 1
