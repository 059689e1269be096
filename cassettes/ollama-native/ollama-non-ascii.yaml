metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/api/chat
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
    body: "{\"model\":\"smollm2\",\"messages\":[{\"role\":\"user\",\"content\":\"Repeat this exactly:
      blåbær, 你好, Привет, \U0001F30D\"}],\"stream\":true,\"options\":{\"num_predict\":32}}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/x-ndjson]
      date: ['Sat, 02 Jan 2027 15:01:36 GMT']
    body:
      string: "{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:36.942113008Z\",\"message\":{\"role\":\"assistant\",\"content\":\"Bl\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:36.959715837Z\",\"message\":{\"role\":\"assistant\",\"content\":\"å\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:36.975896594Z\",\"message\":{\"role\":\"assistant\",\"content\":\"b\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:36.989785882Z\",\"message\":{\"role\":\"assistant\",\"content\":\"æ\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.007343526Z\",\"message\":{\"role\":\"assistant\",\"content\":\"r\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.026465648Z\",\"message\":{\"role\":\"assistant\",\"content\":\",\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.046606327Z\",\"message\":{\"role\":\"assistant\",\"content\":\"
        \"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.075667604Z\",\"message\":{\"role\":\"assistant\",\"content\":\"你\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.111088745Z\",\"message\":{\"role\":\"assistant\",\"content\":\"好\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.124667371Z\",\"message\":{\"role\":\"assistant\",\"content\":\",\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.155378095Z\",\"message\":{\"role\":\"assistant\",\"content\":\"
        П\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.175026392Z\",\"message\":{\"role\":\"assistant\",\"content\":\"ри\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.186977813Z\",\"message\":{\"role\":\"assistant\",\"content\":\"в\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.200141753Z\",\"message\":{\"role\":\"assistant\",\"content\":\"ет\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.217014755Z\",\"message\":{\"role\":\"assistant\",\"content\":\",\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.260600128Z\",\"message\":{\"role\":\"assistant\",\"content\":\"
        \U0001F30D\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.276038025Z\",\"message\":{\"role\":\"assistant\",\"content\":\".\"},\"done\":false}\n{\"model\":\"smollm2\",\"created_at\":\"2027-01-02T15:01:37.291331831Z\",\"message\":{\"role\":\"assistant\",\"content\":\"\"},\"done\":true,\"done_reason\":\"stop\",\"total_duration\":477187402,\"load_duration\":44117178,\"prompt_eval_count\":34,\"prompt_eval_duration\":81612722,\"eval_count\":23,\"eval_duration\":342662482}\n"
    ending: complete
    started: 1798902096.814
    timeline:
    - [request, 0.0, 161]
    - [response, 0.13, 125]
    - [response, 0.146, 125]
    - [response, 0.163, 124]
    - [response, 0.176, 125]
    - [response, 0.197, 124]
    - [response, 0.213, 124]
    - [response, 0.237, 124]
    - [response, 0.262, 126]
    - [response, 0.298, 126]
    - [response, 0.311, 124]
    - [response, 0.342, 126]
    - [response, 0.362, 127]
    - [response, 0.374, 125]
    - [response, 0.387, 127]
    - [response, 0.404, 124]
    - [response, 0.447, 128]
    - [response, 0.463, 124]
    - [response, 0.478, 292]
version: 1
