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
    body: '{"model":"smollm2","stream":true,"max_tokens":2048,"output_config":{"format":{"type":"json_schema","schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}}},"messages":[{"role":"user","content":[{"type":"text","text":"Name
      the capital of Norway, as JSON."}]}]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:08:14 GMT']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_bb7706959c8ed58847e44086","type":"message","role":"assistant","model":"smollm2","content":[],"usage":{"input_tokens":10,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"{"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\n "}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"name"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\":"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"H"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"els"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ing"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"f"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ors"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\","}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\n "}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"capital"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\":"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" \""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"H"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"els"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"ing"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"borg"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"\n"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"}"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":18,"output_tokens":25}}

        event: message_stop
        data: {"type":"message_stop"}

    ending: complete
    started: 1798902492.778
    timeline:
    - [request, 0.001, 320]
    - [response, 1.389, 214]
    - [response, 1.389, 117]
    - [response, 1.389, 116]
    - [response, 1.956, 118]
    - [response, 2.297, 118]
    - [response, 2.547, 119]
    - [response, 2.75, 118]
    - [response, 3.077, 118]
    - [response, 3.41, 116]
    - [response, 4.638, 118]
    - [response, 5.206, 118]
    - [response, 5.666, 116]
    - [response, 6.193, 118]
    - [response, 6.529, 118]
    - [response, 6.805, 118]
    - [response, 7.173, 118]
    - [response, 7.412, 122]
    - [response, 7.641, 118]
    - [response, 7.917, 118]
    - [response, 8.413, 116]
    - [response, 8.705, 118]
    - [response, 9.186, 118]
    - [response, 9.505, 119]
    - [response, 10.241, 117]
    - [response, 10.541, 117]
    - [response, 10.885, 116]
    - [response, 11.34, 73]
    - [response, 11.34, 135]
    - [response, 11.341, 51]
version: 1
...
