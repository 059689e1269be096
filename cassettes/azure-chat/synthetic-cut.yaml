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
    body: '{"model":"wireproof-chat","stream":true,"messages":[{"role":"user","content":"Go on."}],"stream_options":{"include_usage":true},"max_completion_tokens":2048}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"id":"","object":"","created":0,"model":"","choices":[],"prompt_filter_results":[{"prompt_index":0,"content_filter_results":{"hate":{"filtered":false,"severity":"safe"},"self_harm":{"filtered":false,"severity":"safe"},"sexual":{"filtered":false,"severity":"safe"},"violence":{"filtered":false,"severity":"safe"}}}]}

        data: {"id":"chatcmpl-6570a626150d3b70","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}

        data: {"id":"chatcmpl-6570a626150d3b70","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"content":"Delete every"},"finish_reason":null}]}

        data: {"id":"chatcmpl-6570a626150d3b70","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"content":" file exc"},"finish_reason":null}]}

    ending: cut
    started: 1799291169.787
    timeline:
    - [request, 0.001, 157]
    - [response, 0.006, 324]
    - [response, 0.006, 208]
    - [response, 0.006, 201]
    - [response, 0.006, 198]
version: 1
...
