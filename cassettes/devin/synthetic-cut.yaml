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
      KioqKioqKioqKioqIgJlbjoFMC4xLjBiD3dpcmVwcm9vZi1wcm94eRIAGjAKJGMzNDBlNDRkLTY5
      ZGEtNDJjYi04ZmM5LTNiNTEwMDAwMDAwMBABGgZHbyBvbi44BUIdCAEQgBAYgOgHKWZmZmZmZuY/
      OChBAAAAAAAA8D9qAggBeioKJGMzNDBlNDRkLTY5ZGEtNDJjYi04ZmM5LTNiNTFiMWU0MmUxYhAB
      GASCASRjMzQwZTQ0ZC02OWRhLTQyY2ItOGZjOS0zYjUxYjFlNDJlMWKgAQGqARZ3aXJlcHJvb2Yt
      Y29kZXItbWVkaXVt
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/connect+proto]
      x-wireproof-mock: ['1']
    body:
      string: "\0\0\0\0\x0E\x1A\fDelete every\0\0\0\0\v\x1A\t file exc"
    ending: cut
    started: 1798903034.371
    timeline:
    - [request, 0.001, 297]
    - [response, 0.02, 19]
    - [response, 0.029, 16]
version: 1
