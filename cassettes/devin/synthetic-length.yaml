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
      AAAAAUIKWgoPd2lyZXByb29mLXByb3h5EgUwLjEuMBokKioqKioqKioqKioqKioqKioqKioqKioq
      KioqKioqKioqKioqIgJlbjoFMC4xLjBiD3dpcmVwcm9vZi1wcm94eRIAGk8KJDc5MmNiZGMxLWQw
      NDgtNGQxMi1hMDdiLTE2NTcwMDAwMDAwMBABGiVUZWxsIGEgbG9uZyBzdG9yeSBhYm91dCBhIGxp
      Z2h0aG91c2UuOAVCHAgBEBAYgOgHKWZmZmZmZuY/OChBAAAAAAAA8D9qAggBeioKJDc5MmNiZGMx
      LWQwNDgtNGQxMi1hMDdiLTE2NTc4N2M2YWJlYxABGASCASQ3OTJjYmRjMS1kMDQ4LTRkMTItYTA3
      Yi0xNjU3ODdjNmFiZWOgAQGqARZ3aXJlcHJvb2YtY29kZXItbWVkaXVt
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/connect+proto]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAABAaDlRoZSBsaWdodGhvdXNlAAAAABAaDiBoYWQgc3Rvb2QgZm9yAAAAAAIoAwAAAAAHOgUQ
        nBgYBwIAAAACe30=
    ending: complete
    started: 1798903034.318
    timeline:
    - [request, 0.001, 327]
    - [response, 0.011, 21]
    - [response, 0.011, 21]
    - [response, 0.012, 7]
    - [response, 0.012, 12]
    - [response, 0.012, 7]
version: 1
