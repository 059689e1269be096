metadata:
  wireproof_format: 1
  origin: {kind: synthetic, source: wireproof mock, date: '2027-01-07'}
interactions:
- request:
    method: POST
    uri: https://provider.invalid/model/us.anthropic.claude-sonnet-4-5-20250929-v1:0/invoke-with-response-stream
    headers:
      user-agent: [wireproof-proxy/0.1.0]
      content-type: [application/json]
      accept: ['*/*']
      authorization: [Bearer SCRUBBED]
    body: '{"max_tokens":2048,"messages":[{"role":"user","content":[{"type":"text","text":"Go on."}]}],"anthropic_version":"bedrock-2023-05-31"}'
  response:
    status: {code: 200, message: OK}
    http_version: HTTP/1.1
    headers:
      content-type: [application/vnd.amazon.eventstream]
      x-wireproof-mock: ['1']
    body:
      string: !!binary |
        AAACOAAAAEtYtRU9CzpldmVudC10eXBlBwAFY2h1bmsNOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0
        aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvaWJXVnpj
        MkZuWlY5emRHRnlkQ0lzSW0xbGMzTmhaMlVpT25zaWFXUWlPaUp0YzJkZlpXUmhNR0ZqTmpSbVlU
        SXhPR05rTVNJc0luUjVjR1VpT2lKdFpYTnpZV2RsSWl3aWNtOXNaU0k2SW1GemMybHpkR0Z1ZENJ
        c0ltMXZaR1ZzSWpvaWRYTXVZVzUwYUhKdmNHbGpMbU5zWVhWa1pTMXpiMjV1WlhRdE5DMDFMVEl3
        TWpVd09USTVMWFl4T2pBaUxDSmpiMjUwWlc1MElqcGJYU3dpYzNSdmNGOXlaV0Z6YjI0aU9tNTFi
        R3dzSW5OMGIzQmZjMlZ4ZFdWdVkyVWlPbTUxYkd3c0luVnpZV2RsSWpwN0ltbHVjSFYwWDNSdmEy
        VnVjeUk2TXpFd01Dd2lZMkZqYUdWZmNtVmhaRjlwYm5CMWRGOTBiMnRsYm5NaU9qQXNJbU5oWTJo
        bFgyTnlaV0YwYVc5dVgybHVjSFYwWDNSdmEyVnVjeUk2TUN3aWIzVjBjSFYwWDNSdmEyVnVjeUk2
        TVgxOWZRPT0iLCJwIjoiYWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXpBQkNERUZHSCJ93jyengAA
        AQAAAABLT3CU1As6ZXZlbnQtdHlwZQcABWNodW5rDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlv
        bi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiYnl0ZXMiOiJleUowZVhCbElqb2lZMjl1ZEdW
        dWRGOWliRzlqYTE5emRHRnlkQ0lzSW1sdVpHVjRJam93TENKamIyNTBaVzUwWDJKc2IyTnJJanA3
        SW5SNWNHVWlPaUowWlhoMElpd2lkR1Y0ZENJNklpSjlmUT09IiwicCI6ImFiY2RlZmdoaWprbG1u
        b3BxcnN0dXZ3eHl6QUJDREVGR0gifSyKn9YAAAEMAAAAS4qAedULOmV2ZW50LXR5cGUHAAVjaHVu
        aw06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7
        ImJ5dGVzIjoiZXlKMGVYQmxJam9pWTI5dWRHVnVkRjlpYkc5amExOWtaV3gwWVNJc0ltbHVaR1Y0
        SWpvd0xDSmtaV3gwWVNJNmV5SjBlWEJsSWpvaWRHVjRkRjlrWld4MFlTSXNJblJsZUhRaU9pSlVh
        R1VnWVc1emQyVnlJR2x6SW4xOSIsInAiOiJhYmNkZWZnaGlqa2xtbm9wcXJzdHV2d3h5ekFCQ0RF
        RkdIIn3gNrZoAAAAkwAAAGXOXBd+DzpleGNlcHRpb24tdHlwZQcAF2ludGVybmFsU2VydmVyRXhj
        ZXB0aW9uDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAll
        eGNlcHRpb257Im1lc3NhZ2UiOiJUaGUgbW9kZWwgYnJva2UuIn0GHOr9
    ending: complete
    started: 1799291180.94
    timeline:
    - [request, 0.001, 133]
    - [response, 0.005, 568]
    - [response, 0.005, 256]
    - [response, 0.005, 268]
    - [response, 0.005, 147]
version: 1
