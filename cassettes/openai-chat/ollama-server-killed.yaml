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
      date: ['Sat, 02 Jan 2027 15:13:28 GMT']
    body:
      string: |+
        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902808,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"Once"},"finish_reason":null}]}

        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902808,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" upon"},"finish_reason":null}]}

        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902808,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" a"},"finish_reason":null}]}

        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902808,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" time"},"finish_reason":null}]}

        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902808,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":","},"finish_reason":null}]}

        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902809,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" in"},"finish_reason":null}]}

        data: {"id":"chatcmpl-699","object":"chat.completion.chunk","created":1798902809,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":" the"},"finish_reason":null}]}

    ending: cut
    started: 1798902803.05
    timeline:
    - [request, 0.006, 129]
    - [response, 5.198, 225]
    - [response, 5.376, 226]
    - [response, 5.549, 223]
    - [response, 5.726, 226]
    - [response, 5.881, 222]
    - [response, 6.031, 224]
    - [response, 6.205, 225]
version: 1
...
