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
    body: "{\"model\":\"smollm2\",\"stream\":true,\"temperature\":0,\"input\":[{\"role\":\"user\",\"content\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\"}]}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:13:57 GMT']
    body:
      string: "event: response.created\ndata: {\"response\":{\"background\":false,\"completed_at\":null,\"created_at\":1798902837,\"error\":null,\"frequency_penalty\":0,\"id\":\"resp_104598\",\"incomplete_details\":null,\"instructions\":null,\"max_output_tokens\":null,\"max_tool_calls\":null,\"metadata\":{},\"model\":\"smollm2\",\"object\":\"response\",\"output\":[],\"parallel_tool_calls\":true,\"presence_penalty\":0,\"previous_response_id\":null,\"prompt_cache_key\":null,\"reasoning\":null,\"safety_identifier\":null,\"service_tier\":\"default\",\"status\":\"in_progress\",\"store\":false,\"temperature\":0,\"text\":{\"format\":{\"type\":\"text\"}},\"tool_choice\":\"auto\",\"tools\":[],\"top_logprobs\":0,\"top_p\":1,\"truncation\":\"disabled\",\"usage\":null},\"sequence_number\":0,\"type\":\"response.created\"}\n\nevent:
        response.in_progress\ndata: {\"response\":{\"background\":false,\"completed_at\":null,\"created_at\":1798902837,\"error\":null,\"frequency_penalty\":0,\"id\":\"resp_104598\",\"incomplete_details\":null,\"instructions\":null,\"max_output_tokens\":null,\"max_tool_calls\":null,\"metadata\":{},\"model\":\"smollm2\",\"object\":\"response\",\"output\":[],\"parallel_tool_calls\":true,\"presence_penalty\":0,\"previous_response_id\":null,\"prompt_cache_key\":null,\"reasoning\":null,\"safety_identifier\":null,\"service_tier\":\"default\",\"status\":\"in_progress\",\"store\":false,\"temperature\":0,\"text\":{\"format\":{\"type\":\"text\"}},\"tool_choice\":\"auto\",\"tools\":[],\"top_logprobs\":0,\"top_p\":1,\"truncation\":\"disabled\",\"usage\":null},\"sequence_number\":1,\"type\":\"response.in_progress\"}\n\nevent:
        response.output_item.added\ndata: {\"item\":{\"content\":[],\"id\":\"msg_871343\",\"role\":\"assistant\",\"status\":\"in_progress\",\"type\":\"message\"},\"output_index\":0,\"sequence_number\":2,\"type\":\"response.output_item.added\"}\n\nevent:
        response.content_part.added\ndata: {\"content_index\":0,\"item_id\":\"msg_871343\",\"output_index\":0,\"part\":{\"annotations\":[],\"logprobs\":[],\"text\":\"\",\"type\":\"output_text\"},\"sequence_number\":3,\"type\":\"response.content_part.added\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"Bl\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":4,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"å\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":5,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"b\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":6,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"æ\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":7,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"r\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":8,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\",\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":9,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\" \",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":10,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"你\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":11,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"好\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":12,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\",\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":13,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\" П\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":14,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"ри\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":15,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"в\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":16,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\"ет\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":17,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\",\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":18,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\" \U0001F30D\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":19,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.delta\ndata: {\"content_index\":0,\"delta\":\".\",\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":20,\"type\":\"response.output_text.delta\"}\n\nevent:
        response.output_text.done\ndata: {\"content_index\":0,\"item_id\":\"msg_871343\",\"logprobs\":[],\"output_index\":0,\"sequence_number\":21,\"text\":\"Blåbær,
        你好, Привет, \U0001F30D.\",\"type\":\"response.output_text.done\"}\n\nevent: response.content_part.done\ndata:
        {\"content_index\":0,\"item_id\":\"msg_871343\",\"output_index\":0,\"part\":{\"annotations\":[],\"logprobs\":[],\"text\":\"Blåbær,
        你好, Привет, \U0001F30D.\",\"type\":\"output_text\"},\"sequence_number\":22,\"type\":\"response.content_part.done\"}\n\nevent:
        response.output_item.done\ndata: {\"item\":{\"content\":[{\"annotations\":[],\"logprobs\":[],\"text\":\"Blåbær,
        你好, Привет, \U0001F30D.\",\"type\":\"output_text\"}],\"id\":\"msg_871343\",\"role\":\"assistant\",\"status\":\"completed\",\"type\":\"message\"},\"output_index\":0,\"sequence_number\":23,\"type\":\"response.output_item.done\"}\n\nevent:
        response.completed\ndata: {\"response\":{\"background\":false,\"completed_at\":1798902841,\"created_at\":1798902841,\"error\":null,\"frequency_penalty\":0,\"id\":\"resp_104598\",\"incomplete_details\":null,\"instructions\":null,\"max_output_tokens\":null,\"max_tool_calls\":null,\"metadata\":{},\"model\":\"smollm2\",\"object\":\"response\",\"output\":[{\"content\":[{\"annotations\":[],\"logprobs\":[],\"text\":\"Blåbær,
        你好, Привет, \U0001F30D.\",\"type\":\"output_text\"}],\"id\":\"msg_871343\",\"role\":\"assistant\",\"status\":\"completed\",\"type\":\"message\"}],\"parallel_tool_calls\":true,\"presence_penalty\":0,\"previous_response_id\":null,\"prompt_cache_key\":null,\"reasoning\":null,\"safety_identifier\":null,\"service_tier\":\"default\",\"status\":\"completed\",\"store\":false,\"temperature\":0,\"text\":{\"format\":{\"type\":\"text\"}},\"tool_choice\":\"auto\",\"tools\":[],\"top_logprobs\":0,\"top_p\":1,\"truncation\":\"disabled\",\"usage\":{\"input_tokens\":34,\"input_tokens_details\":{\"cached_tokens\":0},\"output_tokens\":23,\"output_tokens_details\":{\"reasoning_tokens\":0},\"total_tokens\":57}},\"sequence_number\":24,\"type\":\"response.completed\"}\n\n"
    ending: complete
    started: 1798902837.471
    timeline:
    - [request, 0.001, 145]
    - [response, 0.453, 716]
    - [response, 0.453, 724]
    - [response, 0.453, 215]
    - [response, 0.453, 230]
    - [response, 0.453, 184]
    - [response, 0.568, 184]
    - [response, 0.81, 183]
    - [response, 1.012, 184]
    - [response, 1.215, 183]
    - [response, 1.48, 183]
    - [response, 1.702, 184]
    - [response, 2.144, 186]
    - [response, 2.643, 186]
    - [response, 2.848, 184]
    - [response, 3.232, 186]
    - [response, 3.408, 187]
    - [response, 3.498, 185]
    - [response, 3.616, 187]
    - [response, 3.732, 184]
    - [response, 4.072, 188]
    - [response, 4.138, 184]
    - [response, 4.236, 217]
    - [response, 4.237, 266]
    - [response, 4.237, 312]
    - [response, 4.237, 1056]
version: 1
