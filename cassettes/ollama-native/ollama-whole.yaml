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
    body: '{"model":"smollm2","stream":false,"messages":[{"role":"user","content":"What is the capital
      of Norway? Answer in one sentence."}],"options":{"num_predict":48}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json; charset=utf-8]
      date: ['Sat, 02 Jan 2027 15:12:37 GMT']
    body:
      string: '{"model":"smollm2","created_at":"2027-01-02T15:12:37.798615291Z","message":{"role":"assistant","content":"The
        capital of Norway is Oslo, a city known for its rich history and cultural heritage."},"done":true,"done_reason":"stop","total_duration":4036270255,"load_duration":2168646593,"prompt_eval_count":21,"prompt_eval_duration":348083368,"eval_count":19,"eval_duration":1478789617}'
    ending: complete
    started: 1798902753.762
    timeline:
    - [request, 0.001, 159]
    - [response, 4.04, 383]
version: 1
