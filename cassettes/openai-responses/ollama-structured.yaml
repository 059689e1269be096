metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"model":"smollm2","input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"Name
      the capital of Norway, as JSON."}]}],"max_output_tokens":2048,"text":{"format":{"type":"json_schema","name":"reply_format","strict":true,"schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}}},"stream":true,"store":false,"include":["reasoning.encrypted_content"]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:06:29 GMT']
    body:
      string: |+
        event: response.created
        data: {"response":{"background":false,"completed_at":null,"created_at":1798902389,"error":null,"frequency_penalty":0,"id":"resp_703393","incomplete_details":null,"instructions":null,"max_output_tokens":2048,"max_tool_calls":null,"metadata":{},"model":"smollm2","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":1,"text":{"format":{"name":"reply_format","schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false},"strict":true,"type":"json_schema"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":0,"type":"response.created"}

        event: response.in_progress
        data: {"response":{"background":false,"completed_at":null,"created_at":1798902389,"error":null,"frequency_penalty":0,"id":"resp_703393","incomplete_details":null,"instructions":null,"max_output_tokens":2048,"max_tool_calls":null,"metadata":{},"model":"smollm2","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":1,"text":{"format":{"name":"reply_format","schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false},"strict":true,"type":"json_schema"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":1,"type":"response.in_progress"}

        event: response.output_item.added
        data: {"item":{"content":[],"id":"msg_47360","role":"assistant","status":"in_progress","type":"message"},"output_index":0,"sequence_number":2,"type":"response.output_item.added"}

        event: response.content_part.added
        data: {"content_index":0,"item_id":"msg_47360","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"","type":"output_text"},"sequence_number":3,"type":"response.content_part.added"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"{","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":4,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\n ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":5,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" \"","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":6,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"city","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":7,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\":","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":8,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" \"","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":9,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"Os","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":10,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"lo","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":11,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\"","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":12,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\n","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":13,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"}","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":14,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\n","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":15,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\n","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":16,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"   ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":17,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":18,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\t","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":19,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"  ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":20,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":21,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\t","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":22,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":23,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\t","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":24,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":25,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\t","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":26,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"  ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":27,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":28,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\t","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":29,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" ","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":30,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"\t\t","item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":31,"type":"response.output_text.delta"}

        event: response.output_text.done
        data: {"content_index":0,"item_id":"msg_47360","logprobs":[],"output_index":0,"sequence_number":32,"text":"{\n  \"city\": \"Oslo\"\n}\n\n    \t   \t \t \t   \t \t\t","type":"response.output_text.done"}

        event: response.content_part.done
        data: {"content_index":0,"item_id":"msg_47360","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"{\n  \"city\": \"Oslo\"\n}\n\n    \t   \t \t \t   \t \t\t","type":"output_text"},"sequence_number":33,"type":"response.content_part.done"}

        event: response.output_item.done
        data: {"item":{"content":[{"annotations":[],"logprobs":[],"text":"{\n  \"city\": \"Oslo\"\n}\n\n    \t   \t \t \t   \t \t\t","type":"output_text"}],"id":"msg_47360","role":"assistant","status":"completed","type":"message"},"output_index":0,"sequence_number":34,"type":"response.output_item.done"}

        event: response.completed
        data: {"response":{"background":false,"completed_at":1798902435,"created_at":1798902435,"error":null,"frequency_penalty":0,"id":"resp_703393","incomplete_details":null,"instructions":null,"max_output_tokens":2048,"max_tool_calls":null,"metadata":{},"model":"smollm2","object":"response","output":[{"content":[{"annotations":[],"logprobs":[],"text":"{\n  \"city\": \"Oslo\"\n}\n\n    \t   \t \t \t   \t \t\t","type":"output_text"}],"id":"msg_47360","role":"assistant","status":"completed","type":"message"}],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"completed","store":false,"temperature":1,"text":{"format":{"name":"reply_format","schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false},"strict":true,"type":"json_schema"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":{"input_tokens":18,"input_tokens_details":{"cached_tokens":0},"output_tokens":29,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":47}},"sequence_number":35,"type":"response.completed"}

    ending: complete
    started: 1798902384.028
    timeline:
    - [request, 0.001, 430]
    - [response, 5.203, 875]
    - [response, 5.203, 883]
    - [response, 5.203, 214]
    - [response, 5.203, 229]
    - [response, 5.203, 182]
    - [response, 6.59, 184]
    - [response, 9.311, 184]
    - [response, 11.088, 185]
    - [response, 11.727, 184]
    - [response, 13.03, 184]
    - [response, 15.02, 184]
    - [response, 16.616, 184]
    - [response, 17.52, 184]
    - [response, 21.167, 184]
    - [response, 21.847, 183]
    - [response, 23.684, 184]
    - [response, 24.74, 184]
    - [response, 26.299, 185]
    - [response, 27.345, 183]
    - [response, 28.851, 184]
    - [response, 32.257, 184]
    - [response, 35.714, 183]
    - [response, 36.843, 184]
    - [response, 37.715, 183]
    - [response, 38.991, 184]
    - [response, 40.465, 183]
    - [response, 41.192, 184]
    - [response, 44.211, 184]
    - [response, 46.447, 183]
    - [response, 47.467, 184]
    - [response, 47.795, 183]
    - [response, 49.796, 186]
    - [response, 51.21, 236]
    - [response, 51.211, 285]
    - [response, 51.211, 331]
    - [response, 51.211, 1234]
version: 1
...
