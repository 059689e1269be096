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
    body: '{"conversationState":{"chatTriggerType":"MANUAL","conversationId":"2ff474fd-e929-428b-828d-334494043bb8","currentMessage":{"userInputMessage":{"content":"Go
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
        IjoiMmZmNDc0ZmQtZTkyOS00MjhiLTgyOGQtMzM0NDk0MDQzYmI4In2fxltRAAAAhgAAAFw5WYeE
        CzpldmVudC10eXBlBwAWYXNzaXN0YW50UmVzcG9uc2VFdmVudA06Y29udGVudC10eXBlBwAQYXBw
        bGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnQiOiJEZWxldGUgZXZl
        cnkifc+Yr88AAACDAAAAXPG5CPQLOmV2ZW50LXR5cGUHABZhc3Npc3RhbnRSZXNwb25zZUV2ZW50
        DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsi
        Y29udGVudCI6IiBmaWxlIGV4YyJ9UIpRTQ==
    ending: cut
    started: 1798903023.84
    timeline:
    - [request, 0.001, 212]
    - [response, 0.011, 159]
    - [response, 0.011, 134]
    - [response, 0.015, 131]
version: 1
