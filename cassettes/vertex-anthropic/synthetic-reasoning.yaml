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
    body: '{"stream":true,"max_tokens":2048,"thinking":{"type":"enabled","budget_tokens":1024},"messages":[{"role":"user","content":[{"type":"text","text":"What
      is 17 times 3?"}]}],"anthropic_version":"vertex-2023-10-16"}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_db89cbd555fae702","type":"message","role":"assistant","model":"claude-sonnet-4-5@20250929","content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":3100,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"output_tokens":1}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Three tens and"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":" three sevens."}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"++//+UMv4aP8DrN7TQ8BhLFi0EGFrNXCeRlQD8ehJcw7UFEP+5IalYMmyw=="}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: content_block_start
        data: {"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"51"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":1}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"output_tokens":7}}

        event: message_stop
        data: {"type":"message_stop"}

    ending: complete
    started: 1799291174.447
    timeline:
    - [request, 0.0, 210]
    - [response, 0.004, 327]
    - [response, 0.005, 140]
    - [response, 0.005, 137]
    - [response, 0.005, 137]
    - [response, 0.005, 185]
    - [response, 0.005, 73]
    - [response, 0.005, 117]
    - [response, 0.005, 117]
    - [response, 0.005, 73]
    - [response, 0.005, 137]
    - [response, 0.005, 51]
version: 1
...
