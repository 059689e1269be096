metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
    headers:
      accept: ['*/*']
      user-agent: [python-httpx/0.29.0]
      content-type: [application/json]
    body: '{"model":"smollm2","stream":false,"input":[{"role":"user","content":"What is the capital of
      Norway? Answer in one sentence."}],"max_output_tokens":48}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json]
      date: ['Sat, 02 Jan 2027 15:13:50 GMT']
    body:
      string: |
        {"id":"resp_988425","object":"response","created_at":1798902830,"completed_at":1798902830,"status":"completed","incomplete_details":null,"model":"smollm2","previous_response_id":null,"instructions":null,"output":[{"id":"msg_692628","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"The capital of Norway, known for its natural beauty and vibrant culture, is Oslo.","annotations":[],"logprobs":[]}]}],"error":null,"tools":[],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"text"}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":1,"reasoning":null,"usage":{"input_tokens":21,"output_tokens":18,"total_tokens":39,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":48,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}
    ending: complete
    started: 1798902822.477
    timeline:
    - [request, 0.01, 150]
    - [response, 7.757, 1003]
version: 1
