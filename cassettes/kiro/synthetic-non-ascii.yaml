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
    body: "{\"conversationState\":{\"chatTriggerType\":\"MANUAL\",\"conversationId\":\"05625842-b101-4c36-af5e-719289e01364\",\"currentMessage\":{\"userInputMessage\":{\"content\":\"Repeat
      this exactly: blåbær, 你好, Привет, \U0001F30D\",\"modelId\":\"claude-opus-5\",\"origin\":\"AI_EDITOR\"}}}}"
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
        IjoiMDU2MjU4NDItYjEwMS00YzM2LWFmNWUtNzE5Mjg5ZTAxMzY0In3YYw2XAAAAhAAAAFxDmdTk
        CzpldmVudC10eXBlBwAWYXNzaXN0YW50UmVzcG9uc2VFdmVudA06Y29udGVudC10eXBlBwAQYXBw
        bGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnQiOiJibMOlYsOmciwg
        In0OFu80AAAAggAAAFzM2SFECzpldmVudC10eXBlBwAWYXNzaXN0YW50UmVzcG9uc2VFdmVudA06
        Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNv
        bnRlbnQiOiLkvaDlpb0sICJ9OGLJygAAAIwAAABcc+mfJQs6ZXZlbnQtdHlwZQcAFmFzc2lzdGFu
        dFJlc3BvbnNlRXZlbnQNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2Ut
        dHlwZQcABWV2ZW50eyJjb250ZW50Ijoi0J/RgNC40LLQtdGCLCDwn4yNIn2AYbbjAAAA/QAAAFMn
        5EvLCzpldmVudC10eXBlBwANbWV0YWRhdGFFdmVudA06Y29udGVudC10eXBlBwAQYXBwbGljYXRp
        b24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7InN0b3BSZWFzb24iOiJFTkRfVFVSTiIsInRv
        a2VuVXNhZ2UiOnsidW5jYWNoZWRJbnB1dFRva2VucyI6MzEwMCwiY2FjaGVSZWFkSW5wdXRUb2tl
        bnMiOjAsImNhY2hlV3JpdGVJbnB1dFRva2VucyI6MCwib3V0cHV0VG9rZW5zIjo3LCJ0b3RhbFRv
        a2VucyI6MzEwN319QuAHOg==
    ending: complete
    started: 1798903023.21
    timeline:
    - [request, 0.009, 263]
    - [response, 0.031, 159]
    - [response, 0.031, 132]
    - [response, 0.031, 130]
    - [response, 0.033, 140]
    - [response, 0.033, 253]
version: 1
