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
    body: "{\"messages\":[{\"role\":\"user\",\"content\":[{\"text\":\"Repeat this exactly: blåbær, 你好,
      Привет, \U0001F30D\"}]}],\"inferenceConfig\":{\"maxTokens\":32}}"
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
        InAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn1xY6WiAAAAxQAAAFex2HyV
        CzpldmVudC10eXBlBwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0
        aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVs
        dGEiOnsidGV4dCI6ImJsw6Viw6ZyLCAifSwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6
        QUJDREVGR0gifbafa50AAADDAAAAVz6YiTULOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tEZWx0
        YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7
        ImNvbnRlbnRCbG9ja0luZGV4IjowLCJkZWx0YSI6eyJ0ZXh0Ijoi5L2g5aW9LCAifSwicCI6ImFi
        Y2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifb/2xvgAAADNAAAAV4GoN1QLOmV2ZW50
        LXR5cGUHABFjb250ZW50QmxvY2tEZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNv
        bg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRlbnRCbG9ja0luZGV4IjowLCJkZWx0YSI6eyJ0
        ZXh0Ijoi0J/RgNC40LLQtdGCLCDwn4yNIn0sInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5
        ekFCQ0RFRkdIIn15+Cd9AAAApgAAAFYYTUGeCzpldmVudC10eXBlBwAQY29udGVudEJsb2NrU3Rv
        cA06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7
        ImNvbnRlbnRCbG9ja0luZGV4IjowLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNE
        RUZHSCJ9XtkDNQAAAKMAAABRTslbTQs6ZXZlbnQtdHlwZQcAC21lc3NhZ2VTdG9wDTpjb250ZW50
        LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsic3RvcFJlYXNv
        biI6ImVuZF90dXJuIiwicCI6ImFiY2RlZmdoaWprbG1ub3BxcnN0dXZ3eHl6QUJDREVGR0gifQWu
        wv4AAADlAAAAThRy+1ELOmV2ZW50LXR5cGUHAAhtZXRhZGF0YQ06Y29udGVudC10eXBlBwAQYXBw
        bGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7InVzYWdlIjp7ImlucHV0VG9rZW5z
        IjozMTAwLCJvdXRwdXRUb2tlbnMiOjcsInRvdGFsVG9rZW5zIjozMTA3fSwibWV0cmljcyI6eyJs
        YXRlbmN5TXMiOjQyMH0sInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RFRkdIIn0F
        Tv8j
    ending: complete
    started: 1799291186.034
    timeline:
    - [request, 0.001, 146]
    - [response, 0.004, 159]
    - [response, 0.005, 197]
    - [response, 0.005, 195]
    - [response, 0.005, 205]
    - [response, 0.005, 166]
    - [response, 0.005, 163]
    - [response, 0.005, 229]
version: 1
