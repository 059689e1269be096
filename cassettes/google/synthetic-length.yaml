metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/v1beta/models/gemini-3.5-flash:streamGenerateContent?alt=sse
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      x-goog-api-key: [SCRUBBED]
    body: '{"contents":[{"role":"user","parts":[{"text":"Tell a long story about a lighthouse."}]}],"generationConfig":{"maxOutputTokens":16}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"candidates":[{"content":{"parts":[{"text":"The lighthouse"}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"Z5l5WGcdzxlpqBtY"}

        data: {"candidates":[{"content":{"parts":[{"text":" had stood for"}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"Z5l5WGcdzxlpqBtY"}

        data: {"candidates":[{"content":{"parts":[{"text":""}],"role":"model"},"finishReason":"MAX_TOKENS","index":0}],"usageMetadata":{"promptTokenCount":3100,"candidatesTokenCount":7,"totalTokenCount":3107},"modelVersion":"gemini-3.5-flash","responseId":"Z5l5WGcdzxlpqBtY"}

    ending: complete
    started: 1798903013.36
    timeline:
    - [request, 0.001, 131]
    - [response, 0.009, 230]
    - [response, 0.009, 230]
    - [response, 0.009, 269]
version: 1
...
