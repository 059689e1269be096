metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-07'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/openai/deployments/wireproof-chat/chat/completions?api-version=2025-04-01-preview
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      api-key: [SCRUBBED]
    body: "{\"model\":\"wireproof-chat\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\"}],\"stream_options\":{\"include_usage\":true},\"max_completion_tokens\":32}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      x-wireproof-mock: ['1']
    body:
      string: "data: {\"id\":\"\",\"object\":\"\",\"created\":0,\"model\":\"\",\"choices\":[],\"prompt_filter_results\":[{\"prompt_index\":0,\"content_filter_results\":{\"hate\":{\"filtered\":false,\"severity\":\"safe\"},\"self_harm\":{\"filtered\":false,\"severity\":\"safe\"},\"sexual\":{\"filtered\":false,\"severity\":\"safe\"},\"violence\":{\"filtered\":false,\"severity\":\"safe\"}}}]}\n\ndata:
        {\"id\":\"chatcmpl-81ce20c53391ffda\",\"object\":\"chat.completion.chunk\",\"created\":1800000000,\"model\":\"wireproof-chat\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-81ce20c53391ffda\",\"object\":\"chat.completion.chunk\",\"created\":1800000000,\"model\":\"wireproof-chat\",\"choices\":[{\"index\":0,\"delta\":{\"content\":\"blåbær,
        \"},\"finish_reason\":null}]}\n\ndata: {\"id\":\"chatcmpl-81ce20c53391ffda\",\"object\":\"chat.completion.chunk\",\"created\":1800000000,\"model\":\"wireproof-chat\",\"choices\":[{\"index\":0,\"delta\":{\"content\":\"你好,
        \"},\"finish_reason\":null}]}\n\ndata: {\"id\":\"chatcmpl-81ce20c53391ffda\",\"object\":\"chat.completion.chunk\",\"created\":1800000000,\"model\":\"wireproof-chat\",\"choices\":[{\"index\":0,\"delta\":{\"content\":\"Привет,
        \U0001F30D\"},\"finish_reason\":null}]}\n\ndata: {\"id\":\"chatcmpl-81ce20c53391ffda\",\"object\":\"chat.completion.chunk\",\"created\":1800000000,\"model\":\"wireproof-chat\",\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata:
        {\"id\":\"chatcmpl-81ce20c53391ffda\",\"object\":\"chat.completion.chunk\",\"created\":1800000000,\"model\":\"wireproof-chat\",\"choices\":[],\"usage\":{\"prompt_tokens\":3100,\"completion_tokens\":7,\"total_tokens\":3107,\"prompt_tokens_details\":{\"cached_tokens\":0},\"completion_tokens_details\":{\"reasoning_tokens\":0}}}\n\ndata:
        [DONE]\n\n"
    ending: complete
    started: 1799291169.839
    timeline:
    - [request, 0.004, 206]
    - [response, 0.008, 324]
    - [response, 0.008, 208]
    - [response, 0.008, 199]
    - [response, 0.008, 197]
    - [response, 0.008, 207]
    - [response, 0.008, 179]
    - [response, 0.008, 302]
    - [response, 0.008, 14]
version: 1
