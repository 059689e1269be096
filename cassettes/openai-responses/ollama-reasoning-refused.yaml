metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"model":"smollm2","input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"What
      is 17 times 3?"}]}],"max_output_tokens":2048,"reasoning":{"effort":"low","summary":"auto"},"stream":true,"store":false,"include":["reasoning.encrypted_content"]}'
  response:
    status: {code: 400, message: Bad Request}
    http_version: HTTP/1.1
    headers:
      content-type: [application/json]
      date: ['Sat, 02 Jan 2027 15:07:15 GMT']
    body:
      string: |
        {"error":{"message":"\"smollm2\" does not support thinking","type":"invalid_request_error","param":null,"code":null}}
    ending: complete
    started: 1798902435.288
    timeline:
    - [request, 0.001, 266]
    - [response, 0.078, 118]
version: 1
