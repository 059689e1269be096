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
    body: '{"contents":[{"role":"user","parts":[{"text":"What is the weather in Oslo? Use the tool."}]}],"tools":[{"functionDeclarations":[{"name":"get_weather","description":"Reports
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}]}],"generationConfig":{"maxOutputTokens":2048}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        data: {"candidates":[{"content":{"parts":[{"functionCall":{"name":"get_weather","args":{"city":"Oslo"}},"thoughtSignature":"++//Ki2kE0J6vlFP7sCs/SQjyGOVA2g1s7ly3GSelp/eMAMT1KceVaGJBA=="}],"role":"model"},"index":0}],"usageMetadata":{"promptTokenCount":3100,"totalTokenCount":3100},"modelVersion":"gemini-3.5-flash","responseId":"t-3fkaexnylf5jXR"}

        data: {"candidates":[{"content":{"parts":[{"text":""}],"role":"model"},"finishReason":"STOP","index":0}],"usageMetadata":{"promptTokenCount":3100,"candidatesTokenCount":7,"totalTokenCount":3107},"modelVersion":"gemini-3.5-flash","responseId":"t-3fkaexnylf5jXR"}

    ending: complete
    started: 1798903013.252
    timeline:
    - [request, 0.001, 336]
    - [response, 0.013, 349]
    - [response, 0.013, 263]
version: 1
...
