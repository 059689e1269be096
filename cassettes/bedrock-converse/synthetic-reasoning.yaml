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
    body: '{"messages":[{"role":"user","content":[{"text":"What is 17 times 3?"}]}],"inferenceConfig":{"maxTokens":2048},"additionalModelRequestFields":{"thinking":{"type":"enabled","budget_tokens":1024}}}'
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
        InAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1xY6WiAAAA3gAAAFem6NoG
        CzpldmVudC10eXBlBwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0
        aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVs
        dGEiOnsicmVhc29uaW5nQ29udGVudCI6eyJ0ZXh0IjoiVGhyZWUgdGVucyBhbmQifX0sInAiOiJh
        YmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1y0++HAAAA3gAAAFem6NoGCzpldmVu
        dC10eXBlBwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pz
        b24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsi
        cmVhc29uaW5nQ29udGVudCI6eyJ0ZXh0IjoiIHRocmVlIHNldmVucy4ifX0sInAiOiJhYmNkZWZn
        aGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn0WVo+DAAABEQAAAFcG8XapCzpldmVudC10eXBl
        BwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29u
        aW5nQ29udGVudCI6eyJzaWduYXR1cmUiOiIrKy8vKy9ENWFNM1dvUUdYLzgrQ0Y0UU1ib1kvNnRM
        VVVkOFFLbTZyZWV4bzdRTzg4ZEI1RTBDYVdRPT0ifX0sInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJz
        dHV2d3h5ekFCQ0RFRkdIIn1bCzTJAAAApgAAAFYYTUGeCzpldmVudC10eXBlBwAQY29udGVudEJs
        b2NrU3RvcA06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAF
        ZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjowLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4
        eXpBQkNERUZHSCJ9XtkDNQAAAL0AAABXeHrXmws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0Rl
        bHRhDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVu
        dHsiY29udGVudEJsb2NrSW5kZXgiOjEsImRlbHRhIjp7InRleHQiOiI1MSJ9LCJwIjoiYWJjZGVm
        Z2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ9dMMayAAAAKYAAABWGE1Bngs6ZXZlbnQtdHlw
        ZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MSwicCI6ImFiY2RlZmdoaWpr
        bG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifRnK9c4AAACjAAAAUU7JW00LOmV2ZW50LXR5cGUHAAtt
        ZXNzYWdlU3RvcA06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBl
        BwAFZXZlbnR7InN0b3BSZWFzb24iOiJlbmRfdHVybiIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJz
        dHV2d3h5ekFCQ0RFRkdIIn0FrsL+AAAA5QAAAE4UcvtRCzpldmVudC10eXBlBwAIbWV0YWRhdGEN
        OmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJ1
        c2FnZSI6eyJpbnB1dFRva2VucyI6MzEwMCwib3V0cHV0VG9rZW5zIjo3LCJ0b3RhbFRva2VucyI6
        MzEwN30sIm1ldHJpY3MiOnsibGF0ZW5jeU1zIjo0MjB9LCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFy
        c3R1dnd4eXpBQkNERUZHSCJ9BU7/Iw==
    ending: complete
    started: 1799291296.419
    timeline:
    - [request, 0.001, 194]
    - [response, 0.012, 159]
    - [response, 0.012, 222]
    - [response, 0.013, 222]
    - [response, 0.013, 273]
    - [response, 0.013, 166]
    - [response, 0.013, 189]
    - [response, 0.013, 166]
    - [response, 0.013, 163]
    - [response, 0.013, 229]
version: 1
