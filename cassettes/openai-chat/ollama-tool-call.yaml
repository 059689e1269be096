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
    body: '{"model":"smollm2","stream":true,"temperature":0,"messages":[{"role":"user","content":"What
      is the weather in Oslo? Use the tool."}],"stream_options":{"include_usage":true},"tools":[{"type":"function","function":{"name":"get_weather","description":"Reports
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:13:35 GMT']
    body:
      string: |+
        data: {"id":"chatcmpl-569","object":"chat.completion.chunk","created":1798902815,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","tool_calls":[{"id":"call_yg9xf7fu","index":0,"type":"function","function":{"name":"get_weather","arguments":"{\"location\":\"Oslo\"}"}}]},"finish_reason":null}]}

        data: {"id":"chatcmpl-569","object":"chat.completion.chunk","created":1798902817,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"tool_calls"}]}

        data: {"id":"chatcmpl-569","object":"chat.completion.chunk","created":1798902817,"model":"smollm2","system_fingerprint":"fp_ollama","choices":[],"usage":{"prompt_tokens":143,"completion_tokens":31,"total_tokens":174}}

        data: [DONE]

    ending: complete
    started: 1798902802.214
    timeline:
    - [request, 0.02, 375]
    - [response, 13.654, 359]
    - [response, 14.974, 462]
version: 1
...
