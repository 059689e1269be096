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
      AAAAAVYKWgoPd2lyZXByb29mLXByb3h5EgUwLjEuMBokKioqKioqKioqKioqKioqKioqKioqKioq
      KioqKioqKioqKioqIgJlbjoFMC4xLjBiD3dpcmVwcm9vZi1wcm94eRIAGmMKJDVjNDZlM2NhLTRi
      ZDctNDVjNC05NjlmLTc5ODEwMDAwMDAwMBABGjlSZXBlYXQgdGhpcyBleGFjdGx5OiBibMOlYsOm
      ciwg5L2g5aW9LCDQn9GA0LjQstC10YIsIPCfjI04BUIcCAEQIBiA6AcpZmZmZmZm5j84KEEAAAAA
      AADwP2oCCAF6KgokNWM0NmUzY2EtNGJkNy00NWM0LTk2OWYtNzk4MWJhYzNhODhkEAEYBIIBJDVj
      NDZlM2NhLTRiZDctNDVjNC05NjlmLTc5ODFiYWMzYTg4ZKABAaoBFndpcmVwcm9vZi1jb2Rlci1t
      ZWRpdW0=
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/connect+proto]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAAAwaCmJsw6Viw6ZyLCAAAAAAChoI5L2g5aW9LCAAAAAAFBoS0J/RgNC40LLQtdGCLCDwn4yN
        AAAAAAIoAgAAAAAHOgUQnBgYBwIAAAACe30=
    ending: complete
    started: 1798903034.084
    timeline:
    - [request, 0.004, 347]
    - [response, 0.019, 17]
    - [response, 0.019, 15]
    - [response, 0.02, 25]
    - [response, 0.02, 7]
    - [response, 0.02, 12]
    - [response, 0.02, 7]
version: 1
