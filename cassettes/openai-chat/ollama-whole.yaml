metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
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
      date: ['Sat, 02 Jan 2027 15:13:06 GMT']
    body:
      string: |
        {"id":"chatcmpl-367","object":"chat.completion","created":1798902786,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"The capital of Norway is Oslo surrounded by the Atlantic Ocean and is connected to Bergen through a rail route called the Oslo – Bergen–Oslo Expressway, making it easier for travelers with traffic schedules crossing into the country from other parts"},"finish_reason":"length"}],"usage":{"prompt_tokens":21,"completion_tokens":48,"total_tokens":69}}
    ending: complete
    started: 1798902781.554
    timeline:
    - [request, 0.005, 146]
    - [response, 5.237, 537]
version: 1
