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
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"What is the capital
      of Norway? Answer in one sentence."}],"stream_options":{"include_usage":true},"max_tokens":2048}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:02:30 GMT']
    body:
      string: |+
        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902150,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"The"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902150,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" capital"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902151,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" of"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902152,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" Norway"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902152,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" is"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902152,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" Oslo"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902153,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":","},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902154,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" a"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902154,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" city"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902154,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" known"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902154,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" for"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902155,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" its"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902155,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" rich"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902156,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" history"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902156,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" and"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902157,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" cultural"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902159,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" significance"},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902159,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"."},"finish_reason":null}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902159,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"stop"}]}

        data: {"id":"chatcmpl-308","object":"chat.completion.chunk","created":1798902159,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[],"usage":{"prompt_tokens":21,"completion_tokens":19,"total_tokens":40}}

        data: [DONE]

    ending: complete
    started: 1798902147.79
    timeline:
    - [request, 0.003, 187]
    - [response, 2.416, 224]
    - [response, 2.584, 229]
    - [response, 3.782, 224]
    - [response, 4.341, 228]
    - [response, 4.525, 224]
    - [response, 5.117, 226]
    - [response, 5.621, 222]
    - [response, 6.352, 223]
    - [response, 6.513, 226]
    - [response, 6.594, 227]
    - [response, 6.929, 225]
    - [response, 8.053, 225]
    - [response, 8.197, 226]
    - [response, 8.449, 229]
    - [response, 8.777, 225]
    - [response, 9.422, 230]
    - [response, 11.337, 234]
    - [response, 11.821, 222]
    - [response, 11.885, 454]
version: 1
...
