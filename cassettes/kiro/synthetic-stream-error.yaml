metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-02'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/kiro
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/x-amz-json-1.0]
      x-amz-target: [AmazonCodeWhispererStreamingService.GenerateAssistantResponse]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"conversationState":{"chatTriggerType":"MANUAL","conversationId":"7a01862a-fa46-4cfe-9dbb-58484c84d1a3","currentMessage":{"userInputMessage":{"content":"Go
      on.","modelId":"claude-opus-5","origin":"AI_EDITOR"}}}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/vnd.amazon.eventstream]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAnwAAAFa0fJtpCzpldmVudC10eXBlBwAQaW5pdGlhbC1yZXNwb25zZQ06Y29udGVudC10eXBl
        BwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnZlcnNhdGlvbklk
        IjoiN2EwMTg2MmEtZmE0Ni00Y2ZlLTlkYmItNTg0ODRjODRkMWEzIn3igU5lAAAAhwAAAFwEOa40
        CzpldmVudC10eXBlBwAWYXNzaXN0YW50UmVzcG9uc2VFdmVudA06Y29udGVudC10eXBlBwAQYXBw
        bGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnQiOiJUaGUgYW5zd2Vy
        IGlzIn0z5JXIAAAAgQAAAFMbxkYFDzpleGNlcHRpb24tdHlwZQcABWVycm9yDTpjb250ZW50LXR5
        cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAlleGNlcHRpb257Im1lc3NhZ2Ui
        OiJUaGUgbW9kZWwgYnJva2UuIn1k/Rlt
    ending: complete
    started: 1798903024.034
    timeline:
    - [request, 0.01, 212]
    - [response, 0.016, 159]
    - [response, 0.016, 135]
    - [response, 0.016, 129]
version: 1
