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
    body: '{"model":"wireproof-model","input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"What
      is 17 times 3?"}]}],"max_output_tokens":2048,"reasoning":{"effort":"low","summary":"auto"},"stream":true,"store":false,"include":["reasoning.encrypted_content"]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_d1bbaec0433df4a29c90db1f","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":0}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_d1bbaec0433df4a29c90db1f","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":1}

        event: response.output_item.added
        data: {"type":"response.output_item.added","output_index":0,"item":{"id":"rs_ab9d80384f4e2daa9831203a","type":"reasoning","summary":[]},"sequence_number":2}

        event: response.reasoning_summary_part.added
        data: {"type":"response.reasoning_summary_part.added","item_id":"rs_ab9d80384f4e2daa9831203a","output_index":0,"summary_index":0,"part":{"type":"summary_text","text":""},"sequence_number":3}

        event: response.reasoning_summary_text.delta
        data: {"type":"response.reasoning_summary_text.delta","item_id":"rs_ab9d80384f4e2daa9831203a","output_index":0,"summary_index":0,"delta":"Three tens and","sequence_number":4}

        event: response.reasoning_summary_text.delta
        data: {"type":"response.reasoning_summary_text.delta","item_id":"rs_ab9d80384f4e2daa9831203a","output_index":0,"summary_index":0,"delta":" three sevens.","sequence_number":5}

        event: response.reasoning_summary_text.done
        data: {"type":"response.reasoning_summary_text.done","item_id":"rs_ab9d80384f4e2daa9831203a","output_index":0,"summary_index":0,"text":"Three tens and three sevens.","sequence_number":6}

        event: response.reasoning_summary_part.done
        data: {"type":"response.reasoning_summary_part.done","item_id":"rs_ab9d80384f4e2daa9831203a","output_index":0,"summary_index":0,"part":{"type":"summary_text","text":"Three tens and three sevens."},"sequence_number":7}

        event: response.output_item.done
        data: {"type":"response.output_item.done","output_index":0,"item":{"id":"rs_ab9d80384f4e2daa9831203a","type":"reasoning","encrypted_content":"++//YMVFhqnQeepX4g6U3PiCqMti8BiaGJOraO/ZpHlq+EBvAfZEKH+1Nw==","summary":[{"type":"summary_text","text":"Three tens and three sevens."}]},"sequence_number":8}

        event: response.output_item.added
        data: {"type":"response.output_item.added","output_index":1,"item":{"id":"msg_62131f9b69c69cc920c66946","type":"message","status":"in_progress","role":"assistant","content":[]},"sequence_number":9}

        event: response.content_part.added
        data: {"type":"response.content_part.added","item_id":"msg_62131f9b69c69cc920c66946","output_index":1,"content_index":0,"part":{"type":"output_text","annotations":[],"logprobs":[],"text":""},"sequence_number":10}

        event: response.output_text.delta
        data: {"type":"response.output_text.delta","item_id":"msg_62131f9b69c69cc920c66946","output_index":1,"content_index":0,"delta":"51","logprobs":[],"sequence_number":11}

        event: response.output_text.done
        data: {"type":"response.output_text.done","item_id":"msg_62131f9b69c69cc920c66946","output_index":1,"content_index":0,"text":"51","logprobs":[],"sequence_number":12}

        event: response.content_part.done
        data: {"type":"response.content_part.done","item_id":"msg_62131f9b69c69cc920c66946","output_index":1,"content_index":0,"part":{"type":"output_text","annotations":[],"logprobs":[],"text":"51"},"sequence_number":13}

        event: response.output_item.done
        data: {"type":"response.output_item.done","output_index":1,"item":{"id":"msg_62131f9b69c69cc920c66946","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"51"}]},"sequence_number":14}

        event: response.completed
        data: {"type":"response.completed","response":{"id":"resp_d1bbaec0433df4a29c90db1f","object":"response","created_at":1800000000,"status":"completed","error":null,"incomplete_details":null,"model":"wireproof-model","output":[{"id":"rs_ab9d80384f4e2daa9831203a","type":"reasoning","encrypted_content":"++//YMVFhqnQeepX4g6U3PiCqMti8BiaGJOraO/ZpHlq+EBvAfZEKH+1Nw==","summary":[{"type":"summary_text","text":"Three tens and three sevens."}]},{"id":"msg_62131f9b69c69cc920c66946","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"51"}]}],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":{"input_tokens":3100,"input_tokens_details":{"cached_tokens":0,"cache_write_tokens":0},"output_tokens":7,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":3107}},"sequence_number":15}

    ending: complete
    started: 1798903002.232
    timeline:
    - [request, 0.001, 274]
    - [response, 0.035, 345]
    - [response, 0.035, 353]
    - [response, 0.035, 192]
    - [response, 0.035, 237]
    - [response, 0.036, 221]
    - [response, 0.036, 221]
    - [response, 0.036, 232]
    - [response, 0.036, 263]
    - [response, 0.036, 334]
    - [response, 0.036, 233]
    - [response, 0.036, 249]
    - [response, 0.036, 203]
    - [response, 0.036, 200]
    - [response, 0.036, 249]
    - [response, 0.037, 295]
    - [response, 0.037, 901]
version: 1
...
