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
    body: '{"model":"wireproof-model","input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"Go
      on."}]}],"max_output_tokens":2048,"stream":true,"store":false,"include":["reasoning.encrypted_content"]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_1c7938936e6d4d820d3a6dec","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":0}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_1c7938936e6d4d820d3a6dec","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":1}

        event: response.output_item.added
        data: {"type":"response.output_item.added","output_index":0,"item":{"id":"msg_023abc84756b108b85e7c8a0","type":"message","status":"in_progress","role":"assistant","content":[]},"sequence_number":2}

        event: response.content_part.added
        data: {"type":"response.content_part.added","item_id":"msg_023abc84756b108b85e7c8a0","output_index":0,"content_index":0,"part":{"type":"output_text","annotations":[],"logprobs":[],"text":""},"sequence_number":3}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_023abc84756b108b85e7c8a0","output_index":0,"content_index":0,"delta":"Delete every","logprobs":[],"sequence_number":4}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_023abc84756b108b85e7c8a0","output_index":0,"content_index":0,"delta":" file exc","logprobs":[],"sequence_number":5}

    ending: cut
    started: 1798903002.504
    timeline:
    - [request, 0.001, 215]
    - [response, 0.012, 345]
    - [response, 0.012, 353]
    - [response, 0.012, 233]
    - [response, 0.012, 248]
    - [response, 0.012, 212]
    - [response, 0.012, 209]
version: 1
...
