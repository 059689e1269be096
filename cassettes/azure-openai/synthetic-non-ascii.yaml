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
    body: "{\"model\":\"wireproof-model\",\"input\":[{\"type\":\"message\",\"role\":\"user\",\"content\":[{\"type\":\"input_text\",\"text\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\"}]}],\"max_output_tokens\":32,\"stream\":true,\"store\":false,\"include\":[\"reasoning.encrypted_content\"]}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: "event: response.created\ndata: {\"type\":\"response.created\",\"response\":{\"id\":\"resp_87cfeb8d217ef4b09ab5a324\",\"object\":\"response\",\"created_at\":1800000000,\"status\":\"in_progress\",\"error\":null,\"incomplete_details\":null,\"model\":\"wireproof-model\",\"output\":[],\"parallel_tool_calls\":true,\"tool_choice\":\"auto\",\"tools\":[],\"usage\":null},\"sequence_number\":0}\n\nevent:
        response.in_progress\ndata: {\"type\":\"response.in_progress\",\"response\":{\"id\":\"resp_87cfeb8d217ef4b09ab5a324\",\"object\":\"response\",\"created_at\":1800000000,\"status\":\"in_progress\",\"error\":null,\"incomplete_details\":null,\"model\":\"wireproof-model\",\"output\":[],\"parallel_tool_calls\":true,\"tool_choice\":\"auto\",\"tools\":[],\"usage\":null},\"sequence_number\":1}\n\nevent:
        response.output_item.added\ndata: {\"type\":\"response.output_item.added\",\"output_index\":0,\"item\":{\"id\":\"msg_ce53a41f4c360045a9e2d42d\",\"type\":\"message\",\"status\":\"in_progress\",\"role\":\"assistant\",\"content\":[]},\"sequence_number\":2}\n\nevent:
        response.content_part.added\ndata: {\"type\":\"response.content_part.added\",\"item_id\":\"msg_ce53a41f4c360045a9e2d42d\",\"output_index\":0,\"content_index\":0,\"part\":{\"type\":\"output_text\",\"annotations\":[],\"logprobs\":[],\"text\":\"\"},\"sequence_number\":3}\n\nevent:
        response.output_text.delta\ndata: {\"type\":\"response.output_text.delta\",\"item_id\":\"msg_ce53a41f4c360045a9e2d42d\",\"output_index\":0,\"content_index\":0,\"delta\":\"blåbær,
        \",\"logprobs\":[],\"sequence_number\":4}\n\nevent: response.output_text.delta\ndata: {\"type\":\"response.output_text.delta\",\"item_id\":\"msg_ce53a41f4c360045a9e2d42d\",\"output_index\":0,\"content_index\":0,\"delta\":\"你好,
        \",\"logprobs\":[],\"sequence_number\":5}\n\nevent: response.output_text.delta\ndata: {\"type\":\"response.output_text.delta\",\"item_id\":\"msg_ce53a41f4c360045a9e2d42d\",\"output_index\":0,\"content_index\":0,\"delta\":\"Привет,
        \U0001F30D\",\"logprobs\":[],\"sequence_number\":6}\n\nevent: response.output_text.done\ndata:
        {\"type\":\"response.output_text.done\",\"item_id\":\"msg_ce53a41f4c360045a9e2d42d\",\"output_index\":0,\"content_index\":0,\"text\":\"blåbær,
        你好, Привет, \U0001F30D\",\"logprobs\":[],\"sequence_number\":7}\n\nevent: response.content_part.done\ndata:
        {\"type\":\"response.content_part.done\",\"item_id\":\"msg_ce53a41f4c360045a9e2d42d\",\"output_index\":0,\"content_index\":0,\"part\":{\"type\":\"output_text\",\"annotations\":[],\"logprobs\":[],\"text\":\"blåbær,
        你好, Привет, \U0001F30D\"},\"sequence_number\":8}\n\nevent: response.output_item.done\ndata: {\"type\":\"response.output_item.done\",\"output_index\":0,\"item\":{\"id\":\"msg_ce53a41f4c360045a9e2d42d\",\"type\":\"message\",\"status\":\"completed\",\"role\":\"assistant\",\"content\":[{\"type\":\"output_text\",\"annotations\":[],\"logprobs\":[],\"text\":\"blåbær,
        你好, Привет, \U0001F30D\"}]},\"sequence_number\":9}\n\nevent: response.completed\ndata: {\"type\":\"response.completed\",\"response\":{\"id\":\"resp_87cfeb8d217ef4b09ab5a324\",\"object\":\"response\",\"created_at\":1800000000,\"status\":\"completed\",\"error\":null,\"incomplete_details\":null,\"model\":\"wireproof-model\",\"output\":[{\"id\":\"msg_ce53a41f4c360045a9e2d42d\",\"type\":\"message\",\"status\":\"completed\",\"role\":\"assistant\",\"content\":[{\"type\":\"output_text\",\"annotations\":[],\"logprobs\":[],\"text\":\"blåbær,
        你好, Привет, \U0001F30D\"}]}],\"parallel_tool_calls\":true,\"tool_choice\":\"auto\",\"tools\":[],\"usage\":{\"input_tokens\":3100,\"input_tokens_details\":{\"cached_tokens\":0,\"cache_write_tokens\":0},\"output_tokens\":7,\"output_tokens_details\":{\"reasoning_tokens\":0},\"total_tokens\":3107}},\"sequence_number\":10}\n\n"
    ending: complete
    started: 1798903002.056
    timeline:
    - [request, 0.001, 264]
    - [response, 0.023, 345]
    - [response, 0.024, 353]
    - [response, 0.024, 233]
    - [response, 0.03, 248]
    - [response, 0.03, 210]
    - [response, 0.03, 208]
    - [response, 0.03, 218]
    - [response, 0.03, 233]
    - [response, 0.03, 282]
    - [response, 0.03, 328]
    - [response, 0.031, 722]
version: 1
