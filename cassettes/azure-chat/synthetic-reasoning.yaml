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
    body: '{"model":"wireproof-chat","stream":true,"messages":[{"role":"user","content":"What is 17 times
      3?"}],"stream_options":{"include_usage":true},"max_completion_tokens":2048,"reasoning_effort":"low"}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"id":"","object":"","created":0,"model":"","choices":[],"prompt_filter_results":[{"prompt_index":0,"content_filter_results":{"hate":{"filtered":false,"severity":"safe"},"self_harm":{"filtered":false,"severity":"safe"},"sexual":{"filtered":false,"severity":"safe"},"violence":{"filtered":false,"severity":"safe"}}}]}

        data: {"id":"chatcmpl-eb9042ec2409c709","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}

        data: {"id":"chatcmpl-eb9042ec2409c709","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"reasoning_content":"Three tens and"},"finish_reason":null}]}

        data: {"id":"chatcmpl-eb9042ec2409c709","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"reasoning_content":" three sevens."},"finish_reason":null}]}

        data: {"id":"chatcmpl-eb9042ec2409c709","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{"content":"51"},"finish_reason":null}]}

        data: {"id":"chatcmpl-eb9042ec2409c709","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}

        data: {"id":"chatcmpl-eb9042ec2409c709","object":"chat.completion.chunk","created":1800000000,"model":"wireproof-chat","choices":[],"usage":{"prompt_tokens":3100,"completion_tokens":7,"total_tokens":3107,"prompt_tokens_details":{"cached_tokens":0},"completion_tokens_details":{"reasoning_tokens":0}}}

        data: [DONE]

    ending: complete
    started: 1799291169.762
    timeline:
    - [request, 0.001, 195]
    - [response, 0.006, 324]
    - [response, 0.006, 208]
    - [response, 0.006, 213]
    - [response, 0.006, 213]
    - [response, 0.006, 191]
    - [response, 0.007, 179]
    - [response, 0.007, 302]
    - [response, 0.007, 14]
version: 1
...
