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
    body: '{"stream":true,"max_tokens":2048,"messages":[{"role":"user","content":[{"type":"text","text":"Go
      on."}]}],"anthropic_version":"vertex-2023-10-16"}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_3388bb90c1e38d71","type":"message","role":"assistant","model":"claude-sonnet-4-5@20250929","content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":3100,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"output_tokens":1}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"The answer is"}}

        event: error
        data: {"type":"error","error":{"type":"api_error","message":"The model broke."}}

    ending: complete
    started: 1799291174.503
    timeline:
    - [request, 0.0, 146]
    - [response, 0.006, 327]
    - [response, 0.006, 117]
    - [response, 0.006, 128]
    - [response, 0.007, 95]
version: 1
...
