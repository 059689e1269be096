metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
    headers:
      accept: ['*/*']
      user-agent: [python-httpx/0.29.0]
      content-type: [application/json]
    body: '{"model":"smollm2","stream":false,"messages":[{"role":"user","content":"What is the capital
      of Norway? Answer in one sentence."}],"max_tokens":48}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json]
      date: ['Sat, 02 Jan 2027 15:14:21 GMT']
    body:
      string: |
        {"id":"msg_c83aa6010d401a09f99b6e63","type":"message","role":"assistant","model":"smollm2","content":[{"type":"text","text":"The capital of Norway is Oslo, a city known for its rich history and cultural heritage."}],"stop_reason":"end_turn","usage":{"input_tokens":21,"output_tokens":19}}
    ending: complete
    started: 1798902857.521
    timeline:
    - [request, 0.005, 146]
    - [response, 4.444, 289]
version: 1
