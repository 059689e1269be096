metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-07'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/model/us.anthropic.claude-sonnet-4-5-20250929-v1:0/converse-stream
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"messages":[{"role":"user","content":[{"text":"What is the weather in Oslo? Use the tool."}]}],"inferenceConfig":{"maxTokens":2048},"toolConfig":{"tools":[{"toolSpec":{"name":"get_weather","description":"Reports
      the weather in a city.","inputSchema":{"json":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}}]}}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/vnd.amazon.eventstream]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAAAnwAAAFKzEV9wCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ImFzc2lzdGFudCIs
        InAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1xY6WiAAAA9gAAAFdXWb7D
        CzpldmVudC10eXBlBwARY29udGVudEJsb2NrU3RhcnQNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0
        aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwic3Rh
        cnQiOnsidG9vbFVzZSI6eyJ0b29sVXNlSWQiOiJjYWxsX2YyYjA5NWQzNGUyNGFkOGQiLCJuYW1l
        IjoiZ2V0X3dlYXRoZXIifX0sInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdI
        In2M0OqtAAAAyAAAAFdJSLgkCzpldmVudC10eXBlBwARY29udGVudEJsb2NrRGVsdGENOmNvbnRl
        bnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50
        QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsidG9vbFVzZSI6eyJpbnB1dCI6IiJ9fSwicCI6ImFiY2Rl
        ZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifVnVYW8AAADSAAAAV2MYNwcLOmV2ZW50LXR5
        cGUHABFjb250ZW50QmxvY2tEZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06
        bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjowLCJkZWx0YSI6eyJ0b29s
        VXNlIjp7ImlucHV0Ijoie1wiY2l0eVwiOiJ9fSwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3
        eHl6QUJDREVGR0giffei67AAAADRAAAAVyS4TdcLOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tE
        ZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZl
        bnR7ImNvbnRlbnRCbG9ja0luZGV4IjowLCJkZWx0YSI6eyJ0b29sVXNlIjp7ImlucHV0IjoiXCJP
        c2xvXCJ9In19LCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9vVe0JwAA
        AKYAAABWGE1Bngs6ZXZlbnQtdHlwZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRlbnQtdHlwZQcA
        EGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRl
        eCI6MCwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifV7ZAzUAAACjAAAA
        UU7JW00LOmV2ZW50LXR5cGUHAAttZXNzYWdlU3RvcA06Y29udGVudC10eXBlBwAQYXBwbGljYXRp
        b24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7InN0b3BSZWFzb24iOiJ0b29sX3VzZSIsInAi
        OiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn0WyPg7AAAA5QAAAE4UcvtRCzpl
        dmVudC10eXBlBwAIbWV0YWRhdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJ1c2FnZSI6eyJpbnB1dFRva2VucyI6MzEwMCwib3V0cHV0VG9r
        ZW5zIjo3LCJ0b3RhbFRva2VucyI6MzEwN30sIm1ldHJpY3MiOnsibGF0ZW5jeU1zIjo0MjB9LCJw
        IjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9BU7/Iw==
    ending: complete
    started: 1799291185.984
    timeline:
    - [request, 0.001, 342]
    - [response, 0.005, 159]
    - [response, 0.005, 246]
    - [response, 0.005, 200]
    - [response, 0.005, 210]
    - [response, 0.005, 209]
    - [response, 0.005, 166]
    - [response, 0.005, 163]
    - [response, 0.005, 229]
version: 1
