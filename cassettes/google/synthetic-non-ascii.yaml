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
    body: "{\"contents\":[{\"role\":\"user\",\"parts\":[{\"text\":\"Repeat this exactly: blåbær, 你好, Привет,
      \U0001F30D\"}]}],\"generationConfig\":{\"maxOutputTokens\":32}}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: "data: {\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"blåbær, \"}],\"role\":\"model\"},\"index\":0}],\"usageMetadata\":{\"promptTokenCount\":3100,\"totalTokenCount\":3100},\"modelVersion\":\"gemini-3.5-flash\",\"responseId\":\"sVVTyz6hjZJI04gv\"}\n\ndata:
        {\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"你好, \"}],\"role\":\"model\"},\"index\":0}],\"usageMetadata\":{\"promptTokenCount\":3100,\"totalTokenCount\":3100},\"modelVersion\":\"gemini-3.5-flash\",\"responseId\":\"sVVTyz6hjZJI04gv\"}\n\ndata:
        {\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"Привет, \U0001F30D\"}],\"role\":\"model\"},\"index\":0}],\"usageMetadata\":{\"promptTokenCount\":3100,\"totalTokenCount\":3100},\"modelVersion\":\"gemini-3.5-flash\",\"responseId\":\"sVVTyz6hjZJI04gv\"}\n\ndata:
        {\"candidates\":[{\"content\":{\"parts\":[{\"text\":\"\"}],\"role\":\"model\"},\"finishReason\":\"STOP\",\"index\":0}],\"usageMetadata\":{\"promptTokenCount\":3100,\"candidatesTokenCount\":7,\"totalTokenCount\":3107},\"modelVersion\":\"gemini-3.5-flash\",\"responseId\":\"sVVTyz6hjZJI04gv\"}\n\n"
    ending: complete
    started: 1798903013.194
    timeline:
    - [request, 0.006, 151]
    - [response, 0.02, 226]
    - [response, 0.02, 224]
    - [response, 0.02, 234]
    - [response, 0.02, 263]
version: 1
