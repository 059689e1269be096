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
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"Tell a long story about
      a lighthouse."}],"stream_options":{"include_usage":true},"max_tokens":16}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:02:41 GMT']
    body:
      string: |+
        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902161,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"The"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902162,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" keeper"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902164,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" of"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902164,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" the"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902165,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" old"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902165,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" lighthouse"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" stood"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" tall"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" at"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" the"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" center"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" of"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902167,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" its"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902168,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" tranquility"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902168,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":","},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902169,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" his"},"finish_reason":null}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902169,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"length"}]}

        data: {"id":"chatcmpl-904","object":"chat.completion.chunk","created":1798902169,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[],"usage":{"prompt_tokens":17,"completion_tokens":16,"total_tokens":33}}

        data: [DONE]

    ending: complete
    started: 1798902159.778
    timeline:
    - [request, 0.001, 168]
    - [response, 1.533, 224]
    - [response, 2.413, 228]
    - [response, 4.861, 224]
    - [response, 4.981, 225]
    - [response, 5.321, 225]
    - [response, 5.561, 232]
    - [response, 8.011, 227]
    - [response, 8.034, 226]
    - [response, 8.052, 224]
    - [response, 8.069, 225]
    - [response, 8.084, 228]
    - [response, 8.099, 224]
    - [response, 8.141, 225]
    - [response, 8.564, 233]
    - [response, 8.603, 222]
    - [response, 9.521, 225]
    - [response, 9.521, 456]
version: 1
...
