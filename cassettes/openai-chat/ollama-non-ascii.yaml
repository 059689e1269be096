metadata:
  wireproof_format: 1
  origin: {kind: recorded, source: Ollama 0.24.0 serving SmolLM2-135M-Instruct, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
    headers:
      accept: ['*/*']
      user-agent: [python-httpx/0.29.0]
      content-type: [application/json]
    body: "{\"model\":\"smollm2\",\"stream\":true,\"temperature\":0,\"messages\":[{\"role\":\"user\",\"content\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\"}],\"stream_options\":{\"include_usage\":true}}"
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [text/event-stream]
      date: ['Sat, 02 Jan 2027 15:13:54 GMT']
    body:
      string: "data: {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902834,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"Bl\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902834,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"å\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902834,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"b\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902834,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"æ\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902834,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"r\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902835,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\",\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902835,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"
        \"},\"finish_reason\":null}]}\n\ndata: {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902835,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"你\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902835,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"好\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902835,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\",\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902836,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"
        П\"},\"finish_reason\":null}]}\n\ndata: {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902836,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"ри\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902836,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"в\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902836,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"ет\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902836,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\",\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902836,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"
        \U0001F30D\"},\"finish_reason\":null}]}\n\ndata: {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902837,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\".\"},\"finish_reason\":null}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902837,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",\"content\":\"\"},\"finish_reason\":\"stop\"}]}\n\ndata:
        {\"id\":\"chatcmpl-574\",\"object\":\"chat.completion.chunk\",\"created\":1798902837,\"model\":\"smollm2\",\"system_fingerprint\":\"fp_ollama\",\"choices\":[],\"usage\":{\"prompt_tokens\":34,\"completion_tokens\":23,\"total_tokens\":57}}\n\ndata:
        [DONE]\n\n"
    ending: complete
    started: 1798902832.359
    timeline:
    - [request, 0.009, 188]
    - [response, 1.783, 223]
    - [response, 1.982, 223]
    - [response, 2.208, 222]
    - [response, 2.368, 223]
    - [response, 2.591, 222]
    - [response, 2.769, 222]
    - [response, 2.904, 222]
    - [response, 3.133, 224]
    - [response, 3.379, 224]
    - [response, 3.47, 222]
    - [response, 3.704, 224]
    - [response, 3.807, 225]
    - [response, 3.925, 223]
    - [response, 4.045, 225]
    - [response, 4.153, 222]
    - [response, 4.567, 226]
    - [response, 4.704, 222]
    - [response, 4.814, 454]
version: 1
