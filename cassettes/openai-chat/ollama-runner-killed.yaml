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
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"Tell a long story about
      a lighthouse."}],"max_tokens":200}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:13:13 GMT']
    body:
      string: |+
        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902793,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"Once"},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902793,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" upon"},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902793,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" a"},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902793,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" time"},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902793,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":","},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902793,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" there"},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902794,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" lived"},"finish_reason":null}]}

        data: {"id":"chatcmpl-962","object":"chat.completion.chunk","created":1798902795,"model":"","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}

    ending: complete
    started: 1798902792.539
    timeline:
    - [request, 0.001, 129]
    - [response, 0.666, 225]
    - [response, 0.736, 226]
    - [response, 0.865, 223]
    - [response, 1.008, 226]
    - [response, 1.167, 222]
    - [response, 1.366, 227]
    - [response, 1.609, 227]
    - [response, 2.521, 214]
version: 1
...
