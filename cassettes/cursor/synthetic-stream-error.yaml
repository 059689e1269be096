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
      AAAAAKAKnQEKABI/Cj0KMgoGR28gb24uEiQ1YTNjYmY1ZC1mN2UxLTQxNTYtOTIyZS1jYTRhZDAx
      ZWM0MzgaACABEgciBVIDVVRDGjAKCmNvbXBvc2VyLTIaCmNvbXBvc2VyLTIiCmNvbXBvc2VyLTIq
      CmNvbXBvc2VyLTIiACokMWFlMzk2YjctM2Y5MS00NmQ4LTk4ZGYtZDMxMjFiNzJkMThk
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/2
    headers:
      content-type: [application/connect+proto]
      connect-content-encoding: [gzip]
      x-wireproof-mock: ['1']
    body:
      string: "\0\0\0\0\x13\n\x11\n\x0F\n\rThe answer is\x02\0\0\0:{\"error\":{\"code\":\"internal\",\"message\":\"The
        model broke.\"}}"
    ending: complete
    started: 1798903048.697
    timeline:
    - [request, 0.001, 165]
    - [response, 0.019, 24]
    - [response, 0.019, 63]
version: 1
