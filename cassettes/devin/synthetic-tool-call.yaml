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
      AAAAAcYKWgoPd2lyZXByb29mLXByb3h5EgUwLjEuMBokKioqKioqKioqKioqKioqKioqKioqKioq
      KioqKioqKioqKioqIgJlbjoFMC4xLjBiD3dpcmVwcm9vZi1wcm94eRIAGlQKJDMyZDRlNTc1LTFk
      Y2UtNDFhYS1hMTQ2LWZkYWMwMDAwMDAwMBABGipXaGF0IGlzIHRoZSB3ZWF0aGVyIGluIE9zbG8/
      IFVzZSB0aGUgdG9vbC44BUIdCAEQgBAYgOgHKWZmZmZmZuY/OChBAAAAAAAA8D9SfAoLZ2V0X3dl
      YXRoZXISHlJlcG9ydHMgdGhlIHdlYXRoZXIgaW4gYSBjaXR5LhpNeyJ0eXBlIjoib2JqZWN0Iiwi
      cHJvcGVydGllcyI6eyJjaXR5Ijp7InR5cGUiOiJzdHJpbmcifX0sInJlcXVpcmVkIjpbImNpdHki
      XX1qAggBeioKJDMyZDRlNTc1LTFkY2UtNDFhYS1hMTQ2LWZkYWNjM2Q5ZDljNhABGASCASQzMmQ0
      ZTU3NS0xZGNlLTQxYWEtYTE0Ni1mZGFjYzNkOWQ5YzagAQGqARZ3aXJlcHJvb2YtY29kZXItbWVk
      aXVt
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/connect+proto]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAACYyJAoVY2FsbF84MTZmYWJlYTMzODU1OWZhEgtnZXRfd2VhdGhlcgAAAAAMMgoaCHsiY2l0
        eSI6AAAAAAsyCRoHIk9zbG8ifQAAAAACKAoAAAAABzoFEJwYGAcCAAAAAnt9
    ending: complete
    started: 1798903034.158
    timeline:
    - [request, 0.003, 459]
    - [response, 0.029, 43]
    - [response, 0.029, 17]
    - [response, 0.029, 16]
    - [response, 0.029, 7]
    - [response, 0.029, 12]
    - [response, 0.029, 7]
version: 1
