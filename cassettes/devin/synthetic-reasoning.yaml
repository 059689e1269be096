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
      AAAAATEKWgoPd2lyZXByb29mLXByb3h5EgUwLjEuMBokKioqKioqKioqKioqKioqKioqKioqKioq
      KioqKioqKioqKioqIgJlbjoFMC4xLjBiD3dpcmVwcm9vZi1wcm94eRIAGj0KJDU5OWRlOWFiLTEx
      ZWEtNDEyMi05NWM0LTI2M2UwMDAwMDAwMBABGhNXaGF0IGlzIDE3IHRpbWVzIDM/OAVCHQgBEIAQ
      GIDoBylmZmZmZmbmPzgoQQAAAAAAAPA/agIIAXoqCiQ1OTlkZTlhYi0xMWVhLTQxMjItOTVjNC0y
      NjNlNjZhNGQxMzYQARgEggEkNTk5ZGU5YWItMTFlYS00MTIyLTk1YzQtMjYzZTY2YTRkMTM2oAEB
      qgEWd2lyZXByb29mLWNvZGVyLW1lZGl1bQ==
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/connect+proto]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAABBKDlRocmVlIHRlbnMgYW5kAAAAABBKDiB0aHJlZSBzZXZlbnMuAAAAAEpSPCsrLy9OdXJV
        dk1SbjFaa0NjT2daVXFsaUpjZHo3K1NOVmtpSjA0MXg5dzdCWEZQTjVSLzUwcTdaRWc9PaoBCWFu
        dGhyb3BpYwAAAAAEGgI1MQAAAAACKAIAAAAABzoFEJwYGAcCAAAAAnt9
    ending: complete
    started: 1798903034.244
    timeline:
    - [request, 0.001, 310]
    - [response, 0.009, 21]
    - [response, 0.01, 21]
    - [response, 0.013, 79]
    - [response, 0.013, 9]
    - [response, 0.013, 7]
    - [response, 0.013, 12]
    - [response, 0.013, 7]
version: 1
