metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/exa.api_server_pb.ApiServerService/GetChatMessage
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/connect+proto]
      connect-protocol-version: ['1']
      connect-accept-encoding: [gzip]
      accept: ['*/*']
      authorization: [Basic SCRUBBED]
    body: !!binary |
      AAAAASQKWgoPd2lyZXByb29mLXByb3h5EgUwLjEuMBokKioqKioqKioqKioqKioqKioqKioqKioq
      KioqKioqKioqKioqIgJlbjoFMC4xLjBiD3dpcmVwcm9vZi1wcm94eRIAGjAKJDBhMWM1YTJkLWE5
      ZTEtNGMwNy05ZDYwLTFiZDIwMDAwMDAwMBABGgZHbyBvbi44BUIdCAEQgBAYgOgHKWZmZmZmZuY/
      OChBAAAAAAAA8D9qAggBeioKJDBhMWM1YTJkLWE5ZTEtNGMwNy05ZDYwLTFiZDJmOTFmODZmYxAB
      GASCASQwYTFjNWEyZC1hOWUxLTRjMDctOWQ2MC0xYmQyZjkxZjg2ZmOgAQGqARZ3aXJlcHJvb2Yt
      Y29kZXItbWVkaXVt
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/connect+proto]
      x-wireproof-mock: ['1']
    body:
      string: "\0\0\0\0\x0F\x1A\rThe answer is\x02\0\0\0:{\"error\":{\"code\":\"internal\",\"message\":\"The
        model broke.\"}}"
    ending: complete
    started: 1798903034.537
    timeline:
    - [request, 0.005, 297]
    - [response, 0.03, 20]
    - [response, 0.03, 63]
version: 1
