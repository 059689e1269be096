metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"Name the capital of
      Norway, as JSON."}],"stream_options":{"include_usage":true},"max_tokens":2048,"response_format":{"type":"json_schema","json_schema":{"name":"reply_format","schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false},"strict":true}}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:03:37 GMT']
    body:
      string: |+
        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902217,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"{"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902219,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"\n "},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902219,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" \""},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902219,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"city"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902220,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"\":"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902220,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" \""},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902220,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"h"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902221,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"amburg"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902222,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"\""},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902222,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"\n"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902223,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"}"},"finish_reason":null}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902224,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"stop"}]}

        data: {"id":"chatcmpl-454","object":"chat.completion.chunk","created":1798902224,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[],"usage":{"prompt_tokens":18,"completion_tokens":12,"total_tokens":30}}

        data: [DONE]

    ending: complete
    started: 1798902215.227
    timeline:
    - [request, 0.005, 378]
    - [response, 2.406, 222]
    - [response, 4.251, 224]
    - [response, 4.52, 224]
    - [response, 4.738, 225]
    - [response, 4.957, 224]
    - [response, 5.201, 224]
    - [response, 5.439, 222]
    - [response, 5.805, 227]
    - [response, 7.376, 223]
    - [response, 7.529, 223]
    - [response, 8.411, 222]
    - [response, 9.373, 454]
version: 1
...
