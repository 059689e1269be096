metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/openai/v1/responses
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      api-key: [SCRUBBED]
    body: '{"model":"wireproof-model","input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"Tell
      a long story about a lighthouse."}]}],"max_output_tokens":16,"stream":true,"store":false,"include":["reasoning.encrypted_content"]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_f2890e2649c8813403e4dd3c","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":0}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_f2890e2649c8813403e4dd3c","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":1}

        event: response.output_item.added
        data: {"type":"response.output_item.added","output_index":0,"item":{"id":"msg_6704a241ef9565826efb76a3","type":"message","status":"in_progress","role":"assistant","content":[]},"sequence_number":2}

        event: response.content_part.added
        data: {"type":"response.content_part.added","item_id":"msg_6704a241ef9565826efb76a3","output_index":0,"content_index":0,"part":{"type":"output_text","annotations":[],"logprobs":[],"text":""},"sequence_number":3}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_6704a241ef9565826efb76a3","output_index":0,"content_index":0,"delta":"The lighthouse","logprobs":[],"sequence_number":4}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_6704a241ef9565826efb76a3","output_index":0,"content_index":0,"delta":" had stood for","logprobs":[],"sequence_number":5}

        event: response.output_text.done
        data: {"type":"response.output_text.done","item_id":"msg_6704a241ef9565826efb76a3","output_index":0,"content_index":0,"text":"The lighthouse had stood for","logprobs":[],"sequence_number":6}

        event: response.content_part.done
        data: {"type":"response.content_part.done","item_id":"msg_6704a241ef9565826efb76a3","output_index":0,"content_index":0,"part":{"type":"output_text","annotations":[],"logprobs":[],"text":"The lighthouse had stood for"},"sequence_number":7}

        event: response.output_item.done
        data: {"type":"response.output_item.done","output_index":0,"item":{"id":"msg_6704a241ef9565826efb76a3","type":"message","status":"incomplete","role":"assistant","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"The lighthouse had stood for"}]},"sequence_number":8}

        event: response.incomplete
        data: {"type":"response.incomplete","response":{"id":"resp_f2890e2649c8813403e4dd3c","object":"response","created_at":1800000000,"status":"incomplete","error":null,"incomplete_details":{"reason":"max_output_tokens"},"model":"wireproof-model","output":[{"id":"msg_6704a241ef9565826efb76a3","type":"message","status":"incomplete","role":"assistant","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"The lighthouse had stood for"}]}],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":{"input_tokens":3100,"input_tokens_details":{"cached_tokens":0,"cache_write_tokens":0},"output_tokens":7,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":3107}},"sequence_number":9}

    ending: complete
    started: 1798903002.385
    timeline:
    - [request, 0.012, 244]
    - [response, 0.04, 345]
    - [response, 0.04, 353]
    - [response, 0.04, 233]
    - [response, 0.04, 248]
    - [response, 0.041, 214]
    - [response, 0.041, 214]
    - [response, 0.041, 225]
    - [response, 0.042, 274]
    - [response, 0.042, 321]
    - [response, 0.042, 743]
version: 1
...
