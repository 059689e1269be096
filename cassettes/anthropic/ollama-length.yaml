metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      anthropic-version: ['2023-06-01']
      accept: ['*/*']
      x-api-key: [SCRUBBED]
    body: '{"model":"smollm2","stream":true,"max_tokens":16,"messages":[{"role":"user","content":[{"type":"text","text":"Tell
      a long story about a lighthouse."}]}]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:07:27 GMT']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_dc06c478dda79664837993c5","type":"message","role":"assistant","model":"smollm2","content":[],"usage":{"input_tokens":10,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Once"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" upon"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" a"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" time"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":","}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" in"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" the"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" sleepy"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" town"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" of"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" Rav"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ens"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"wood"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":","}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" there"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" lived"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"input_tokens":17,"output_tokens":16}}

        event: message_stop
        data: {"type":"message_stop"}

    ending: complete
    started: 1798902447.358
    timeline:
    - [request, 0.001, 153]
    - [response, 0.106, 214]
    - [response, 0.106, 117]
    - [response, 0.106, 119]
    - [response, 0.119, 120]
    - [response, 0.15, 117]
    - [response, 0.197, 120]
    - [response, 0.23, 116]
    - [response, 0.27, 118]
    - [response, 0.35, 119]
    - [response, 0.558, 122]
    - [response, 2.137, 120]
    - [response, 2.261, 118]
    - [response, 2.658, 119]
    - [response, 2.834, 118]
    - [response, 3.022, 119]
    - [response, 3.506, 116]
    - [response, 3.833, 121]
    - [response, 4.135, 121]
    - [response, 4.135, 73]
    - [response, 4.136, 137]
    - [response, 4.136, 51]
version: 1
...
