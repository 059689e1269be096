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
      AAAAANMK0AEKABJyCnAKZQo5UmVwZWF0IHRoaXMgZXhhY3RseTogYmzDpWLDpnIsIOS9oOWlvSwg
      0J/RgNC40LLQtdGCLCDwn4yNEiQzM2JhNDE3MC0xZGRlLTRkZjAtYjBjOS01ZDc1ZTZmZGQxOWQa
      ACABEgciBVIDVVRDGjAKCmNvbXBvc2VyLTIaCmNvbXBvc2VyLTIiCmNvbXBvc2VyLTIqCmNvbXBv
      c2VyLTIiACokMjI4NmE1Y2UtMzk3Mi00NGRlLTk5MjItZmFiOTAzNmIyZWZk
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/2
    headers:
      content-type: [application/connect+proto]
      connect-content-encoding: [gzip]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAABAKDgoMCgpibMOlYsOmciwgAAAAAA4KDAoKCgjkvaDlpb0sIAAAAAAYChYKFAoS0J/RgNC4
        0LLQtdGCLCDwn4yNAAAAAAYKBEICCAcAAAAAmiKXAQgBGpIBCiDyBCswDNGMv04aX+Xtn3D0aJ7V
        vnspZbMSARf/qvmDxRJueyJyb2xlIjoidXNlciIsImNvbnRlbnQiOlt7InR5cGUiOiJ0ZXh0Iiwi
        dGV4dCI6IlJlcGVhdCB0aGlzIGV4YWN0bHk6IGJsw6Viw6ZyLCDkvaDlpb0sINCf0YDQuNCy0LXR
        giwg8J+MjSJ9XX0AAAAAkSKOAQgCGokBCiC13GLCpECvDwofkxcrleTGfS9c0/cEOnvk42nUs4i6
        TRJlCjlSZXBlYXQgdGhpcyBleGFjdGx5OiBibMOlYsOmciwg5L2g5aW9LCDQn9GA0LjQstC10YIs
        IPCfjI0SJDMzYmE0MTcwLTFkZGUtNGRmMC1iMGM5LTVkNzVlNmZkZDE5ZBoAIAEAAAAAiiKHAQgD
        GoIBCiBXEJNOR/ksdpdJ7UpXacRhLhaX9skJHPfWe4oVBAVLYxJeeyJyb2xlIjoiYXNzaXN0YW50
        IiwiY29udGVudCI6W3sidHlwZSI6InRleHQiLCJ0ZXh0IjoiYmzDpWLDpnIsIOS9oOWlvSwg0J/R
        gNC40LLQtdGCLCDwn4yNIn1dfQAAAABSIlAIBBpMCiDtnNlpLRRVibAW78gg5tF0RkgUFaLTNIlz
        tJ2Hdsdn2xIoCiYKJGJsw6Viw6ZyLCDkvaDlpb0sINCf0YDQuNCy0LXRgiwg8J+MjQAAAABwIm4I
        BRpqCiCHHRGiAts9FMEvHd4dmXEWEjgx1fUhv/MtfcgSIvmfJRJGCkQKILXcYsKkQK8PCh+TFyuV
        5MZ9L1zT9wQ6e+TjadSziLpNEiDtnNlpLRRVibAW78gg5tF0RkgUFaLTNIlztJ2Hdsdn2wAAAACA
        Gn4KIPIEKzAM0Yy/Thpf5e2fcPRontW+eyllsxIBF/+q+YPFCiBXEJNOR/ksdpdJ7UpXacRhLhaX
        9skJHPfWe4oVBAVLYyoHCKMYEMCaDEIghx0RogLbPRTBLx3eHZlxFhI4MdX1Ib/zLX3IEiL5nyWS
        AQxjaGVja3BvaW50LTEAAAAACQoHcgUInBgQBwIAAAACe30=
    ending: complete
    started: 1798903048.306
    timeline:
    - [request, 0.01, 216]
    - [response, 0.035, 21]
    - [response, 0.035, 19]
    - [response, 0.035, 29]
    - [response, 0.035, 11]
    - [response, 0.035, 159]
    - [response, 0.036, 150]
    - [response, 0.036, 143]
    - [response, 0.036, 87]
    - [response, 0.036, 117]
    - [response, 0.036, 133]
    - [response, 0.036, 14]
    - [response, 0.036, 7]
version: 1
