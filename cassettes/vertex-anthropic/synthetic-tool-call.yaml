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
    body: '{"stream":true,"max_tokens":2048,"messages":[{"role":"user","content":[{"type":"text","text":"What
      is the weather in Oslo? Use the tool."}]}],"tools":[{"name":"get_weather","description":"Reports
      the weather in a city.","input_schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}],"tool_choice":{"type":"auto"},"anthropic_version":"vertex-2023-10-16"}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_0ca0740bb4a0712b","type":"message","role":"assistant","model":"claude-sonnet-4-5@20250929","content":[],"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":3100,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"output_tokens":1}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"call_fc8b9863246d53b7","name":"get_weather","input":{}}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"city\":"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"\"Oslo\"}"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"output_tokens":7}}

        event: message_stop
        data: {"type":"message_stop"}

    ending: complete
    started: 1799291174.432
    timeline:
    - [request, 0.001, 385]
    - [response, 0.007, 327]
    - [response, 0.007, 172]
    - [response, 0.007, 129]
    - [response, 0.007, 139]
    - [response, 0.007, 138]
    - [response, 0.008, 73]
    - [response, 0.008, 137]
    - [response, 0.008, 51]
version: 1
...
