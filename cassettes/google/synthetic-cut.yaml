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
    body: '{"contents":[{"role":"user","parts":[{"text":"Go on."}]}],"generationConfig":{"maxOutputTokens":2048}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"candidates":[{"content":{"parts":[{"text":"Delete every"}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"zk5arX_pwKawWIXG"}

        data: {"candidates":[{"content":{"parts":[{"text":" file exc"}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"zk5arX_pwKawWIXG"}

    ending: cut
    started: 1798903013.408
    timeline:
    - [request, 0.007, 102]
    - [response, 0.02, 228]
    - [response, 0.021, 225]
version: 1
...
