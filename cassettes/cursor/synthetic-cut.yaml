metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/agent.v1.AgentService/Run
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/connect+proto]
      connect-protocol-version: ['1']
      connect-accept-encoding: [gzip]
      authorization: [Bearer SCRUBBED]
    body: !!binary |
      AAAAAKAKnQEKABI/Cj0KMgoGR28gb24uEiQzYWM2ZWYwOC02NjlmLTQ1MjYtOWUyMy1mYzQ4MmEx
      YzcyMzMaACABEgciBVIDVVRDGjAKCmNvbXBvc2VyLTIaCmNvbXBvc2VyLTIiCmNvbXBvc2VyLTIq
      CmNvbXBvc2VyLTIiACokZTExOWY0MGItZGJhMi00MjZlLWI4MzgtOGMyMmNjNjlkYzkx
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/2
    headers:
      content-type: [application/connect+proto]
      connect-content-encoding: [gzip]
      x-wireproof-mock: ['1']
    body:
      string: "\0\0\0\0\x12\n\x10\n\x0E\n\fDelete every\0\0\0\0\x0F\n\r\n\v\n\t file exc"
    ending: abandoned
    started: 1798903048.617
    timeline:
    - [request, 0.018, 165]
    - [response, 0.031, 23]
    - [response, 0.031, 20]
version: 1
