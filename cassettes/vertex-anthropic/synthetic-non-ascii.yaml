metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-07'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/v1/projects/wireproof/locations/us-east5/publishers/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: "{\"stream\":true,\"max_tokens\":32,\"messages\":[{\"role\":\"user\",\"content\":[{\"type\":\"text\",\"text\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\"}]}],\"anthropic_version\":\"vertex-2023-10-16\"}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: "event: message_start\ndata: {\"type\":\"message_start\",\"message\":{\"id\":\"msg_4dca1d54851219e0\",\"type\":\"message\",\"role\":\"assistant\",\"model\":\"claude-sonnet-4-5@20250929\",\"content\":[],\"stop_reason\":null,\"stop_sequence\":null,\"usage\":{\"input_tokens\":3100,\"cache_read_input_tokens\":0,\"cache_creation_input_tokens\":0,\"output_tokens\":1}}}\n\nevent:
        content_block_start\ndata: {\"type\":\"content_block_start\",\"index\":0,\"content_block\":{\"type\":\"text\",\"text\":\"\"}}\n\nevent:
        content_block_delta\ndata: {\"type\":\"content_block_delta\",\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"blåbær,
        \"}}\n\nevent: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"你好,
        \"}}\n\nevent: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"Привет,
        \U0001F30D\"}}\n\nevent: content_block_stop\ndata: {\"type\":\"content_block_stop\",\"index\":0}\n\nevent:
        message_delta\ndata: {\"type\":\"message_delta\",\"delta\":{\"stop_reason\":\"end_turn\",\"stop_sequence\":null},\"usage\":{\"output_tokens\":7}}\n\nevent:
        message_stop\ndata: {\"type\":\"message_stop\"}\n\n"
    ending: complete
    started: 1799291174.489
    timeline:
    - [request, 0.001, 195]
    - [response, 0.005, 327]
    - [response, 0.006, 117]
    - [response, 0.006, 125]
    - [response, 0.006, 123]
    - [response, 0.006, 133]
    - [response, 0.006, 73]
    - [response, 0.006, 137]
    - [response, 0.006, 51]
version: 1
