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
    body: '{"model":"smollm2","stream":true,"max_tokens":2048,"messages":[{"role":"user","content":[{"type":"text","text":"What
      is the capital of Norway? Answer in one sentence."}]}]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:07:23 GMT']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_ef9b2694f03d5679babf8b7e","type":"message","role":"assistant","model":"smollm2","content":[],"usage":{"input_tokens":14,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"The"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" capital"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" of"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" Norway"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" is"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" Oslo"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":","}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" a"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" city"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" known"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" for"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" its"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" rich"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" history"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" and"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" cultural"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":" heritage"}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"."}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":21,"output_tokens":19}}

        event: message_stop
        data: {"type":"message_stop"}

    ending: complete
    started: 1798902442.497
    timeline:
    - [request, 0.004, 172]
    - [response, 0.744, 214]
    - [response, 0.744, 117]
    - [response, 0.744, 118]
    - [response, 0.931, 123]
    - [response, 1.194, 118]
    - [response, 1.718, 122]
    - [response, 3.191, 118]
    - [response, 3.27, 120]
    - [response, 3.447, 116]
    - [response, 3.536, 117]
    - [response, 3.585, 120]
    - [response, 3.66, 121]
    - [response, 3.766, 119]
    - [response, 4.004, 119]
    - [response, 4.158, 120]
    - [response, 4.258, 123]
    - [response, 4.43, 119]
    - [response, 4.602, 124]
    - [response, 4.686, 124]
    - [response, 4.782, 116]
    - [response, 4.81, 73]
    - [response, 4.811, 135]
    - [response, 4.811, 51]
version: 1
...
