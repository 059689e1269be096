metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
    headers:
      accept: ['*/*']
      user-agent: [python-httpx/0.29.0]
      content-type: [application/json]
    body: '{"model":"smollm2","stream":true,"messages":[{"role":"user","content":"Tell a long story about
      a lighthouse."}],"max_tokens":200}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:14:40 GMT']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_3a4f93ee33c49f9311f37277","type":"message","role":"assistant","model":"smollm2","content":[],"usage":{"input_tokens":10,"output_tokens":0}}}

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

    ending: cut
    started: 1798902876.705
    timeline:
    - [request, 0.01, 129]
    - [response, 3.817, 214]
    - [response, 3.817, 117]
    - [response, 3.817, 119]
    - [response, 3.994, 120]
    - [response, 4.142, 117]
    - [response, 4.322, 120]
    - [response, 4.507, 116]
version: 1
...
