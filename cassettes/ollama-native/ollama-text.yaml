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
    body: '{"model":"smollm2","messages":[{"role":"user","content":"What is the capital of Norway? Answer
      in one sentence."}],"stream":true,"options":{"num_predict":2048}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/x-ndjson]
      date: ['Sat, 02 Jan 2027 15:01:30 GMT']
    body:
      string: |
        {"model":"smollm2","created_at":"2027-01-02T15:01:30.464517365Z","message":{"role":"assistant","content":"The"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:30.524031974Z","message":{"role":"assistant","content":" capital"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.248637737Z","message":{"role":"assistant","content":" of"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.29519925Z","message":{"role":"assistant","content":" Norway"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.339063134Z","message":{"role":"assistant","content":" is"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.399045518Z","message":{"role":"assistant","content":" Oslo"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.438945251Z","message":{"role":"assistant","content":","},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.468715976Z","message":{"role":"assistant","content":" a"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.595541576Z","message":{"role":"assistant","content":" city"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.783591856Z","message":{"role":"assistant","content":" known"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:32.829162926Z","message":{"role":"assistant","content":" for"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:33.139975921Z","message":{"role":"assistant","content":" its"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:33.520176515Z","message":{"role":"assistant","content":" rich"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:33.581309864Z","message":{"role":"assistant","content":" history"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:33.955440666Z","message":{"role":"assistant","content":" and"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:34.05947696Z","message":{"role":"assistant","content":" cultural"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:34.142640024Z","message":{"role":"assistant","content":" heritage"},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:34.190424646Z","message":{"role":"assistant","content":"."},"done":false}
        {"model":"smollm2","created_at":"2027-01-02T15:01:34.383453635Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":5301866620,"load_duration":1130145992,"prompt_eval_count":21,"prompt_eval_duration":249059556,"eval_count":19,"eval_duration":3908392717}
    ending: complete
    started: 1798902089.077
    timeline:
    - [request, 0.004, 160]
    - [response, 1.4, 126]
    - [response, 1.448, 131]
    - [response, 3.172, 126]
    - [response, 3.219, 129]
    - [response, 3.263, 126]
    - [response, 3.324, 128]
    - [response, 3.367, 124]
    - [response, 3.392, 125]
    - [response, 3.522, 128]
    - [response, 3.707, 129]
    - [response, 3.753, 127]
    - [response, 4.064, 127]
    - [response, 4.45, 128]
    - [response, 4.505, 131]
    - [response, 4.879, 127]
    - [response, 4.988, 131]
    - [response, 5.07, 132]
    - [response, 5.114, 124]
    - [response, 5.307, 297]
version: 1
