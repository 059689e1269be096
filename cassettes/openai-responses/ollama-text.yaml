metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
    headers:
      accept: ['*/*']
      user-agent: [python-httpx/0.29.0]
      content-type: [application/json]
    body: '{"model":"smollm2","stream":true,"temperature":0,"input":"What is the capital of Norway? Answer
      in one sentence."}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:17:13 GMT']
    body:
      string: |+
        event: response.created
        data: {"response":{"background":false,"completed_at":null,"created_at":1798903033,"error":null,"frequency_penalty":0,"id":"resp_865971","incomplete_details":null,"instructions":null,"max_output_tokens":null,"max_tool_calls":null,"metadata":{},"model":"smollm2","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":0,"type":"response.created"}

        event: response.in_progress
        data: {"response":{"background":false,"completed_at":null,"created_at":1798903033,"error":null,"frequency_penalty":0,"id":"resp_865971","incomplete_details":null,"instructions":null,"max_output_tokens":null,"max_tool_calls":null,"metadata":{},"model":"smollm2","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":1,"type":"response.in_progress"}

        event: response.output_item.added
        data: {"item":{"content":[],"id":"msg_592398","role":"assistant","status":"in_progress","type":"message"},"output_index":0,"sequence_number":2,"type":"response.output_item.added"}

        event: response.content_part.added
        data: {"content_index":0,"item_id":"msg_592398","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"","type":"output_text"},"sequence_number":3,"type":"response.content_part.added"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":"The","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":4,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" capital","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":5,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" of","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":6,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" Norway","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":7,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" is","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":8,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" Oslo","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":9,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":",","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":10,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" a","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":11,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" city","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":12,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" known","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":13,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" for","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":14,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" its","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":15,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" rich","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":16,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" history","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":17,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" and","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":18,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" cultural","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":19,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":" heritage","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":20,"type":"response.output_text.delta"}

        event: response.output_text.delta
        data: {"content_index":0,"delta":".","item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":21,"type":"response.output_text.delta"}

        event: response.output_text.done
        data: {"content_index":0,"item_id":"msg_592398","logprobs":[],"output_index":0,"sequence_number":22,"text":"The capital of Norway is Oslo, a city known for its rich history and cultural heritage.","type":"response.output_text.done"}

        event: response.content_part.done
        data: {"content_index":0,"item_id":"msg_592398","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"The capital of Norway is Oslo, a city known for its rich history and cultural heritage.","type":"output_text"},"sequence_number":23,"type":"response.content_part.done"}

        event: response.output_item.done
        data: {"item":{"content":[{"annotations":[],"logprobs":[],"text":"The capital of Norway is Oslo, a city known for its rich history and cultural heritage.","type":"output_text"}],"id":"msg_592398","role":"assistant","status":"completed","type":"message"},"output_index":0,"sequence_number":24,"type":"response.output_item.done"}

        event: response.completed
        data: {"response":{"background":false,"completed_at":1798903035,"created_at":1798903035,"error":null,"frequency_penalty":0,"id":"resp_865971","incomplete_details":null,"instructions":null,"max_output_tokens":null,"max_tool_calls":null,"metadata":{},"model":"smollm2","object":"response","output":[{"content":[{"annotations":[],"logprobs":[],"text":"The capital of Norway is Oslo, a city known for its rich history and cultural heritage.","type":"output_text"}],"id":"msg_592398","role":"assistant","status":"completed","type":"message"}],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"completed","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":{"input_tokens":21,"input_tokens_details":{"cached_tokens":0},"output_tokens":19,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":40}},"sequence_number":25,"type":"response.completed"}

    ending: complete
    started: 1798903029.566
    timeline:
    - [request, 0.001, 114]
    - [response, 3.446, 716]
    - [response, 3.446, 724]
    - [response, 3.446, 215]
    - [response, 3.447, 230]
    - [response, 3.447, 185]
    - [response, 3.553, 190]
    - [response, 3.669, 185]
    - [response, 3.796, 189]
    - [response, 3.949, 185]
    - [response, 4.077, 187]
    - [response, 4.234, 184]
    - [response, 4.369, 185]
    - [response, 4.521, 188]
    - [response, 4.671, 189]
    - [response, 4.851, 187]
    - [response, 5.009, 187]
    - [response, 5.161, 188]
    - [response, 5.277, 191]
    - [response, 5.341, 187]
    - [response, 5.425, 192]
    - [response, 5.569, 192]
    - [response, 5.669, 184]
    - [response, 5.77, 267]
    - [response, 5.77, 316]
    - [response, 5.77, 362]
    - [response, 5.77, 1106]
version: 1
...
