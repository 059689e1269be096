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
    body: '{"conversationState":{"chatTriggerType":"MANUAL","conversationId":"c394f5fe-aacd-4a53-a8b4-f8d08b80984d","currentMessage":{"userInputMessage":{"content":"What
      is 17 times 3?","modelId":"claude-opus-5","origin":"AI_EDITOR"}}},"additionalModelRequestFields":{"output_config":{"effort":"low"}}}'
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
        IjoiYzM5NGY1ZmUtYWFjZC00YTUzLWE4YjQtZjhkMDhiODA5ODRkIn0B2x0MAAAAhAAAAFvd/UFH
        CzpldmVudC10eXBlBwAVcmVhc29uaW5nQ29udGVudEV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBs
        aWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsidGV4dCI6IlRocmVlIHRlbnMgYW5k
        In3gzTrTAAAAhAAAAFvd/UFHCzpldmVudC10eXBlBwAVcmVhc29uaW5nQ29udGVudEV2ZW50DTpj
        b250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsidGV4
        dCI6IiB0aHJlZSBzZXZlbnMuIn1SL6VcAAAAtwAAAFs7fIMRCzpldmVudC10eXBlBwAVcmVhc29u
        aW5nQ29udGVudEV2ZW50DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdl
        LXR5cGUHAAVldmVudHsic2lnbmF0dXJlIjoiKysvLzNWNlVuYzV5anlySXpjK0lvbDVlMFRURk1m
        aVFUaTZMdjJJSzZ0Wk8rSXp0WktvUFNhNE83UT09In18PaQGAAAAfAAAAFw73c94CzpldmVudC10
        eXBlBwAWYXNzaXN0YW50UmVzcG9uc2VFdmVudA06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24v
        anNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnQiOiI1MSJ9S9GslQAAAP0AAABTJ+RL
        yws6ZXZlbnQtdHlwZQcADW1ldGFkYXRhRXZlbnQNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9u
        L2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJzdG9wUmVhc29uIjoiRU5EX1RVUk4iLCJ0b2tl
        blVzYWdlIjp7InVuY2FjaGVkSW5wdXRUb2tlbnMiOjMxMDAsImNhY2hlUmVhZElucHV0VG9rZW5z
        IjowLCJjYWNoZVdyaXRlSW5wdXRUb2tlbnMiOjAsIm91dHB1dFRva2VucyI6NywidG90YWxUb2tl
        bnMiOjMxMDd9fULgBzo=
    ending: complete
    started: 1798903023.563
    timeline:
    - [request, 0.001, 291]
    - [response, 0.056, 159]
    - [response, 0.057, 132]
    - [response, 0.057, 132]
    - [response, 0.057, 183]
    - [response, 0.06, 124]
    - [response, 0.06, 253]
version: 1
