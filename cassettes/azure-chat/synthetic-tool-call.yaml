metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-07'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/openai/deployments/wireproof-chat/chat/completions?api-version=2025-04-01-preview
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      api-key: [SCRUBBED]
    body: '{"model":"wireproof-chat","stream":true,"messages":[{"role":"user","content":"What is the weather
      in Oslo? Use the tool."}],"stream_options":{"include_usage":true},"max_completion_tokens":2048,"tools":[{"type":"function","function":{"name":"get_weather","description":"Reports
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]},"strict":false}}],"tool_choice":"auto"}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"id":"","object":"","created":0,"model":"","choices":[],"prompt_filter_results":[{"prompt_index":0,"content_filter_results":{"hate":{"filtered":false,"severity":"safe"},"self_harm":{"filtered":false,"severity":"safe"},"sexual":{"filtered":false,"severity":"safe"},"violence":{"filtered":false,"severity":"safe"}}}]}

        data: {"id":"chatcmpl-90cee92c008f3dc6","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}

        data: {"id":"chatcmpl-90cee92c008f3dc6","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_7386746027c17337","type":"function","function":{"name":"get_weather","arguments":""}}]},"finish_reason":null}]}

        data: {"id":"chatcmpl-90cee92c008f3dc6","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{\"city\":"}}]},"finish_reason":null}]}

        data: {"id":"chatcmpl-90cee92c008f3dc6","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\"Oslo\"}"}}]},"finish_reason":null}]}

        data: {"id":"chatcmpl-90cee92c008f3dc6","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}

        data: {"id":"chatcmpl-90cee92c008f3dc6","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[],"usage":{"prompt_tokens":3100,"completion_tokens":7,"total_tokens":3107,"prompt_tokens_details":{"cached_tokens":0},"completion_tokens_details":{"reasoning_tokens":0}}}

        data: [DONE]

    ending: complete
    started: 1799291169.736
    timeline:
    - [request, 0.001, 431]
    - [response, 0.008, 324]
    - [response, 0.009, 208]
    - [response, 0.009, 299]
    - [response, 0.009, 241]
    - [response, 0.01, 240]
    - [response, 0.01, 185]
    - [response, 0.011, 302]
    - [response, 0.011, 14]
version: 1
...
