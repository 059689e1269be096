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
    body: '{"contents":[{"role":"user","parts":[{"text":"What is 17 times 3?"}]}],"generationConfig":{"maxOutputTokens":2048,"thinkingConfig":{"thinkingLevel":"low","includeThoughts":true}}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"candidates":[{"content":{"parts":[{"text":"Three tens and","thought":true}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"7--wQUNj-eNeDoGZ"}

        data: {"candidates":[{"content":{"parts":[{"text":" three sevens.","thought":true}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"7--wQUNj-eNeDoGZ"}

        data: {"candidates":[{"content":{"parts":[{"text":"51"}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"7--wQUNj-eNeDoGZ"}

        data: {"candidates":[{"content":{"parts":[{"text":""}],"role":"model"},"finishReason":"STOP","index":0}],"usageMetadata":{"promptTokenCount":3100,"candidatesTokenCount":7,"totalTokenCount":3107},"modelVersion":"gemini-3.5-flash","responseId":"7--wQUNj-eNeDoGZ"}

    ending: complete
    started: 1798903013.296
    timeline:
    - [request, 0.001, 179]
    - [response, 0.028, 245]
    - [response, 0.028, 245]
    - [response, 0.028, 218]
    - [response, 0.028, 263]
version: 1
...
