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
      is the weather in Oslo? Use the tool."}]}],"tools":[{"name":"get_weather","description":"Reports
      the weather in a city.","input_schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}],"tool_choice":{"type":"auto"}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:08:02 GMT']
    body:
      string: |+
        event: message_start
        data: {"type":"message_start","message":{"id":"msg_1e1dbc4fa70a3833e3181f16","type":"message","role":"assistant","model":"smollm2","content":[],"usage":{"input_tokens":41,"output_tokens":0}}}

        event: content_block_start
        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"call_me9f7076","name":"get_weather","input":{}}}

        event: content_block_delta
        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"location\":\"Oslo\"}"}}

        event: content_block_stop
        data: {"type":"content_block_stop","index":0}

        event: message_delta
        data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":143,"output_tokens":31}}

        event: message_stop
        data: {"type":"message_stop"}

    ending: complete
    started: 1798902459.858
    timeline:
    - [request, 0.001, 363]
    - [response, 22.723, 214]
    - [response, 22.725, 164]
    - [response, 22.725, 152]
    - [response, 22.725, 73]
    - [response, 24.481, 136]
    - [response, 24.481, 51]
version: 1
...
