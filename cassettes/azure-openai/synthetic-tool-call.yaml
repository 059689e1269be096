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
      is the weather in Oslo? Use the tool."}]}],"tools":[{"type":"function","name":"get_weather","description":"Reports
      the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]},"strict":false}],"max_output_tokens":2048,"stream":true,"store":false,"include":["reasoning.encrypted_content"]}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: |+
        event: response.created
        data: {"type":"response.created","response":{"id":"resp_482172bb7cd7a3924aebb607","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":0}

        event: response.in_progress
        data: {"type":"response.in_progress","response":{"id":"resp_482172bb7cd7a3924aebb607","object":"response","created_at":1800000000,"status":"in_progress","error":null,"incomplete_details":null,"model":"wireproof-model","output":[],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":null},"sequence_number":1}

        event: response.output_item.added
        data: {"type":"response.output_item.added","output_index":0,"item":{"id":"fc_8caecbd97aa3cc311b38ba47","type":"function_call","status":"in_progress","call_id":"call_034207f91c82358d","name":"get_weather","arguments":""},"sequence_number":2}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","item_id":"fc_8caecbd97aa3cc311b38ba47","output_index":0,"delta":"{\"city\":","sequence_number":3}

        event: response.function_call_arguments.delta
        data: {"type":"response.function_call_arguments.delta","item_id":"fc_8caecbd97aa3cc311b38ba47","output_index":0,"delta":"\"Oslo\"}","sequence_number":4}

        event: response.function_call_arguments.done
        data: {"type":"response.function_call_arguments.done","item_id":"fc_8caecbd97aa3cc311b38ba47","output_index":0,"name":"get_weather","arguments":"{\"city\":\"Oslo\"}","sequence_number":5}

        event: response.output_item.done
        data: {"type":"response.output_item.done","output_index":0,"item":{"id":"fc_8caecbd97aa3cc311b38ba47","type":"function_call","status":"completed","call_id":"call_034207f91c82358d","name":"get_weather","arguments":"{\"city\":\"Oslo\"}"},"sequence_number":6}

        event: response.completed
        data: {"type":"response.completed","response":{"id":"resp_482172bb7cd7a3924aebb607","object":"response","created_at":1800000000,"status":"completed","error":null,"incomplete_details":null,"model":"wireproof-model","output":[{"id":"fc_8caecbd97aa3cc311b38ba47","type":"function_call","status":"completed","call_id":"call_034207f91c82358d","name":"get_weather","arguments":"{\"city\":\"Oslo\"}"}],"parallel_tool_calls":true,"tool_choice":"auto","tools":[],"usage":{"input_tokens":3100,"input_tokens_details":{"cached_tokens":0,"cache_write_tokens":0},"output_tokens":7,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":3107}},"sequence_number":7}

    ending: complete
    started: 1798903002.156
    timeline:
    - [request, 0.001, 455]
    - [response, 0.022, 345]
    - [response, 0.023, 353]
    - [response, 0.023, 276]
    - [response, 0.023, 201]
    - [response, 0.027, 200]
    - [response, 0.027, 233]
    - [response, 0.027, 291]
    - [response, 0.027, 684]
version: 1
...
