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
    body: '{"conversationState":{"chatTriggerType":"MANUAL","conversationId":"66424610-0ca3-4be3-9d4e-998b5a020865","currentMessage":{"userInputMessage":{"content":"Tell
      a long story about a lighthouse.","modelId":"claude-opus-5","origin":"AI_EDITOR"}}}}'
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
        IjoiNjY0MjQ2MTAtMGNhMy00YmUzLTlkNGUtOTk4YjVhMDIwODY1In3k2PMLAAAAiAAAAFyGaTnl
        CzpldmVudC10eXBlBwAWYXNzaXN0YW50UmVzcG9uc2VFdmVudA06Y29udGVudC10eXBlBwAQYXBw
        bGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnQiOiJUaGUgbGlnaHRo
        b3VzZSJ9bPcQOgAAAIgAAABchmk55Qs6ZXZlbnQtdHlwZQcAFmFzc2lzdGFudFJlc3BvbnNlRXZl
        bnQNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50
        eyJjb250ZW50IjoiIGhhZCBzdG9vZCBmb3Iife5p5a4AAAD/AAAAU10kGKsLOmV2ZW50LXR5cGUH
        AA1tZXRhZGF0YUV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdl
        LXR5cGUHAAVldmVudHsic3RvcFJlYXNvbiI6Ik1BWF9UT0tFTlMiLCJ0b2tlblVzYWdlIjp7InVu
        Y2FjaGVkSW5wdXRUb2tlbnMiOjMxMDAsImNhY2hlUmVhZElucHV0VG9rZW5zIjowLCJjYWNoZVdy
        aXRlSW5wdXRUb2tlbnMiOjAsIm91dHB1dFRva2VucyI6NywidG90YWxUb2tlbnMiOjMxMDd9fWoG
        NnQ=
    ending: complete
    started: 1798903023.731
    timeline:
    - [request, 0.001, 243]
    - [response, 0.031, 159]
    - [response, 0.031, 136]
    - [response, 0.031, 136]
    - [response, 0.031, 255]
version: 1
