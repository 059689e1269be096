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
    body: '{"conversationState":{"chatTriggerType":"MANUAL","conversationId":"b23333a1-a7a9-4990-aa31-8a4aac48b110","currentMessage":{"userInputMessage":{"content":"Plain
      text is shown only as a progress note, and does not end your turn. To end it, call codex_kiro_final_answer
      once, with your whole answer, or with a question that only the user can settle. Do not call it together
      with another tool, and write nothing after it.\n\nWhat is the weather in Oslo? Use the tool.","modelId":"claude-opus-5","origin":"AI_EDITOR","userInputMessageContext":{"tools":[{"toolSpecification":{"name":"get_weather","description":"Reports
      the weather in a city.","inputSchema":{"json":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}},{"toolSpecification":{"name":"codex_kiro_final_answer","description":"Plain
      text is shown only as a progress note, and does not end your turn. To end it, call codex_kiro_final_answer
      once, with your whole answer, or with a question that only the user can settle. Do not call it together
      with another tool, and write nothing after it.","inputSchema":{"json":{"type":"object","properties":{"answer":{"type":"string","description":"The
      text for the user."}},"required":["answer"]}}}}]}}}}}'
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
        IjoiYjIzMzMzYTEtYTdhOS00OTkwLWFhMzEtOGE0YWFjNDhiMTEwIn2gJMd7AAAAnAAAAFL0sSWg
        CzpldmVudC10eXBlBwAMdG9vbFVzZUV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9q
        c29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsibmFtZSI6ImdldF93ZWF0aGVyIiwidG9vbFVzZUlk
        IjoiY2FsbF8wMjQ4ODM1ZDNlM2JlZGQ5In1GEV7LAAAAsQAAAFLN4M4VCzpldmVudC10eXBlBwAM
        dG9vbFVzZUV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5
        cGUHAAVldmVudHsiaW5wdXQiOiJ7XCJjaXR5XCI6IiwibmFtZSI6ImdldF93ZWF0aGVyIiwidG9v
        bFVzZUlkIjoiY2FsbF8wMjQ4ODM1ZDNlM2JlZGQ5In1l8vLaAAAAsAAAAFLwgOelCzpldmVudC10
        eXBlBwAMdG9vbFVzZUV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNz
        YWdlLXR5cGUHAAVldmVudHsiaW5wdXQiOiJcIk9zbG9cIn0iLCJuYW1lIjoiZ2V0X3dlYXRoZXIi
        LCJ0b29sVXNlSWQiOiJjYWxsXzAyNDg4MzVkM2UzYmVkZDkifSqOvqYAAACoAAAAUqAQO+YLOmV2
        ZW50LXR5cGUHAAx0b29sVXNlRXZlbnQNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24N
        Om1lc3NhZ2UtdHlwZQcABWV2ZW50eyJzdG9wIjp0cnVlLCJuYW1lIjoiZ2V0X3dlYXRoZXIiLCJ0
        b29sVXNlSWQiOiJjYWxsXzAyNDg4MzVkM2UzYmVkZDkifaXrlw8AAAD9AAAAUyfkS8sLOmV2ZW50
        LXR5cGUHAA1tZXRhZGF0YUV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTpt
        ZXNzYWdlLXR5cGUHAAVldmVudHsic3RvcFJlYXNvbiI6IlRPT0xfVVNFIiwidG9rZW5Vc2FnZSI6
        eyJ1bmNhY2hlZElucHV0VG9rZW5zIjozMTAwLCJjYWNoZVJlYWRJbnB1dFRva2VucyI6MCwiY2Fj
        aGVXcml0ZUlucHV0VG9rZW5zIjowLCJvdXRwdXRUb2tlbnMiOjcsInRvdGFsVG9rZW5zIjozMTA3
        fX27Irpv
    ending: complete
    started: 1798903023.345
    timeline:
    - [request, 0.001, 1227]
    - [response, 0.046, 159]
    - [response, 0.05, 156]
    - [response, 0.05, 177]
    - [response, 0.05, 176]
    - [response, 0.05, 168]
    - [response, 0.051, 253]
version: 1
